from faceaa_fast._binding.tracker cimport *


def run_network(bytes data not None, str kind, const int16_t[:, :, ::1] values not None):
    """The outputs of a packed network for one input: the way to check it against its training."""
    cdef faceaa_pack pack
    cdef faceaa_network network
    cdef Scratch scratch
    cdef const float *outputs
    check(faceaa_pack_open(&pack, <const char *>data, len(data), kind.encode(), 1))
    try:
        check(faceaa_network_load(&network, &pack))
        if np.shape(values) != (network.height, network.width, network.channels):
            check(FACEAA_ERROR_ARGUMENT)
        scratch = Scratch(faceaa_network_scratch_bytes(&network))
        outputs = faceaa_network_run(&network, &values[0, 0, 0], scratch.memory)
        return np.array([outputs[index] for index in range(network.output_count)], np.float32)
    finally:
        faceaa_pack_close(&pack)


cdef class Landmarker:
    cdef faceaa_landmarker *landmarker

    def __cinit__(self, bytes data not None):
        check(faceaa_landmarker_load(<const char *>data, len(data), &self.landmarker))

    def __dealloc__(self):
        faceaa_landmarker_free(self.landmarker)

    def face_in_box(self, gray, box):
        cdef faceaa_image image = borrow_image(gray, 1)
        x, y, width, height = box
        cdef faceaa_box given = faceaa_box(x, y, width, height)
        cdef Scratch scratch = Scratch(faceaa_landmarker_scratch_bytes(self.landmarker))
        cdef faceaa_face face
        cdef faceaa_status status
        with nogil:
            status = faceaa_face_in_box(self.landmarker, &image, given, scratch.memory, &face)
        check(status)
        return wrap_face(&face)


cdef list other_boxes(faceaa_sighting *sighting):
    return [
        (box.x, box.y, box.width, box.height) for box in sighting.others[: sighting.other_count]
    ]


cdef class Tracker:
    """Not for two threads at once; FaceTracker holds the lock."""

    cdef faceaa_tracker *tracker
    cdef faceaa_sighting sighting
    cdef object models

    def __cinit__(self, Cascade cascade not None, Landmarker landmarker not None, float min_window):
        self.models = cascade, landmarker
        check(faceaa_tracker_create(
            cascade.cascade, landmarker.landmarker, min_window, &self.tracker
        ))

    def __dealloc__(self):
        faceaa_tracker_free(self.tracker)

    def update(self, pixels, time):
        """Grey or BGR pixels. With no time, they are a photo."""
        cdef faceaa_image image = borrow_image(pixels, 0)
        cdef bint photo = time is None
        cdef double seconds = 0 if photo else time
        cdef faceaa_status status
        with nogil:
            if photo:
                status = faceaa_tracker_find(self.tracker, &image, &self.sighting)
            else:
                status = faceaa_tracker_update(self.tracker, &image, seconds, &self.sighting)
        check(status)
        return wrap_face(&self.sighting.face) if self.sighting.found else None

    def reset(self):
        faceaa_tracker_reset(self.tracker)
        memset(&self.sighting, 0, sizeof(self.sighting))

    @property
    def others(self):
        return other_boxes(&self.sighting)
