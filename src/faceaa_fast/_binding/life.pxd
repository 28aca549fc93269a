from libc.stdint cimport int16_t, uint8_t

from faceaa_fast._binding.base cimport faceaa_face, faceaa_image, faceaa_status


cdef extern from "liveness/life_change.h" nogil:
    enum:
        FACEAA_SIGN_BLINK
        FACEAA_SIGN_MOUTH
        FACEAA_SIGN_GAZE
        FACEAA_SIGN_TURN
        LIFE_SIDE
        LIFE_AREA
        LIFE_CHANNELS
        LIFE_PARTS

    ctypedef enum faceaa_life_part:
        pass
    ctypedef struct faceaa_life_model:
        pass
    ctypedef struct faceaa_life:
        pass

    faceaa_status faceaa_life_model_load(const void *, size_t, faceaa_life_model **)
    void faceaa_life_model_free(faceaa_life_model *)
    faceaa_status faceaa_life_create(const faceaa_life_model *, faceaa_life **)
    void faceaa_life_free(faceaa_life *)
    void faceaa_life_reset(faceaa_life *)
    unsigned faceaa_life_update(faceaa_life *, const faceaa_image *, const faceaa_face *, double)

    size_t faceaa_life_scratch_bytes()
    void faceaa_life_sample(
        const faceaa_image *, const faceaa_face *, faceaa_life_part, uint8_t *, void *
    )
    int faceaa_life_change(
        const uint8_t *, const faceaa_image *, const faceaa_face *, faceaa_life_part, int16_t *,
        void *,
    )
