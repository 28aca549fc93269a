from libc.stdint cimport int16_t, int32_t

from faceaa_fast._binding.base cimport *
from faceaa_fast._binding.haar cimport faceaa_cascade
from faceaa_fast._binding.pack cimport faceaa_pack


cdef extern from "faceaa.h" nogil:
    ctypedef struct faceaa_landmarker
    ctypedef struct faceaa_tracker

    ctypedef struct faceaa_sighting:
        int32_t found, wide, dark, other_count
        faceaa_face face
        float size, visible, turn, brightness, likeness
        faceaa_box *others

    faceaa_status faceaa_landmarker_load(const void *, size_t, faceaa_landmarker **)
    void faceaa_landmarker_free(faceaa_landmarker *)
    size_t faceaa_landmarker_scratch_bytes(const faceaa_landmarker *)
    faceaa_status faceaa_face_in_box(const faceaa_landmarker *, const faceaa_image *, faceaa_box,
                                     void *, faceaa_face *)
    faceaa_status faceaa_tracker_create(const faceaa_cascade *, const faceaa_landmarker *, float,
                                        faceaa_tracker **)
    void faceaa_tracker_free(faceaa_tracker *)
    void faceaa_tracker_reset(faceaa_tracker *)
    faceaa_status faceaa_tracker_update(faceaa_tracker *, const faceaa_image *, double,
                                        faceaa_sighting *)
    faceaa_status faceaa_tracker_find(faceaa_tracker *, const faceaa_image *, faceaa_sighting *)


cdef extern from "base/network.h" nogil:
    ctypedef struct faceaa_network:
        int32_t width, height, channels, output_count

    faceaa_status faceaa_network_load(faceaa_network *, const faceaa_pack *)
    size_t faceaa_network_scratch_bytes(const faceaa_network *)
    const float *faceaa_network_run(const faceaa_network *, const int16_t *, void *)
