"""Make faces and label them with the teacher: python -m training.descriptor.label DATA WORK TEACHER

TEACHER is Espressif's human_face_feat_mbf_s8_v1.espdl. Shards go to WORK/shards, and training
takes up each new one, so the two can run side by side.
"""

import argparse
from pathlib import Path

import numpy as np
import openvino

from faceaa_fast.embedders.espdl import to_onnx
from training.descriptor.faces import CELLS, FaceMaker
from training.descriptor.geometry import LEFT, SIDE, TOP, WINDOW, Array

SHARD_FACES, BATCH = 2048, 8
HINT_CHANNELS, HINT_LEVELS_PER_DEVIATION = 128, 16
HINTS = ("fine", "coarse")
SAMPLE = np.dtype(
    [
        ("chip", "u1", (SIDE, SIDE)),
        ("landmarks", "c8", 25),
        ("height", "f2", (SIDE // 4, SIDE // 4)),
        ("vector", "f2", 512),
        ("fine", "i1", (12, 12, HINT_CHANNELS)),  # of the teacher's last 14x14 sums
        ("coarse", "i1", (6, 7, HINT_CHANNELS)),  # the same at 7x7
    ]
)


class Teacher:
    """Runs the converted network in OpenVINO, in bfloat16 where the processor has it."""

    def __init__(self, path: Path) -> None:
        core = openvino.Core()
        model = core.read_model(to_onnx(path.read_bytes()).SerializeToString())
        blocks = [
            node.output(0)
            for node in model.get_ordered_ops()
            if node.get_type_name() == "Add" and node.get_input_shape(0) == node.get_input_shape(1)
        ]
        last_sums = {block.get_shape()[2]: block for block in blocks}
        model.add_outputs([last_sums[14], last_sums[7]])
        settings = {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False}
        self.run = core.compile_model(model, "CPU", settings)

    def __call__(self, chips: Array) -> tuple[Array, Array, Array]:
        """Unit vectors, and the last sums at 14x14 and 7x7 with their channels last."""
        color = (chips / np.float32(127.5) - 1)[:, None, None].repeat(3, 2)
        outputs = zip(*(self.run(chip).to_tuple() for chip in color), strict=True)
        vectors, fine, coarse = (np.moveaxis(np.concatenate(part), 1, -1) for part in outputs)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors, fine[:, 2:, 1:-1], coarse[:, 1:]


def projection(hints: Array) -> Array:
    """From the teacher's channels, less their mean, to the levels of their principal axes."""
    rows = (hints - hints.mean(0)).reshape(-1, hints.shape[-1])
    variances, axes = np.linalg.eigh(rows.T @ rows / len(rows))
    gain = HINT_LEVELS_PER_DEVIATION / variances[-HINT_CHANNELS:].mean() ** 0.5
    return axes[:, -HINT_CHANNELS:] * gain


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "work", "teacher"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--shards", type=int, default=160)
    arguments = parser.parse_args()
    maker, teacher = FaceMaker(arguments.data, arguments.work), Teacher(arguments.teacher)
    rng = np.random.default_rng(0)
    batches = [teacher(np.array([maker.make(rng).gray for _ in range(BATCH)])) for _ in range(64)]
    _, *hints = (np.concatenate(part) for part in zip(*batches, strict=True))
    centres = [hint.mean(0) for hint in hints]
    projections = [projection(hint) for hint in hints]

    folder = arguments.work / "shards"
    folder.mkdir(exist_ok=True)
    for index in range(len(list(folder.glob("*.npy"))), arguments.shards):
        rng, shard = np.random.default_rng(index + 1), np.zeros(SHARD_FACES, SAMPLE)
        for samples in shard.reshape(-1, BATCH):
            faces = [maker.make(rng) for _ in samples]
            samples["vector"], *hints = teacher(np.array([face.gray for face in faces]))
            for name, hint, centre, axes in zip(HINTS, hints, centres, projections, strict=True):
                samples[name] = np.rint(np.tensordot(hint - centre, axes, 1)).clip(-127, 127)
            samples["chip"] = [face.gray[WINDOW] for face in faces]
            samples["landmarks"] = [face.landmarks - complex(LEFT, TOP) for face in faces]
            samples["height"] = [f.height[TOP // 4 :, LEFT // 4 : CELLS - LEFT // 4] for f in faces]
        with (folder / "part").open("wb") as file:
            np.save(file, shard)
        (folder / "part").rename(folder / f"{index:04}.npy")


if __name__ == "__main__":
    main()
