from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int32_t, uint8_t, uint32_t


cdef extern from "base/base.h" nogil:
    ctypedef enum faceaa_status:
        FACEAA_OK
        FACEAA_ERROR_ARGUMENT
        FACEAA_ERROR_MEMORY
        FACEAA_ERROR_CALLBACK
        FACEAA_ERROR_NO_FACE
        FACEAA_ERROR_TWO_PEOPLE

    enum:
        FACEAA_LANDMARK_COUNT
        FACEAA_MAX_SIDE
        FACEAA_MAX_PIXELS
        FACEAA_MAX_DIMENSION

    ctypedef struct faceaa_image:
        const uint8_t *pixels
        ptrdiff_t stride
        int32_t width, height, channels

    ctypedef struct faceaa_frame:
        faceaa_image gray, color

    ctypedef struct faceaa_box:
        int32_t x, y, width, height

    ctypedef struct faceaa_point:
        float x, y

    ctypedef struct faceaa_face:
        faceaa_box box
        faceaa_point landmarks[25]
        float confidence
        uint32_t track

    ctypedef struct faceaa_calibration:
        float even_score, slope

    ctypedef struct faceaa_describer:
        faceaa_status (*describe)(void *, const faceaa_frame *, const faceaa_face *, void *,
                                  float *, float *) noexcept nogil
        void *model
        size_t scratch_bytes
        int32_t dimension, wants_color
        uint32_t fingerprint
        float interval_seconds
        faceaa_calibration calibration
        int32_t cohort_count

    const char *faceaa_status_text(faceaa_status)
    const char *faceaa_instruction_set()
    const char *faceaa_available_instruction_set(int)
    faceaa_status faceaa_use_instruction_set(const char *)
    faceaa_status faceaa_check_image(const faceaa_image *, int)
    faceaa_status faceaa_check_frame(const faceaa_frame *)
