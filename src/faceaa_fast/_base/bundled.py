"""Loading the models that come with the package, once each."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import BUNDLED

Model = TypeVar("Model")


@cache
def _load(file_name: str, loader: Callable[[bytes], Any]) -> Any:
    path = BUNDLED / file_name
    try:
        return loader(path.read_bytes())
    except InputError as error:
        raise InputError(f"{path}: {error}; install faceaa-fast again") from error


def bundled_model(file_name: str, loader: Callable[[bytes], Model]) -> Model:
    return _load(file_name, loader)
