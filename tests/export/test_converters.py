import json
import os
import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pytest
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer, MinMaxScaler, StandardScaler

from faceaa_fast import InputError
from faceaa_fast.export import to_onnx
from faceaa_fast.liveness import LDA, SVM, ChiSquare, CompactSVM
from faceaa_fast.recognition import LMNN, SRC, Eigenfaces, Fisherfaces
from testbed.histograms import histograms
from tests.recognition.people import enrolment, video

RUN_IN_OLD_RELEASE = """
import pathlib, sys, numpy, onnxruntime
assert onnxruntime.__version__.startswith(("1.16.", "1.17."))
for path in pathlib.Path(sys.argv[1]).glob("*.onnx"):
    session = onnxruntime.InferenceSession(str(path), providers=["CPUExecutionProvider"])
    features = numpy.load(path.with_suffix(".npy"))
    numpy.save(path.with_suffix(".npy"), session.run(None, {"features": features})[0])
"""


@pytest.fixture(scope="module")
def cases():
    """Fitted models, each with queries: new ones, and some that it was trained on."""
    faces, names = enrolment()
    photos = np.concatenate([faces[:9], *(video(n, 5, seed=1) for n in range(6))]).astype("f4")
    X, y = histograms(900, seed=0, planes=2)
    X[:, 3] = 0
    return {
        "eigenfaces": (Eigenfaces().fit(faces, names), photos),
        "fisherfaces": (Fisherfaces().fit(*enrolment((20, 20))), photos),
        "lmnn": (LMNN().fit(faces, names), photos),
        "chi-square": (ChiSquare().fit(X[:800], y[:800]), X[750:]),
        "lda": (LDA().fit(X[:800], y[:800]), X[750:]),
        "svm": (SVM().fit(X[:800], y[:800]), X[750:]),
        "compact": (CompactSVM(max_bytes=40_000).fit(X[:800], y[:800]), X[750:]),
        "faces pipeline": (make_pipeline(PCA(20), Fisherfaces()).fit(faces, names), photos),
        "spoof pipeline": (make_pipeline(StandardScaler(), SVM()).fit(X[:800], y[:800]), X[750:]),
    }


def run(graph, features):
    session = onnxruntime.InferenceSession(graph.SerializeToString())
    return session.run(None, {session.get_inputs()[0].name: features})[0]


def assert_agree(scores, model, features):
    expected = model.decision_function(features)
    assert scores.shape == expected.shape
    np.testing.assert_allclose(scores, expected, rtol=0, atol=1e-4 * np.ptp(expected))


def test_graphs_are_standard_and_give_the_decision_function(cases):
    for model, features in cases.values():
        graph = to_onnx(model)
        onnx.checker.check_model(graph, full_check=True)
        assert graph.ir_version == 7
        assert [(entry.domain, entry.version) for entry in graph.opset_import] == [("", 13)]
        assert [port.name for port in (*graph.graph.input, *graph.graph.output)] == [
            "features",
            "scores",
        ]
        assert_agree(run(graph, features), model, features)


def test_the_batch_can_be_fixed(cases):
    for model, features in cases.values():
        graph = to_onnx(model, batch_size=len(features))
        for port in (*graph.graph.input, *graph.graph.output):
            assert port.type.tensor_type.shape.dim[0].dim_value == len(features)
        assert_agree(run(graph, features), model, features)


def test_graphs_agree_in_an_old_onnxruntime(cases, tmp_path):
    python = os.environ.get("FACEAA_OLD_ORT_PYTHON")
    if not python:
        pytest.skip("needs FACEAA_OLD_ORT_PYTHON: a Python with onnxruntime 1.16 or 1.17")
    for name, (model, features) in cases.items():
        onnx.save(to_onnx(model), tmp_path / f"{name}.onnx")
        np.save(tmp_path / f"{name}.npy", features)
    subprocess.run([python, "-I", "-c", RUN_IN_OLD_RELEASE, tmp_path], check=True)
    for name, (model, features) in cases.items():
        assert_agree(np.load(tmp_path / f"{name}.npy"), model, features)


@pytest.mark.parametrize("opset", [11, 13, 18])
@pytest.mark.parametrize("last", [Eigenfaces, SVM])
def test_skl2onnx_itself_converts_a_pipeline_with_our_estimators(last, opset):
    import skl2onnx  # beside scikit-learn 1.10 it loads only after faceaa_fast.export

    X, y = enrolment((20, 12))
    pipeline = make_pipeline(MinMaxScaler(), last()).fit(X, y)
    for features in (X, X.astype(np.float32)):
        graph = skl2onnx.to_onnx(pipeline, features[:1], target_opset=opset)
        assert_agree(run(graph, features), pipeline, features)


def test_a_graph_names_its_columns_and_its_threshold():
    graph = to_onnx(Fisherfaces(threshold=-9).fit(*enrolment((9, 9))))
    properties = {entry.key: json.loads(entry.value) for entry in graph.metadata_props}
    assert properties == {"classes": ["007", "Ana"], "threshold": -9}


def test_what_cannot_be_exported_is_refused():
    X, y = enrolment((9, 9))
    with pytest.raises(InputError, match="SRC has no ONNX form"):
        to_onnx(SRC().fit(X, y))
    with pytest.raises(InputError, match="not standard: Binarizer"):
        to_onnx(make_pipeline(Binarizer(threshold=128), LDA()).fit(X, y))
    with pytest.raises(InputError, match="batch_size"):
        to_onnx(LDA().fit(X, y), batch_size=0)
    with pytest.raises(NotFittedError):
        to_onnx(LDA())


def test_importing_the_package_is_enough_to_register_the_converters():
    program = (
        "import faceaa_fast.export, skl2onnx;"
        "assert 'FaceaaSVM' in skl2onnx.common._registration._converter_pool"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
