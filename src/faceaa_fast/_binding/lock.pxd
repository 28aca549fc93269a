from libc.stdint cimport int32_t, uint32_t

from faceaa_fast._binding.base cimport *
from faceaa_fast._binding.life cimport faceaa_life_model
from faceaa_fast._binding.session cimport *
from faceaa_fast._binding.spoof cimport faceaa_spoof


cdef extern from "lock/settings.h" nogil:
    enum:
        NUMBER_SETTING_COUNT
        SWITCH_SETTING_COUNT
        SETTING_COUNT

    ctypedef struct faceaa_setting:
        const char *name
        double usual
        const char *meaning

    const faceaa_setting faceaa_settings[]
    faceaa_session_settings faceaa_settings_from(const float *, const int32_t *)
    int faceaa_settings_are_sound(const faceaa_session_settings *)


cdef extern from "describe/verifier.h" nogil:
    ctypedef struct faceaa_verifier:
        pass

    void faceaa_verifier_init(faceaa_verifier *, const faceaa_describer *, const float *, int)
    float faceaa_verifier_crowding(const faceaa_verifier *, const float *)
    void faceaa_verifier_enrol(faceaa_verifier *, const float *, int)
    float faceaa_verifier_evidence_given(const faceaa_verifier *, const float *, float)


cdef extern from "lock/session.h" nogil:
    const float DOUBTFUL_EVIDENCE
    const float SCREEN_EVEN_SCORE

    enum:
        VIEW_NOTHING
        VIEW_EMPTY
        VIEW_FACE

    ctypedef struct faceaa_observation:
        double time
        int32_t view
        float likeness, quality, distant_size
        uint32_t signs
        int32_t spoof, lacks_frames
        faceaa_screen_reading screen

    ctypedef struct faceaa_feed:
        pass

    ctypedef struct faceaa_delivery:
        double stamp, arrival
        int is_repeated

    ctypedef struct faceaa_gallery:
        float enrolled_size

    ctypedef struct faceaa_rule:
        double now

    ctypedef struct faceaa_judge:
        faceaa_gallery gallery
        faceaa_rule rule

    ctypedef struct faceaa_color_maker:
        faceaa_status (*make)(void *, faceaa_image *) noexcept nogil
        void *context

    ctypedef struct faceaa_picture_at_hand:
        faceaa_frame frame
        faceaa_color_maker color_maker

    ctypedef struct faceaa_observer:
        pass

    faceaa_feed faceaa_feed_start()
    faceaa_observation faceaa_feed_judge(faceaa_feed *, faceaa_delivery, double, double)

    float faceaa_median_face_size(const faceaa_template *)
    faceaa_status faceaa_gallery_add_owner(faceaa_gallery *, const faceaa_describer *,
                                           const float *, int, float)

    void faceaa_judge_reset(faceaa_judge *, const faceaa_session_settings *, int)
    int faceaa_judge_observe(faceaa_judge *, const faceaa_observation *, const float *,
                             faceaa_decision *)

    faceaa_status faceaa_observer_open(faceaa_observer *, const faceaa_models *,
                                       const faceaa_session_settings *, const faceaa_life_model *,
                                       faceaa_spoof *)
    void faceaa_observer_close(faceaa_observer *)
    void faceaa_observer_reset(faceaa_observer *)
    faceaa_observation faceaa_observer_receive(faceaa_observer *, const faceaa_image *, double,
                                               double)
    faceaa_status faceaa_picture_prepare(faceaa_picture_at_hand *)
    faceaa_status faceaa_observer_inspect(faceaa_observer *, faceaa_picture_at_hand *,
                                          const faceaa_rule *, faceaa_observation *, const float **)

    faceaa_status faceaa_session_observe(faceaa_session *, faceaa_picture_at_hand *, double,
                                         faceaa_decision *, faceaa_observation *, const float **)
