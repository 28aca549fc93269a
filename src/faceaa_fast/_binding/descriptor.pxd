from libc.stdint cimport int32_t, uint8_t

from faceaa_fast._binding.base cimport faceaa_describer, faceaa_status


cdef extern from "faceaa.h" nogil:
    ctypedef struct faceaa_descriptor

    faceaa_status faceaa_descriptor_load(const void *, size_t, faceaa_descriptor **)
    void faceaa_descriptor_free(faceaa_descriptor *)
    faceaa_describer faceaa_descriptor_describer(const faceaa_descriptor *)


cdef extern from "base/engine.h" nogil:
    ctypedef struct faceaa_engine:
        int32_t width, height, channels, output_count

    faceaa_status faceaa_engine_open(faceaa_engine *, const void *, size_t)
    void faceaa_engine_close(faceaa_engine *)
    size_t faceaa_engine_scratch_bytes(const faceaa_engine *)
    void faceaa_engine_run(const faceaa_engine *, const uint8_t *, void *, float *)
