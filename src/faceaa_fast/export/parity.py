"""Checks an exported graph against the model that it came from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import onnxruntime

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.estimator import Array
from faceaa_fast.liveness.classifiers import LDA, SVM, ChiSquare

TOLERANCE = 1e-4  # of the range of the scores
PROBE_COUNT = 32


@dataclass(frozen=True)
class Parity:
    inputs: Array
    scores: Array  # the model's own
    error: float  # the graph's largest, as a share of their range

    def golden(self, name: str) -> dict[str, Array]:
        values = {
            "margin": [TOLERANCE * np.ptp(self.scores)],
            "scores": self.scores,
            "inputs": self.inputs,
        }
        return {f"{name}_{key}": np.array(value, np.float32) for key, value in values.items()}


def probes(model: Any) -> Array:
    """Inputs like those that the model learned from, made from what it stores.

    Random ones would be far from every support vector, and so would all score the same."""
    random = np.random.default_rng(0)
    if isinstance(model, ChiSquare | LDA):
        typical = model.reference_ if isinstance(model, ChiSquare) else model.centre_
        spreads = np.linspace(0.01, 0.5, PROBE_COUNT)[:, None]
        return typical * random.lognormal(0, spreads, (PROBE_COUNT, len(typical)))
    stored = model.vectors_ if isinstance(model, SVM) else model.gallery_
    one, other = stored[random.integers(len(stored), size=(2, PROBE_COUNT))]
    between = one + random.uniform(0, 0.5, (PROBE_COUNT, 1)) * (other - one)
    if isinstance(model, SVM):
        return between / model.scale_ + model.centre_
    return between @ np.linalg.pinv(model.components_.T) + model.mean_


def check_parity(model: Any, graph: bytes) -> Parity:
    """Runs one sample at a time, as a phone does. Raises InputError if the graph disagrees."""
    inputs = probes(model).astype(np.float32)
    expected = model.decision_function(inputs)
    session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
    found = np.concatenate([session.run(None, {"features": row[None]})[0] for row in inputs])
    if not np.ptp(expected) > 0:
        raise InputError("the model gives every input the same score")
    error = float(np.abs(found - expected).max() / np.ptp(expected))
    if not error <= TOLERANCE:
        raise InputError(
            f"its ONNX graph is off by {error:.2g} of the scores' range, "
            f"past the limit of {TOLERANCE:g}"
        )
    return Parity(inputs, expected, error)
