from libc.stdint cimport int32_t, uint32_t

from faceaa_fast._binding.base cimport *
from faceaa_fast._binding.haar cimport faceaa_cascade
from faceaa_fast._binding.life cimport faceaa_life_model
from faceaa_fast._binding.screen cimport faceaa_screen, faceaa_screen_reading
from faceaa_fast._binding.spoof cimport faceaa_spoof
from faceaa_fast._binding.tracker cimport faceaa_landmarker, faceaa_sighting


cdef extern from "faceaa.h" nogil:
    enum:
        FACEAA_MAX_CROPS
        FACEAA_MAX_OWNERS
        FACEAA_GUEST

    ctypedef struct faceaa_template
    ctypedef struct faceaa_enrolment
    ctypedef struct faceaa_session
    ctypedef enum faceaa_state:
        FACEAA_STATE_LOCKED
    ctypedef enum faceaa_reason:
        FACEAA_REASON_CAMERA
    ctypedef enum faceaa_objection:
        FACEAA_OBJECTION_NONE

    ctypedef struct faceaa_models:
        const faceaa_cascade *cascade
        const faceaa_landmarker *landmarker
        faceaa_describer describer
        const char *features

    ctypedef struct faceaa_template_summary:
        const char *features
        uint32_t fingerprint
        int32_t crop_count, dimension
        const float *vectors

    ctypedef struct faceaa_place:
        int32_t source
        double time

    ctypedef struct faceaa_enrolment_report:
        unsigned advice
        faceaa_place one, other

    ctypedef struct faceaa_decision:
        double time, deadline, next_frame_time
        faceaa_state state
        faceaa_reason reason, pending
        faceaa_objection objection
        float evidence, suspicion
        unsigned checked, signs
        int32_t has_face, other_count, person
        faceaa_face face

    ctypedef struct faceaa_session_settings:
        float absent_seconds

    faceaa_status faceaa_template_load(const void *, size_t, faceaa_template **)
    faceaa_status faceaa_template_save(const faceaa_template *, void *, size_t, size_t *)
    void faceaa_template_free(faceaa_template *)
    faceaa_status faceaa_template_derive(const faceaa_template *, const faceaa_models *,
                                         faceaa_template **)
    faceaa_template_summary faceaa_template_summarise(const faceaa_template *)

    faceaa_status faceaa_enrolment_create(const faceaa_models *, float, const faceaa_template *,
                                          faceaa_enrolment **)
    void faceaa_enrolment_insist(faceaa_enrolment *)
    void faceaa_enrolment_free(faceaa_enrolment *)
    int faceaa_enrolment_wants(const faceaa_enrolment *, faceaa_place)
    faceaa_status faceaa_enrolment_add(faceaa_enrolment *, const faceaa_frame *, faceaa_place, int,
                                       faceaa_sighting *)
    faceaa_status faceaa_enrolment_finish(faceaa_enrolment *, faceaa_template **,
                                          faceaa_enrolment_report *)

    faceaa_status faceaa_session_create(const faceaa_models *, const faceaa_template *,
                                        const faceaa_session_settings *, const faceaa_life_model *,
                                        faceaa_spoof *, faceaa_session **)
    faceaa_status faceaa_session_add_owner(faceaa_session *, const faceaa_template *)
    void faceaa_session_add_screen(faceaa_session *, const faceaa_screen *)
    void faceaa_session_free(faceaa_session *)
    faceaa_status faceaa_session_update(faceaa_session *, const faceaa_frame *, double,
                                        faceaa_decision *)
    void faceaa_session_tick(faceaa_session *, double, faceaa_decision *)
    void faceaa_session_reset(faceaa_session *)
    void faceaa_session_reset_vouched(faceaa_session *)
    faceaa_status faceaa_session_learned_template_of(const faceaa_session *, int32_t,
                                                     faceaa_template **)
