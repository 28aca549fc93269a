from faceaa_fast._binding.screen cimport *

SCREEN_SIDE = FACEAA_SCREEN_SIDE


cdef int run_screen_network(
    void *context, const float *values, const int64_t *shape, float *output, int32_t dimension
) noexcept with gil:
    cdef ScreenCheck owner = <ScreenCheck>context
    cdef const float[::1] logits
    try:
        planes = (<const char *>values)[: shape[1] * shape[2] * shape[3] * sizeof(float)]
        tensor = np.frombuffer(planes, np.float32).reshape(1, shape[1], shape[2], shape[3])
        logits = np.ascontiguousarray(owner.run(tensor), np.float32).reshape(dimension)
        memcpy(output, &logits[0], dimension * sizeof(float))
        return 0
    except BaseException as error:
        owner.failures.error = error
        return 1


cdef class ScreenCheck:
    """A network behind the core's crop. `run` maps (1, 3, 80, 80) to three logits."""

    cdef faceaa_screen screen
    cdef object run
    cdef object failures  # one for each thread, since threads share a check

    def __cinit__(self, run):
        self.screen = faceaa_screen(<faceaa_run_network>run_screen_network, <void *>self)
        self.run = run
        self.failures = threading.local()

    cdef int raise_failure(self) except -1:
        failure = vars(self.failures).pop("error", None)
        if failure is not None:
            raise failure
        return 0

    def score(self, color, box):
        """The log odds that the face in a BGR frame is live; None if there is too little colour."""
        if color is None:
            return None
        cdef faceaa_image image = borrow_image(color, 3)
        x, y, width, height = map(round, box)
        cdef faceaa_box around = faceaa_box(x, y, width, height)
        cdef Scratch scratch = Scratch(sizeof(faceaa_screen_scratch))
        cdef faceaa_screen_reading reading
        cdef faceaa_status status
        with nogil:
            status = faceaa_screen_read(
                &self.screen, &image, around, <faceaa_screen_scratch *>scratch.memory, &reading
            )
        self.raise_failure()
        check(status)
        return reading.score if reading.color_levels >= FACEAA_SCREEN_LEAST_COLOR_LEVELS else None
