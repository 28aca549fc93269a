from faceaa_fast._binding.screen cimport *

SCREEN_SIDE = FACEAA_SCREEN_SIDE


cdef read_screen(const faceaa_screen *screen, color, box, Scratch scratch):
    """The score, or None if there is too little colour."""
    if color is None:
        return None
    cdef faceaa_image image = borrow_image(color, 3)
    x, y, width, height = map(round, box)
    cdef faceaa_box around = faceaa_box(x, y, width, height)
    cdef faceaa_screen_reading reading
    cdef faceaa_status status
    with nogil:
        status = faceaa_screen_read(
            screen, &image, around, <faceaa_screen_scratch *>scratch.memory, &reading
        )
    check(status)
    return reading.score if reading.color_levels >= FACEAA_SCREEN_LEAST_COLOR_LEVELS else None


def screen_crop(color, box):
    """What the screen check shows its network, (80, 80, 3); None if there is too little colour."""
    cdef Scratch scratch = Scratch(sizeof(faceaa_screen_scratch))
    if read_screen(NULL, color, box, scratch) is None:
        return None
    cdef const char *crop = <const char *>(<faceaa_screen_scratch *>scratch.memory).crop
    shape = SCREEN_SIDE, SCREEN_SIDE, 3
    return np.frombuffer(crop[: 3 * SCREEN_SIDE * SCREEN_SIDE], np.uint8).reshape(shape)


cdef class ScreenCheck:
    """The screen check, from the bytes of minifasnet.engine."""

    cdef faceaa_screen *screen

    def __cinit__(self, bytes data not None):
        check(faceaa_screen_load(<const char *>data, len(data), &self.screen))

    def __dealloc__(self):
        faceaa_screen_free(self.screen)

    def score(self, color, box):
        """The log odds that the face in a BGR frame is live; None if there is too little colour."""
        return read_screen(self.screen, color, box, Scratch(sizeof(faceaa_screen_scratch)))
