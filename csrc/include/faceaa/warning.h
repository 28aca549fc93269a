/* The warning before a clock runs out: what the owner can do to put the lock off. */
#ifndef FACEAA_WARNING_H
#define FACEAA_WARNING_H

#include "session.h"

/* How long before the lock it begins: time to read a line, look up and be verified. It is never
 * more than half of the shortest clock. */
#define FACEAA_WARNING_SECONDS 4.0

typedef enum {
    FACEAA_WARNING_NONE,
    FACEAA_WARNING_LOOK,       /* no face, or a doubtful one */
    FACEAA_WARNING_BLINK,      /* no sign of life */
    FACEAA_WARNING_CAMERA,     /* no new frames */
    FACEAA_WARNING_GOOD_LIGHT, /* this and the next three answer the objections, in their order */
    FACEAA_WARNING_COLOR,
    FACEAA_WARNING_NEARER,
    FACEAA_WARNING_FRAME_RATE
} faceaa_warning;

/* A face that looks like a stranger's gets none. `settings` are those of the decision's session. */
faceaa_warning faceaa_warning_for(const faceaa_decision *decision,
                                  const faceaa_session_settings *settings);
/* The request in English, such as "Look at the camera"; "" for none. */
const char *faceaa_warning_text(faceaa_warning warning);

#endif
