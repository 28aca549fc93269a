from faceaa_fast._binding.session cimport *


cdef extern from "faceaa.h" nogil:
    const double FACEAA_GUIDE_PATIENCE_SECONDS
    const double FACEAA_WARNING_SECONDS

    ctypedef struct faceaa_guide
    ctypedef enum faceaa_pose:
        FACEAA_POSE_DONE
    ctypedef enum faceaa_warning:
        FACEAA_WARNING_NONE

    ctypedef struct faceaa_guidance:
        faceaa_pose pose
        unsigned seen

    const char *faceaa_pose_text(faceaa_pose)
    faceaa_status faceaa_guide_create(double, faceaa_guide **)
    void faceaa_guide_free(faceaa_guide *)
    faceaa_guidance faceaa_guide_update(faceaa_guide *, const faceaa_face *, double)

    faceaa_warning faceaa_warning_for(const faceaa_decision *, const faceaa_session_settings *)
    const char *faceaa_warning_text(faceaa_warning)
