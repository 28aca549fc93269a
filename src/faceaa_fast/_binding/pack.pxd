from libc.stdint cimport uint32_t

from faceaa_fast._binding.base cimport faceaa_status


cdef extern from "base/pack.h" nogil:
    enum:
        FACEAA_PACK_MAX_BYTES
        FACEAA_PACK_MAX_ARRAYS
        FACEAA_PACK_NAME_BYTES

    ctypedef enum faceaa_type:
        pass

    ctypedef struct faceaa_array:
        const char *name
        faceaa_type type
        size_t count
        const void *values

    ctypedef struct faceaa_pack:
        uint32_t array_count

    faceaa_status faceaa_pack_open(faceaa_pack *, const void *, size_t, const char *, uint32_t)
    void faceaa_pack_close(faceaa_pack *)
    faceaa_array faceaa_pack_array(const faceaa_pack *, uint32_t)
    size_t faceaa_pack_write(const char *, uint32_t, const faceaa_array *, uint32_t, void *, size_t)
