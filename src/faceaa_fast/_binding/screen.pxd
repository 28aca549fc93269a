from libc.stdint cimport uint8_t

from faceaa_fast._binding.base cimport faceaa_box, faceaa_image, faceaa_status


cdef extern from "faceaa.h" nogil:
    enum:
        FACEAA_SCREEN_SIDE
    const float FACEAA_SCREEN_LEAST_COLOR_LEVELS

    ctypedef struct faceaa_screen

    ctypedef struct faceaa_screen_scratch:
        uint8_t *crop

    ctypedef struct faceaa_screen_reading:
        float color_levels, score

    faceaa_status faceaa_screen_load(const void *, size_t, faceaa_screen **)
    void faceaa_screen_free(faceaa_screen *)
    faceaa_status faceaa_screen_read(const faceaa_screen *, const faceaa_image *, faceaa_box,
                                     faceaa_screen_scratch *, faceaa_screen_reading *)
