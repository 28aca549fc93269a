from faceaa_fast._binding.base cimport faceaa_box, faceaa_image, faceaa_status
from faceaa_fast._binding.embedder cimport faceaa_run_network


cdef extern from "faceaa.h" nogil:
    enum:
        FACEAA_SCREEN_SIDE
    const float FACEAA_SCREEN_LEAST_COLOR_LEVELS

    ctypedef struct faceaa_screen:
        faceaa_run_network run
        void *context

    ctypedef struct faceaa_screen_scratch:
        pass

    ctypedef struct faceaa_screen_reading:
        float color_levels, score

    faceaa_status faceaa_screen_read(const faceaa_screen *, const faceaa_image *, faceaa_box,
                                     faceaa_screen_scratch *, faceaa_screen_reading *)
