from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_GetBuffer
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport (
    int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t,
)
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from faceaa_fast._binding.base cimport *

import numpy as np

from faceaa_fast._base.errors import InputError

MAX_SIDE = FACEAA_MAX_SIDE
MAX_PIXELS = FACEAA_MAX_PIXELS
LANDMARK_COUNT = FACEAA_LANDMARK_COUNT


cdef int check(faceaa_status status) except -1:
    if status == FACEAA_ERROR_MEMORY:
        raise MemoryError()
    if status != FACEAA_OK:
        raise InputError(faceaa_status_text(status).decode())
    return 0


cdef faceaa_image borrow_image(object array, int channels) except *:
    """Views a uint8 array whose rows are contiguous. The caller keeps `array` alive.

    `channels` is 1, 3, or 0 for either."""
    cdef Py_buffer view
    cdef faceaa_image image
    PyObject_GetBuffer(array, &view, PyBUF_RECORDS_RO)
    try:
        if view.ndim not in (2, 3) or view.itemsize != 1 or view.format[0] != b"B":
            raise InputError("an image must be uint8, of shape (h, w) or (h, w, 3)")
        image.pixels = <const uint8_t *>view.buf
        image.height = min(view.shape[0], FACEAA_MAX_SIDE + 1)
        image.width = min(view.shape[1], FACEAA_MAX_SIDE + 1)
        image.channels = 1 if view.ndim == 2 else 3
        image.stride = view.strides[0] if image.height > 1 else image.width * image.channels
        if (image.width > 1 and view.strides[1] != image.channels) or (
            view.ndim == 3 and (view.shape[2] != 3 or view.strides[2] != 1)
        ):
            raise InputError("an image's rows must be contiguous")
    finally:
        PyBuffer_Release(&view)
    check(faceaa_check_image(&image, channels or image.channels))
    return image


cdef faceaa_frame borrow_frame(object gray, object color) except *:
    cdef faceaa_frame frame
    memset(&frame, 0, sizeof(frame))
    frame.gray = borrow_image(gray, 1)
    if color is not None:
        frame.color = borrow_image(color, 3)
    check(faceaa_check_frame(&frame))
    return frame


cdef class Scratch:
    """Working memory for one call at a time."""

    cdef void *memory

    def __cinit__(self, size_t size):
        self.memory = malloc(size or 1)
        if not self.memory:
            raise MemoryError()

    def __dealloc__(self):
        free(self.memory)


cdef class Face:
    """One face in an upright frame. It can be copied, and sent to another process.

    Parameters
    ----------
    box : sequence of int
        x, y, width and height in pixels.
    landmarks : array, shape (25, 2)
        x and y in pixels, in the order of `LANDMARK_NAMES`.
    confidence : float
        That this is a face, from 0 to 1.
    track : int
        Stays the same for as long as the face is followed without a break.
    """

    cdef faceaa_face face

    def __init__(self, box, landmarks, float confidence=1.0, uint32_t track=0):
        points = np.ascontiguousarray(landmarks, np.float32)
        if points.shape != (FACEAA_LANDMARK_COUNT, 2) or not np.isfinite(points).all():
            raise InputError(f"landmarks must be {FACEAA_LANDMARK_COUNT} finite x, y pairs")
        cdef const float[:, ::1] values = points
        memcpy(self.face.landmarks, &values[0, 0], sizeof(self.face.landmarks))
        x, y, width, height = box
        self.face.box = faceaa_box(x, y, width, height)
        self.face.confidence = confidence
        self.face.track = track

    @property
    def box(self):
        """x, y, width, height in pixels."""
        return self.face.box.x, self.face.box.y, self.face.box.width, self.face.box.height

    @property
    def landmarks(self):
        """float32 (25, 2): x, y in the order of `faceaa_fast.LANDMARK_NAMES`."""
        points = np.empty((FACEAA_LANDMARK_COUNT, 2), np.float32)
        cdef float[:, ::1] values = points
        memcpy(&values[0, 0], self.face.landmarks, sizeof(self.face.landmarks))
        return points

    @property
    def confidence(self):
        """That this is a face, from 0 to 1."""
        return self.face.confidence

    @property
    def track(self):
        """Stays the same for as long as the face is followed without a break."""
        return self.face.track

    def __reduce__(self):
        return Face, (self.box, self.landmarks.tolist(), self.confidence, self.track)

    def __eq__(self, other):
        return isinstance(other, Face) and self.__reduce__() == other.__reduce__()

    def __hash__(self):
        return hash((self.box, self.track))

    def __repr__(self):
        return f"Face(box={self.box}, confidence={self.confidence:.2f}, track={self.track})"


cdef Face wrap_face(const faceaa_face *face):
    cdef Face wrapped = Face.__new__(Face)
    wrapped.face = face[0]
    return wrapped


cdef class Describer:
    """Turns a face into a unit vector. Subclasses fill `describer` and own what it borrows."""

    cdef faceaa_describer describer

    cdef int check_described(self, faceaa_status status) except -1:
        """A subclass that calls back into Python raises here what its callback raised."""
        return check(status)

    @property
    def dimension(self):
        return self.describer.dimension

    @property
    def wants_color(self):
        return bool(self.describer.wants_color)

    @property
    def fingerprint(self):
        return self.describer.fingerprint

    @property
    def calibration(self):
        return self.describer.calibration.even_score, self.describer.calibration.slope

    def describe(self, gray, Face face not None, color=None):
        return self.vector_of(gray, face, color, NULL)

    def describe_with_clarity(self, gray, Face face not None, color=None):
        """The vector, and how well the face could be seen, from 0 to 1."""
        cdef float clarity = 0
        vector = self.vector_of(gray, face, color, &clarity)
        return vector, clarity

    cdef vector_of(self, gray, Face face, color, float *clarity):
        if not self.describer.describe:
            raise TypeError("Describer is a base class")
        cdef faceaa_frame frame = borrow_frame(gray, color)
        cdef Scratch scratch = Scratch(self.describer.scratch_bytes)
        vector = np.empty(self.describer.dimension, np.float32)
        cdef float[::1] values = vector
        cdef faceaa_status status
        with nogil:
            status = self.describer.describe(
                self.describer.model, &frame, &face.face, scratch.memory, &values[0], clarity
            )
        self.check_described(status)
        return vector


def instruction_set():
    return faceaa_instruction_set().decode()


def available_instruction_sets():
    names = []
    while faceaa_available_instruction_set(len(names)):
        names.append(faceaa_available_instruction_set(len(names)).decode())
    return names


def use_instruction_set(str name):
    check(faceaa_use_instruction_set(name.encode()))
