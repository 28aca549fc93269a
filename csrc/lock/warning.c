#include <math.h>

#include "base/base.h"

/* Half way to a lock. An owner who turns away leaves less behind. */
#define STRANGER_SUSPICION 0.5f

faceaa_warning faceaa_warning_for(const faceaa_decision *decision,
                                  const faceaa_session_settings *settings) {
    const double shortest_clock = fminf(
        settings->absent_seconds, fminf(settings->first_life_seconds, settings->life_seconds));
    const double lead_seconds = fmin(FACEAA_WARNING_SECONDS, shortest_clock / 2);
    if (decision->reason || decision->deadline - decision->time > lead_seconds)
        return FACEAA_WARNING_NONE;
    const int is_against = decision->suspicion > 0 && decision->evidence < 0;
    if (is_against || decision->suspicion >= STRANGER_SUSPICION) return FACEAA_WARNING_NONE;
    switch (decision->objection) { /* blinking would not help against these */
    case FACEAA_OBJECTION_SCREEN: return FACEAA_WARNING_GOOD_LIGHT;
    case FACEAA_OBJECTION_NO_COLOR: return FACEAA_WARNING_COLOR;
    case FACEAA_OBJECTION_SPOOF_MODEL: return FACEAA_WARNING_NEARER;
    case FACEAA_OBJECTION_FRAME_RATE: return FACEAA_WARNING_FRAME_RATE;
    case FACEAA_OBJECTION_NONE: break;
    }
    return decision->pending == FACEAA_REASON_SPOOF    ? FACEAA_WARNING_BLINK
           : decision->pending == FACEAA_REASON_CAMERA ? FACEAA_WARNING_CAMERA
                                                       : FACEAA_WARNING_LOOK;
}

const char *faceaa_warning_text(faceaa_warning warning) {
    static const char *const texts[] = {
        [FACEAA_WARNING_NONE] = "",
        [FACEAA_WARNING_LOOK] = "Look at the camera",
        [FACEAA_WARNING_BLINK] = "Blink or turn your head",
        [FACEAA_WARNING_CAMERA] = "Free or reconnect the camera",
        [FACEAA_WARNING_GOOD_LIGHT] = "Face the camera in good light",
        [FACEAA_WARNING_COLOR] = "Turn on a light",
        [FACEAA_WARNING_NEARER] = "Face the camera from nearer",
        [FACEAA_WARNING_FRAME_RATE] = "Turn on a light, to speed up the camera",
    };
    return (size_t)warning < sizeof texts / sizeof *texts ? texts[warning] : "";
}
