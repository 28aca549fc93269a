"""Train the landmark network on the LFW training people and write data/landmarks.bin.

python -m training.landmarks DATA WORK
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from faceaa_fast import _core
from faceaa_fast._base.files import BUNDLED
from training import network
from training.landmark_samples import EYE_DISTANCE, Sampler, mean_shape, standardised
from training.meshes import labelled_photos

LAYERS = [
    *((4, 4, 2, 16), (3, 3, 2, 32), (3, 3, 2, 64), (3, 3, 1, 64), (3, 3, 1, 64)),
    *((3, 3, 1, 160), (1, 1, 1, 51)),
]
OFFSET_PIXELS = 4  # one unit of output moves a landmark this far from the mean shape
FACES, OTHERS, REPLAYED = 100, 20, 8  # in a batch; the replayed ones fooled the network before
ROUGH_SHARE = 0.45


def offsets(shapes: NDArray, mean: NDArray) -> torch.Tensor:
    moved = (shapes - mean) / OFFSET_PIXELS
    return torch.from_numpy(np.stack([moved.real, moved.imag], -1).astype(np.float32))


def tensor(patches: list[NDArray]) -> torch.Tensor:
    values = torch.from_numpy(standardised(np.array(patches)))
    return values.contiguous(memory_format=torch.channels_last)


def distances(outputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    difference = outputs[: len(targets), :-1].reshape(targets.shape) - targets
    return (difference.square().sum(-1) + 1e-4).sqrt().mean(-1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--steps", type=int, default=24000)
    parser.add_argument("-o", "--output", type=Path, default=BUNDLED / "landmarks.bin")
    arguments = parser.parse_args()
    torch.manual_seed(0)

    photos = labelled_photos(arguments.data, arguments.work, "training")
    mean = mean_shape(photos)
    monitored = set(sorted({photo.person for photo in photos})[::40])
    sampler = Sampler([photo for photo in photos if photo.person not in monitored], mean, 0)
    monitor = Sampler([photo for photo in photos if photo.person in monitored], mean, 1)
    check_faces, check_shapes = monitor.faces(600, 0.5)
    check = tensor(check_faces + monitor.others(600))
    model = network.build(1, LAYERS)
    hard = sampler.others(REPLAYED)
    is_face = (torch.arange(FACES + OTHERS + REPLAYED) < FACES).float()
    weights = torch.where(torch.arange(FACES) < ROUGH_SHARE * FACES, 0.6, 1.3)

    def batch_loss() -> torch.Tensor:
        faces, shapes = sampler.faces(FACES, ROUGH_SHARE)
        others = sampler.others(OTHERS)
        replayed = [hard[index] for index in sampler.random.integers(len(hard), size=REPLAYED)]
        outputs = model(tensor(faces + others + replayed))
        hard.append(others[int(outputs[FACES : FACES + OTHERS, -1].argmax())])
        del hard[:-4000]
        placing = (distances(outputs, offsets(shapes, mean)) * weights).mean()
        telling = torch.nn.functional.binary_cross_entropy_with_logits(outputs[:, -1], is_face)
        return placing + 0.7 * telling

    def report() -> str:
        outputs = model(check)
        errors = distances(outputs, offsets(check_shapes, mean)) * OFFSET_PIXELS / EYE_DISTANCE
        accepted = (outputs[:, -1] > 0).float()
        return (
            f"error {errors[:300].mean():.2%} rough, {errors[300:].mean():.2%} close; accepts "
            f"{accepted[:600].mean():.1%} of faces, {accepted[600:].mean():.1%} of others"
        )

    network.fit(model, batch_loss, arguments.steps, report)
    with torch.no_grad():  # so that the outputs are patch pixels, and then the face's log-odds
        last = model[-2]
        last.weight[:-1] *= OFFSET_PIXELS
        last.bias[:-1] += offsets(mean, 0).flatten()
        last.bias[:-1] *= OFFSET_PIXELS
    arrays = network.packed(model, check)
    arrays["mean_shape"] = np.stack([mean.real, mean.imag], -1).astype(np.float32)
    arguments.output.write_bytes(_core.write_pack("landmarks", 1, arrays))


if __name__ == "__main__":
    main()
