"""Both pretrained networks on our engine, against OpenVINO in float32 on the same instruction set.

Run it again with FACEAA_ISA=avx2, which holds both sides to AVX2.
"""

import os
import sys

import numpy as np
import pytest

from faceaa_fast import _core
from faceaa_fast.embedders.catalogue import ON_ENGINE
from faceaa_fast.embedders.conversion import to_engine
from testbed.float_networks import float_model, levels_of, network_input
from testbed.stand_ins import portrait

TARGETS = {"avx512": 2, "avxvnni": 2, "avx2": 1.3}
SETTINGS = {"INFERENCE_NUM_THREADS": 1, "NUM_STREAMS": 1, "INFERENCE_PRECISION_HINT": "f32"}
CALLS = 3  # short rounds, so that both sides meet the same disturbances


@pytest.fixture
def openvino(monkeypatch):
    monkeypatch.setitem(sys.modules, "openvino_telemetry", None)  # so it cannot be imported
    if _core.instruction_set() != "avx512":
        monkeypatch.setitem(os.environ, "ONEDNN_MAX_CPU_ISA", "AVX2")
    return pytest.importorskip("openvino")


@pytest.mark.parametrize("name", ON_ENGINE)
def test_a_pretrained_network(name, openvino, shared_data, compare):
    chosen = _core.instruction_set()
    model = float_model(name, shared_data.parent / "models" / name)
    _, face, color = portrait()
    tensor = network_input(name, color, face)
    engine, levels = _core.Engine(to_engine(name, model)), levels_of(name, tensor)

    core = openvino.Core()
    compiled = core.compile_model(core.read_model(model.SerializeToString()), "CPU", SETTINGS)
    kernels = {
        op.rt_info["primitiveType"].astype(str) for op in compiled.get_runtime_model().get_ops()
    }
    assert any("avx512" in kernel for kernel in kernels) == (chosen == "avx512"), kernels
    request = compiled.create_infer_request()
    expected = request.infer(tensor)[0].ravel()
    assert np.corrcoef(expected, engine(levels)[: expected.size])[0, 1] > 0.99
    compare(
        f"{name} in 8 bits, {chosen}",
        lambda: [engine(levels) for _ in range(CALLS)],
        f"OpenVINO {openvino.__version__.split('-')[0]}, float32",
        lambda: [request.infer(share_outputs=True) for _ in range(CALLS)],
        target=TARGETS.get(chosen, 0),
        items=CALLS,
        rounds=101,
    )
