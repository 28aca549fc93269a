"""mobilefacenet and minifasnet in float32, as they are before their conversion to 8 bits."""

import cv2
import numpy as np

from faceaa_fast import _core
from faceaa_fast.embedders.catalogue import KNOWN, MINIFASNET, published
from faceaa_fast.embedders.description import Calibration, pack
from faceaa_fast.embedders.install import float_graph
from testbed.stand_ins import NETWORK_CHECKSUM, input_tensor


def float_model(name, folder):
    return float_graph(name, (folder / published()[name].file_name).read_bytes())


def network_input(name, color, face):
    """The tensor for a face in a BGR photo. None where the screen check finds too little colour."""
    if name == MINIFASNET:
        crop = _core.screen_crop(color, face.box)
        return None if crop is None else np.float32([crop.transpose(2, 0, 1)])
    description = pack(KNOWN[name].description, Calibration(), 4, NETWORK_CHECKSUM)
    return input_tensor(description, cv2.cvtColor(color, cv2.COLOR_BGR2GRAY), face, color)


def levels_of(name, tensor):
    """The same input, as the engine takes it."""
    levels = tensor if name == MINIFASNET else tensor * 127.5 + 127.5
    return np.rint(levels[0].transpose(1, 2, 0)).astype(np.uint8, order="C")
