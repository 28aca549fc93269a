"""Our estimators as ONNX graphs of standard operators, by way of skl2onnx.

Every operator used here has the same form from opset 11 on, so the converters also fit into a
pipeline that is converted at a later opset."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.estimator import Range, squared_lengths
from faceaa_fast.export._skl2onnx import (
    FloatTensorType,
    MissingConverter,
    MissingShapeCalculator,
    convert_sklearn,
    update_registered_converter,
)
from faceaa_fast.liveness.classifiers import LDA, SVM, ChiSquare, CompactSVM
from faceaa_fast.recognition import LMNN, Eigenfaces, Fisherfaces, Recogniser
from faceaa_fast.recognition.subspaces import NearestInProjection

# What onnxruntime has loaded since before 1.16.
IR_VERSION = 7
OPSET = 13


class Graph:
    """Adds nodes to an skl2onnx container. An input is a node's name, or an array to store."""

    def __init__(self, scope: Any, container: Any) -> None:
        self.scope, self.container = scope, container

    def node(self, kind: str, *inputs: str | ArrayLike, output: str = "", **attributes: int) -> str:
        output = output or self.scope.get_unique_variable_name(kind.lower())
        self.container.add_node(
            kind,
            [value if isinstance(value, str) else self._stored(value) for value in inputs],
            [output],
            op_version=min(OPSET, self.container.target_opset),
            name=self.scope.get_unique_operator_name(kind),
            **attributes,
        )
        return output

    def squared_lengths(self, rows: str, width: int, factor: float) -> str:
        """A column of `factor` times the squared length of each row."""
        return self.node("MatMul", self.node("Mul", rows, rows), np.full((width, 1), factor))

    def _stored(self, value: ArrayLike) -> str:
        array = np.asarray(value)
        array = array.astype(np.int64 if array.dtype.kind == "i" else np.float32)
        name = self.scope.get_unique_variable_name("constant")
        tensor = onnx.numpy_helper.from_array(array, name)
        self.container.add_initializer(name, tensor.data_type, list(array.shape), tensor)
        return name


def _chi_square(graph: Graph, model: ChiSquare, features: str) -> str:
    difference = graph.node("Sub", features, model.reference_)
    total = graph.node("Add", features, model.reference_ + 1e-30)  # so that 0/0 gives 0
    terms = graph.node("Mul", difference, graph.node("Div", difference, total))
    return graph.node("MatMul", terms, np.full((model.n_features_in_, 1), -1.0))


def _lda(graph: Graph, model: LDA, features: str) -> str:
    centre = model.centre_.astype(np.float32)
    rounding = (centre - model.centre_) @ model.weights_
    centred = graph.node("Sub", features, centre)
    return graph.node("Gemm", centred, model.weights_[:, None], [rounding])


def _svm(graph: Graph, model: SVM, features: str) -> str:
    """Samples are columns here. One sample is bound by the memory's speed, and onnxruntime
    streams a left operand stored this way faster than a right one, which it repacks."""
    points = graph.node("Mul", graph.node("Sub", features, model.centre_), model.scale_)
    own = graph.node("Reshape", graph.squared_lengths(points, len(model.scale_), -0.5), [1, -1])
    # The Reshape changes nothing, but keeps the Transpose from being folded into the product.
    columns = graph.node("Reshape", graph.node("Transpose", points), [len(model.scale_), -1])
    products = graph.node("Gemm", model.vectors_.T, columns, model.offsets_[:, None], transA=1)
    kernel = graph.node("Exp", graph.node("Add", products, own))
    return graph.node("Gemm", model.weights_[None], kernel, [model.intercept_])


def _compact_svm(graph: Graph, model: CompactSVM, features: str) -> str:
    """Fully connected layers with stored weights on the right, as phone accelerators want."""
    points = graph.node("Mul", graph.node("Sub", features, model.centre_), model.scale_)
    products = graph.node("Gemm", points, model.vectors_, model.offsets_, transB=1)
    exponents = graph.node("Add", products, graph.squared_lengths(points, len(model.scale_), -0.5))
    kernel = graph.node("Exp", exponents)
    return graph.node("Gemm", kernel, model.weights_[None], [model.intercept_], transB=1)


def _nearest(graph: Graph, model: NearestInProjection, features: str) -> str:
    points = graph.node("MatMul", graph.node("Sub", features, model.mean_), model.components_.T)
    # People with equally many samples share one product, and one maximum over a regular block.
    parts = []
    for count in np.unique(model.counts_):
        gallery = model.gallery_[np.repeat(model.counts_ == count, model.counts_)]
        closeness = graph.node("Gemm", points, 2 * gallery, -squared_lengths(gallery), transB=1)
        by_person = graph.node("Reshape", closeness, [-1, len(gallery) // count, count, 1])
        parts.append(graph.node("Flatten", graph.node("GlobalMaxPool", by_person)))
    nearest = parts[0]
    if len(parts) > 1:
        columns = np.argsort(np.argsort(model.counts_, kind="stable"))
        nearest = graph.node("Gather", graph.node("Concat", *parts, axis=1), columns, axis=1)
    own = graph.squared_lengths(points, len(model.components_), -1.0)
    return graph.node("Min", graph.node("Add", nearest, own), [0.0])


_WRITERS: dict[type, Callable[[Graph, Any, str], str]] = {
    Eigenfaces: _nearest,
    Fisherfaces: _nearest,
    LMNN: _nearest,
    ChiSquare: _chi_square,
    LDA: _lda,
    SVM: _svm,
    CompactSVM: _compact_svm,
}


def _score_shape(model: Any) -> list[int]:
    return [len(model.classes_)] if isinstance(model, Recogniser) else []


def _parse(scope: Any, model: Any, inputs: list[Any], custom_parsers: object = None) -> list[Any]:
    check_is_fitted(model)
    operator = scope.declare_local_operator(f"Faceaa{type(model).__name__}", model)
    operator.inputs = inputs
    operator.outputs.append(scope.declare_local_variable("scores", FloatTensorType()))
    return list(operator.outputs)


def _set_shape(operator: Any) -> None:
    batch = operator.inputs[0].get_first_dimension()
    operator.outputs[0].type = FloatTensorType([batch, *_score_shape(operator.raw_operator)])


def _convert(scope: Any, operator: Any, container: Any) -> None:
    graph, model, source = Graph(scope, container), operator.raw_operator, operator.inputs[0]
    features = source.full_name
    if not isinstance(source.type, FloatTensorType):
        features = graph.node("Cast", features, to=onnx.TensorProto.FLOAT)
    scores = _WRITERS[type(model)](graph, model, features)
    graph.node("Reshape", scores, [-1, *_score_shape(model)], output=operator.outputs[0].full_name)


for _kind in _WRITERS:
    update_registered_converter(
        _kind,
        f"Faceaa{_kind.__name__}",
        _set_shape,
        _convert,
        parser=_parse,
        # skl2onnx hands these to every classifier in a pipeline. Ours give plain scores anyway.
        options={"zipmap": [False, True], "raw_scores": [True, False]},
    )


def to_onnx(model: Any, batch_size: int | None = None) -> onnx.ModelProto:
    """Converts a classifier to an ONNX graph that gives its `decision_function`.

    Parameters
    ----------
    model : estimator
        A fitted Eigenfaces, Fisherfaces, LMNN or liveness classifier, or a scikit-learn pipeline
        that ends in one.
    batch_size : int, optional
        Fixes the batch, as phone accelerators require.

    Returns
    -------
    onnx.ModelProto
        From float32 "features", of shape (batch, features), to "scores".

    Examples
    --------
    >>> from faceaa_fast.liveness import LDA
    >>> model = LDA().fit([[0.8], [0.7], [0.2], [0.1]], [1, 1, 0, 0])
    >>> to_onnx(model).graph.output[0].name
    'scores'
    """
    Range(1, 1 << 31, optional=True).check("batch_size", batch_size)
    last = model[-1] if isinstance(model, Pipeline) else model
    name = type(last).__name__
    if type(last) not in _WRITERS:
        kinds = ", ".join(kind.__name__ for kind in _WRITERS)
        raise InputError(f"{name} has no ONNX form; these do: {kinds}")
    check_is_fitted(last)
    shape = [batch_size and int(batch_size), model.n_features_in_]
    try:
        graph = convert_sklearn(
            model,
            name,
            [("features", FloatTensorType(shape))],
            target_opset=OPSET,
            options={StandardScaler: {"div": "div"}},
        )
    except (MissingConverter, MissingShapeCalculator) as error:
        raise InputError(str(error).splitlines()[0]) from error
    if foreign := sorted({node.op_type for node in graph.graph.node if node.domain}):
        raise InputError(
            f"the pipeline needs operators that are not standard: {', '.join(foreign)}"
        )
    graph.ir_version = IR_VERSION
    del graph.opset_import[:]
    graph.opset_import.append(onnx.helper.make_opsetid("", OPSET))
    threshold = last.threshold if isinstance(last, Recogniser) else last._boundary()
    properties = {
        "classes": last.classes_.tolist(),
        "threshold": None if threshold is None else float(threshold),
    }
    onnx.helper.set_model_props(graph, {key: json.dumps(v) for key, v in properties.items()})
    return graph
