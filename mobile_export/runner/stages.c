#include "stages.h"

#include <stdio.h>

const char *faceaa_advice_text(unsigned bit) {
    switch (bit) {
    case FACEAA_ADVICE_DARK: return "Your face was dark. Add a look in better light.";
    case FACEAA_ADVICE_SMALL: return "Your face was small in the picture. Add a look from nearer.";
    case FACEAA_ADVICE_SHORT: return "Your face was seen only briefly. Add another look.";
    case FACEAA_ADVICE_DISTANT: return "You were far from the camera. Hold the device nearer.";
    case FACEAA_ADVICE_DROPPED: return "Some views were unlike the rest, and were left out.";
    case FACEAA_ADVICE_COVERED:
        return "Your face was partly covered, or blurred. Add a look with nothing before it.";
    case FACEAA_ADVICE_OTHER_FACE:
        return "Another face was in view. The larger and more central one was enrolled.";
    case FACEAA_ADVICE_POSES:
        return "Not every pose was seen. Add a look if it locks when you turn.";
    }
    return "";
}

static const char *cause_of(const faceaa_decision *decision) {
    switch (decision->objection) {
    case FACEAA_OBJECTION_SCREEN:
    case FACEAA_OBJECTION_SPOOF_MODEL: return "The face looked like a print or a screen";
    case FACEAA_OBJECTION_NO_COLOR: return "The picture lost its colour";
    case FACEAA_OBJECTION_FRAME_RATE: return "The camera was too slow";
    case FACEAA_OBJECTION_NONE: break;
    }
    switch (decision->reason) {
    case FACEAA_REASON_STRANGER: return "The face was not an owner's";
    case FACEAA_REASON_SPOOF: return "There was no sign of life";
    case FACEAA_REASON_ABSENT: return "Nobody was in view";
    case FACEAA_REASON_CAMERA: return "The camera gave no new pictures";
    case FACEAA_REASON_UNVERIFIED:
    case FACEAA_REASON_NONE: break;
    }
    return "The face could not be recognised";
}

faceaa_stage faceaa_stage_of(faceaa_mode mode, const char *text) {
    faceaa_stage stage = {.mode = mode, .pose = FACEAA_POSE_DONE};
    snprintf(stage.text, sizeof stage.text, "%s", text ? text : "");
    return stage;
}

faceaa_stage faceaa_failed_stage(faceaa_status status, const char *subject, const char *cause) {
    if (!cause) cause = faceaa_status_text(status);
    faceaa_stage stage = faceaa_stage_of(FACEAA_MODE_LOCKED, cause);
    if (subject) snprintf(stage.text, sizeof stage.text, "%s: %s", subject, cause);
    stage.status = status;
    return stage;
}

faceaa_stage faceaa_unenrolled_stage(faceaa_status status) {
    const char *cause = status == FACEAA_ERROR_NO_FACE      ? "no face stayed in clear view"
                        : status == FACEAA_ERROR_TWO_PEOPLE ? "two people were seen"
                                                            : NULL;
    return faceaa_failed_stage(status, "Nobody was enrolled", cause);
}

faceaa_stage faceaa_enrolling_stage(faceaa_pose pose) {
    faceaa_stage stage = faceaa_stage_of(FACEAA_MODE_ENROLLING, faceaa_pose_text(pose));
    stage.pose = pose;
    return stage;
}

faceaa_stage faceaa_decided_stage(const faceaa_decision *decision, faceaa_warning warning,
                                  const faceaa_owners *owners, unsigned advice) {
    if (decision->state == FACEAA_STATE_LOCKED) {
        faceaa_stage stage = faceaa_stage_of(FACEAA_MODE_LOCKED, cause_of(decision));
        stage.reason = decision->reason;
        stage.objection = decision->objection;
        return stage;
    }
    faceaa_stage stage = faceaa_stage_of(FACEAA_MODE_WATCHING, faceaa_warning_text(warning));
    stage.warning = warning;
    stage.advice = advice;
    stage.guest = decision->person == FACEAA_GUEST;
    if (decision->person >= 0) stage.owner = owners->names[decision->person];
    return stage;
}
