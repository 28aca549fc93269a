"""Our SVM graphs beside skl2onnx's stock export, one sample at a time in onnxruntime."""

import numpy as np
import onnxruntime
import pytest

from bench.machines import twin_machines
from faceaa_fast.export import to_onnx
from faceaa_fast.liveness import CompactSVM

CALLS = 20


def scorer(graph, sample):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph.SerializeToString(), options)
    feed = {session.get_inputs()[0].name: sample}
    return lambda: [session.run(None, feed) for _ in range(CALLS)]


@pytest.fixture(scope="module")
def machines():
    import skl2onnx  # beside scikit-learn 1.10 it loads only after faceaa_fast.export

    built = {}
    for count in (5000, 25_000):
        ours, stock, X = twin_machines(count)
        scaled = ours._scaled(X[:1])
        built[count] = ours, scorer(skl2onnx.to_onnx(stock, scaled), scaled), X
    return built


@pytest.mark.parametrize(
    ("count", "compact", "target"), [(5000, False, 8), (25_000, False, 4), (25_000, True, 40)]
)
def test_exported_svm(compare, machines, count, compact, target):
    model, stock, X = machines[count]
    if compact:
        # It has the same size whatever it stands for, and is quicker to make from the smaller one.
        model = CompactSVM.from_svm(machines[5000][0], X[:5000])
    graph = to_onnx(model)
    assert not compact or graph.ByteSize() <= 2e6
    ours = scorer(graph, X[:1])
    spread = np.ptp(model.decision_function(X[:200]))
    np.testing.assert_allclose(ours()[0][0], model.decision_function(X[:1]), atol=1e-4 * spread)
    name = f"Exported {type(model).__name__}, {count:,} x 531, one sample"
    compare(name, ours, "stock export", stock, target, CALLS)
