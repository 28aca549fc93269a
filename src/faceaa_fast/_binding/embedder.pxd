from libc.stdint cimport int32_t, int64_t

from faceaa_fast._binding.base cimport faceaa_describer, faceaa_status


cdef extern from "faceaa.h" nogil:
    ctypedef struct faceaa_embedder:
        pass

    ctypedef int (*faceaa_run_network)(void *, const float *, const int64_t *, float *,
                                       int32_t) noexcept nogil

    faceaa_status faceaa_embedder_open(faceaa_embedder **, const void *, size_t, const void *,
                                       size_t, faceaa_run_network, void *)
    void faceaa_embedder_judge_by(faceaa_embedder *, faceaa_describer)
    void faceaa_embedder_close(faceaa_embedder *)
    faceaa_describer faceaa_embedder_describer(faceaa_embedder *)
