from faceaa_fast._binding.guidance cimport *

GUIDE_PATIENCE_SECONDS = FACEAA_GUIDE_PATIENCE_SECONDS
WARNING_SECONDS = FACEAA_WARNING_SECONDS
POSE_TEXTS = [faceaa_pose_text(<faceaa_pose><int>pose).decode() for pose in range(FACEAA_POSE_DONE)]


cdef class Guide:
    cdef faceaa_guide *guide

    def __cinit__(self, double patience_seconds):
        check(faceaa_guide_create(patience_seconds, &self.guide))

    def __dealloc__(self):
        faceaa_guide_free(self.guide)

    def update(self, Face face, double time):
        """The place in POSE_TEXTS to ask for, which is past the last once done, and a bit for each
        pose that was seen."""
        cdef faceaa_guidance guidance = faceaa_guide_update(
            self.guide, NULL if face is None else &face.face, time
        )
        return <int>guidance.pose, guidance.seen


cdef class Warnings:
    cdef faceaa_session_settings settings

    def __cinit__(self, dict settings not None):
        self.settings = settings_of({name: usual for name, usual, _ in SETTINGS} | settings)

    def text(self, decision, int pending, int objection):
        """Of a Decision that is not locked, and the core's codes of two of its fields."""
        cdef faceaa_decision made
        memset(&made, 0, sizeof(made))
        made.time, made.deadline = decision.time, decision.deadline
        made.evidence, made.suspicion = decision.evidence or 0, decision.suspicion
        made.pending, made.objection = <faceaa_reason>pending, <faceaa_objection>objection
        cdef faceaa_warning warning = faceaa_warning_for(&made, &self.settings)
        return None if warning == FACEAA_WARNING_NONE else faceaa_warning_text(warning).decode()
