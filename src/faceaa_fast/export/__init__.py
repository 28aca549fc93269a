"""Models for phones. Importing this package registers our estimators with skl2onnx."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

# The command imports the converters only for a classifier. Its plain bundle then neither waits for
# scikit-learn and skl2onnx, nor fails when their releases do not match.
if TYPE_CHECKING or "faceaa_fast.cli.export" not in sys.modules:
    from faceaa_fast.export.converters import to_onnx
else:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(name)
        return getattr(import_module("faceaa_fast.export.converters"), name)


__all__ = ["to_onnx"]
