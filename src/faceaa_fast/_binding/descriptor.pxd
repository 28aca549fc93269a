from libc.stdint cimport int16_t, int32_t

from faceaa_fast._binding.base cimport faceaa_describer, faceaa_face, faceaa_image, faceaa_status


cdef extern from "describe/descriptor.h" nogil:
    ctypedef struct faceaa_descriptor:
        int32_t feature_count

    faceaa_status faceaa_descriptor_load(const void *, size_t, faceaa_descriptor **)
    void faceaa_descriptor_free(faceaa_descriptor *)
    faceaa_describer faceaa_descriptor_describer(const faceaa_descriptor *)
    size_t faceaa_descriptor_scratch_bytes()
    faceaa_status faceaa_descriptor_features(
        const faceaa_descriptor *, const faceaa_image *, const faceaa_face *, void *, int16_t *
    )
