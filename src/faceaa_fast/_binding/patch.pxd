from libc.stdint cimport uint8_t

from faceaa_fast._binding.base cimport faceaa_image


cdef extern from "base/patch.h" nogil:
    enum:
        FACEAA_MAX_PATCH_SIDE

    ctypedef struct faceaa_similarity:
        float a, b, x0, y0

    size_t faceaa_patch_scratch_bytes(int, int, int)
    void faceaa_sample_patch(const faceaa_image *, faceaa_similarity, uint8_t *, int, int, void *)
