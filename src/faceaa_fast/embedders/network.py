"""An ONNX embedding network, run by ONNX Runtime on the caller's thread."""

import os
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from faceaa_fast._base.errors import InputError
from faceaa_fast._core import MAX_DIMENSION

FATAL_ONLY = 4  # errors come as exceptions; logging them too would repeat them on standard error


def one_line(error: Exception) -> str:
    return " ".join(str(error).split())


class Network:
    """Maps a float tensor of `shape` to the network's first output, of `dimension` values."""

    def __init__(self, name: str, content: bytes, shape: tuple[int, ...]) -> None:
        self.name = name
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = FATAL_ONLY
        # Weights in other files would escape the fingerprint, and be missing on the phone.
        options.add_session_config_entry(
            "session.model_external_initializers_file_folder_path", os.devnull
        )
        try:
            self.session = onnxruntime.InferenceSession(
                content, options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's exceptions share no narrower base
            raise InputError(
                f"{name}: not an ONNX network with its weights inside it ({one_line(error)})"
            ) from error
        self.input_name = self.checked_input(shape)
        self.output_names = [output.name for output in self.session.get_outputs()[:1]]
        output = np.asarray(self(np.zeros(shape, np.float32)))
        self.dimension = output.size
        if output.dtype.kind != "f" or output.squeeze().ndim != 1 or output.size > MAX_DIMENSION:
            raise InputError(
                f"{name}: its first output is {output.dtype} of shape {output.shape}, "
                f"not one vector of 2 to {MAX_DIMENSION} floats"
            )

    def checked_input(self, shape: tuple[int, ...]) -> str:
        inputs = self.session.get_inputs()
        if [each.type for each in inputs] != ["tensor(float)"]:
            raise InputError(f"{self.name}: the network must have one input, of float32")
        wanted = inputs[0].shape
        if wanted and (
            len(wanted) != len(shape)
            or any(isinstance(a, int) and a != b for a, b in zip(wanted, shape, strict=True))
        ):
            raise InputError(
                f"{self.name}: the network takes shape {wanted}, but the size, channels and "
                f"layout of its description make {list(shape)}"
            )
        return str(inputs[0].name)

    def __call__(self, tensor: NDArray[np.float32]) -> Any:
        try:
            return self.session.run(self.output_names, {self.input_name: tensor})[0]
        except Exception as error:
            raise InputError(f"{self.name}: the network failed ({one_line(error)})") from error
