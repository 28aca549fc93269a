"""Still photos, shown in turn through a hand-held camera in three lightings."""

from types import SimpleNamespace

import cv2
import numpy as np

from faceaa_fast.face.tracker import find_face
from faceaa_fast.media import read_frames
from testbed import lighting

SIZE = (320, 240)
FACE_PIXELS = 110


def well_lit(image, box, rng):
    return lighting.recorded(lighting.exposed(image, box, 150), 1, rng)


SESSIONS = {"1": well_lit, "2": lighting.dim, "3": lighting.side_lit}


def portraits(paths):
    """Each photo that shows a face, rescaled to FACE_PIXELS, with the centre of that face."""
    for frame in read_frames(paths):
        if face := find_face(frame):
            x, y, side, _ = face.box
            scale = FACE_PIXELS / side
            gray = cv2.resize(frame.gray, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            yield gray, ((x + side / 2) * scale, (y + side / 2) * scale)


def hand_held(photos, light, seconds, fps, rng, lamp_seed=0):
    """Grey frames that drift, roll and zoom. Only `lamp_seed` decides where the lamp stands."""
    count = round(seconds * fps)
    phases, rates = rng.uniform(0, 2 * np.pi, 4), rng.uniform(0.5, 1.5, 4)
    for index in range(count):
        gray, centre = photos[index * len(photos) // count]
        across, down, roll, zoom = np.sin(phases + rates * index / fps)
        side = FACE_PIXELS * (1 + 0.1 * zoom)
        middle = np.array(SIZE) / 2 + (20 * across, 12 * down)
        warp = cv2.getRotationMatrix2D(centre, 5 * roll, side / FACE_PIXELS)
        warp[:, 2] += middle - centre
        frame = cv2.warpAffine(gray, warp, SIZE, borderMode=cv2.BORDER_REPLICATE)
        same = np.random.default_rng(lamp_seed)
        draws = SimpleNamespace(
            choice=same.choice, uniform=same.uniform, standard_normal=rng.standard_normal
        )
        yield light(frame, (*(middle - side / 2), side, side), draws)
