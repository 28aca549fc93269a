from faceaa_fast._binding.life cimport *

SIGN_BLINK = FACEAA_SIGN_BLINK
SIGN_MOUTH = FACEAA_SIGN_MOUTH
SIGN_GAZE = FACEAA_SIGN_GAZE
SIGN_TURN = FACEAA_SIGN_TURN


cdef class LifeModel:
    """The network that tells moving lids, irises and lips from a moving picture."""

    cdef faceaa_life_model *model

    def __cinit__(self, bytes data not None):
        check(faceaa_life_model_load(<const char *>data, len(data), &self.model))

    def __dealloc__(self):
        faceaa_life_model_free(self.model)


cdef class LifeCheck:
    """Watches one face for signs of life. It belongs to one thread at a time."""

    cdef faceaa_life *life
    cdef LifeModel model

    def __cinit__(self, LifeModel model not None):
        self.model = model
        check(faceaa_life_create(model.model, &self.life))

    def __dealloc__(self):
        faceaa_life_free(self.life)

    def reset(self):
        faceaa_life_reset(self.life)

    def update(self, gray, Face face not None, double time):
        """The signs that this frame completes, as a sum of SIGN_ values."""
        cdef faceaa_image image = borrow_image(gray, 1)
        cdef unsigned signs
        with nogil:
            signs = faceaa_life_update(self.life, &image, &face.face, time)
        return signs


def life_change(earlier_gray, Face earlier_face not None, gray, Face face not None, int part):
    """The network's int16 input for the left eye (0), the right eye (1) or the mouth (2), or None
    where no unexplained change gathers in the middle of that part."""
    if not 0 <= part < LIFE_PARTS:
        raise InputError(f"a part is 0 to {LIFE_PARTS - 1}")
    cdef faceaa_image earlier = borrow_image(earlier_gray, 1), image = borrow_image(gray, 1)
    cdef Scratch scratch = Scratch(faceaa_life_scratch_bytes())
    cdef uint8_t before[LIFE_AREA]
    result = np.empty((LIFE_SIDE, LIFE_SIDE, LIFE_CHANNELS), np.int16)
    cdef int16_t[:, :, ::1] values = result
    cdef int changed
    with nogil:
        faceaa_life_sample(
            &earlier, &earlier_face.face, <faceaa_life_part>part, before, scratch.memory
        )
        changed = faceaa_life_change(
            before, &image, &face.face, <faceaa_life_part>part, &values[0, 0, 0], scratch.memory
        )
    return result if changed else None
