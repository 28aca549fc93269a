"""Make faces and label them with the teacher: python -m training.descriptor.label DATA WORK TEACHER

TEACHER is Espressif's human_face_feat_mfn_s8_v1.espdl. Shards go to WORK/shards, and training
takes up each new one, so the two can run side by side.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from onnx import helper, numpy_helper
from torch import Tensor
from torch.nn import functional

from faceaa_fast.embedders.espdl import to_onnx
from training.descriptor.faces import CELLS, FaceMaker
from training.descriptor.geometry import LEFT, SIDE, TOP, WINDOW, Array

SHARD_FACES, BATCH = 2048, 8
HINT_LEVELS_PER_DEVIATION = 24
SAMPLE = np.dtype(
    [
        ("chip", "u1", (SIDE, SIDE)),
        ("landmarks", "c8", 25),
        ("height", "f2", (SIDE // 4, SIDE // 4)),
        ("vector", "f2", 512),
        ("fine", "i1", (12, 12, 128)),  # the teacher's last 14x14 sums, where the student sees
        ("coarse", "i1", (6, 7, 128)),  # the same at 7x7
    ]
)


class Teacher:
    """Runs the converted network in PyTorch, whose bfloat16 is twice as fast as float32."""

    def __init__(self, path: Path) -> None:
        self.graph = to_onnx(path.read_bytes()).graph
        self.weights = {
            tensor.name: torch.tensor(numpy_helper.to_array(tensor)).bfloat16()
            for tensor in self.graph.initializer
        }

    @torch.inference_mode()
    def __call__(self, chips: Array) -> tuple[Array, Array, Array]:
        """Unit vectors, and the last sums at 14x14 and 7x7 with their channels last."""
        color = (torch.tensor(chips) / 127.5 - 1).bfloat16()[..., None].repeat(1, 1, 1, 3)
        values: dict[str, Tensor] = {"chip": color.permute(0, 3, 1, 2), **self.weights}
        sums = {}
        for node in self.graph.node:
            inputs = [values[name] for name in node.input]
            if node.op_type == "Conv":
                stated = {each.name: helper.get_attribute_value(each) for each in node.attribute}
                result = functional.conv2d(
                    *inputs, stated["strides"], stated["pads"][0], groups=stated["group"]
                )
            elif node.op_type == "PRelu":
                result = functional.prelu(inputs[0], inputs[1].flatten())
            elif node.op_type == "Add":
                result = sums[inputs[0].shape[2]] = inputs[0] + inputs[1]
            else:
                result = torch.cat(inputs, 1) if node.op_type == "Concat" else inputs[0]
            values[node.output[0]] = result
        vectors = functional.normalize(result.flatten(1).float())
        fine, coarse = (sums[side].permute(0, 2, 3, 1).float().numpy() for side in (14, 7))
        return vectors.numpy(), fine[:, 2:, 1:-1], coarse[:, 1:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "work", "teacher"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--shards", type=int, default=160)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    maker, teacher = FaceMaker(arguments.data, arguments.work), Teacher(arguments.teacher)
    rng = np.random.default_rng(0)
    batches = [teacher(np.array([maker.make(rng).gray for _ in range(BATCH)])) for _ in range(64)]
    _, *hints = (np.concatenate(part) for part in zip(*batches, strict=True))
    centres = [hint.mean(0) for hint in hints]
    gains = [HINT_LEVELS_PER_DEVIATION / hint.var(0).mean() ** 0.5 for hint in hints]

    folder = arguments.work / "shards"
    folder.mkdir(exist_ok=True)
    for index in range(len(list(folder.glob("*.npy"))), arguments.shards):
        rng, shard = np.random.default_rng(index + 1), np.zeros(SHARD_FACES, SAMPLE)
        for samples in shard.reshape(-1, BATCH):
            faces = [maker.make(rng) for _ in samples]
            samples["vector"], *hints = teacher(np.array([face.gray for face in faces]))
            for name, hint, centre, gain in zip(
                ("fine", "coarse"), hints, centres, gains, strict=True
            ):
                samples[name] = np.rint((hint - centre) * gain).clip(-127, 127)
            samples["chip"] = [face.gray[WINDOW] for face in faces]
            samples["landmarks"] = [face.landmarks - complex(LEFT, TOP) for face in faces]
            samples["height"] = [f.height[TOP // 4 :, LEFT // 4 : CELLS - LEFT // 4] for f in faces]
        with (folder / "part").open("wb") as file:
            np.save(file, shard)
        (folder / "part").rename(folder / f"{index:04}.npy")


if __name__ == "__main__":
    main()
