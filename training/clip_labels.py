"""What the eyes do in the live clips, worked out from the meshes of label_clips.py."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from training.meshes import as_complex

# MediaPipe's vertices for each eye: left corner, right corner, upper lid, lower lid, iris.
EYES = np.array([[33, 133, 159, 145, 468], [362, 263, 386, 374, 473]])
USUAL_FRAMES = 25  # the lids' usual opening is taken over about a second
LEAST_OPENING = 0.18  # in eye widths; under it the mesh's jitter looks like blinking
CLOSING, SHUT = 0.25, 0.38  # the mesh never shuts an eye fully
GLANCE_EYE_WIDTHS = 0.06  # about 8 degrees
GLANCE_FRAMES = 5
MARGIN_FRAMES = 5


@dataclass(frozen=True)
class Clip:
    name: str
    meshes: NDArray[np.float32]  # (frames, 478, 3), NaN where there is no face

    @property
    def person(self) -> str:
        return self.name if self.name.startswith("clips/") else self.name.rsplit("/", 1)[0]

    def _eyes(self) -> NDArray:
        """(frames, vertices), in eye widths from the middle of each eye, averaged over both."""
        points = as_complex(self.meshes[:, EYES])
        left, right = points[..., :1], points[..., 1:2]
        with np.errstate(invalid="ignore"):
            return ((points - (left + right) / 2) / (right - left)).mean(1)

    @property
    def opening(self) -> NDArray:
        """Between the lids, in eye widths."""
        eyes = self._eyes()
        return (eyes[:, 3] - eyes[:, 2]).imag

    @property
    def gaze(self) -> NDArray:
        """How far the irises are to the right, in eye widths."""
        return self._eyes()[:, 4].real

    @property
    def closure(self) -> NDArray:
        """0 at the usual opening of the moment, 1 where the lids meet, NaN if they stay low."""
        usual = ndimage.percentile_filter(np.nan_to_num(self.opening), 70, USUAL_FRAMES)
        return 1 - self.opening / np.where(usual > LEAST_OPENING, usual, np.nan)

    def blinks(self) -> list[tuple[int, int, int]]:
        """For each, a frame before it, the frame where the lids are lowest, and one after."""
        closure, found = self.closure, []
        for (span,) in ndimage.find_objects(ndimage.label(closure > CLOSING)[0]):
            lowest = span.start + int(closure[span].argmax())
            if closure[lowest] > SHUT and MARGIN_FRAMES <= lowest < len(closure) - MARGIN_FRAMES:
                found.append((max(span.start - 3, 0), lowest, min(span.stop + 2, len(closure) - 1)))
        return found

    def glances(self) -> list[tuple[int, int]]:
        """The frames before and after each quick sideways movement of open eyes."""
        gaze = ndimage.median_filter(self.gaze, 3)
        is_open = ndimage.minimum_filter(self.closure < CLOSING, 2 * GLANCE_FRAMES + 1)
        moved = abs(gaze[GLANCE_FRAMES:] - gaze[:-GLANCE_FRAMES])
        moved[~(is_open[GLANCE_FRAMES:] & is_open[:-GLANCE_FRAMES])] = 0
        spans = ndimage.find_objects(ndimage.label(moved > GLANCE_EYE_WIDTHS)[0])
        starts = [span.start + int(moved[span].argmax()) for (span,) in spans]
        return [(start, start + GLANCE_FRAMES) for start in starts]


def labelled_clips(work: Path) -> list[Clip]:
    return [Clip(name, meshes) for name, meshes in np.load(work / "clips.npz").items()]
