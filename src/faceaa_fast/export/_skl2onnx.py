"""skl2onnx, imported so that it also loads beside scikit-learn 1.10.

skl2onnx 1.20 imports two classes that scikit-learn 1.10 removed, only to list them in a table.
Empty classes stand in for them during that import."""

from sklearn import linear_model

REMOVED = ("PassiveAggressiveClassifier", "PassiveAggressiveRegressor")

_stand_ins = {name: type(name, (), {}) for name in REMOVED if not hasattr(linear_model, name)}
vars(linear_model).update(_stand_ins)
try:
    from skl2onnx import convert_sklearn, update_registered_converter
    from skl2onnx.common.data_types import FloatTensorType
    from skl2onnx.common.exceptions import MissingConverter, MissingShapeCalculator
finally:
    for _name in _stand_ins:
        delattr(linear_model, _name)

__all__ = [
    "FloatTensorType",
    "MissingConverter",
    "MissingShapeCalculator",
    "convert_sklearn",
    "update_registered_converter",
]
