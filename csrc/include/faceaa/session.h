/* The continuous decision. docs/decision.md gives the rule. */
#ifndef FACEAA_SESSION_H
#define FACEAA_SESSION_H

#include "lbp.h"
#include "life.h"
#include "settings.h"
#include "template.h"

typedef enum {
    FACEAA_STATE_UNSURE,
    FACEAA_STATE_OWNER,
    FACEAA_STATE_ABSENT,
    FACEAA_STATE_LOCKED
} faceaa_state;

typedef enum {
    FACEAA_REASON_NONE,
    FACEAA_REASON_STRANGER,   /* evidence against the owner */
    FACEAA_REASON_SPOOF,      /* no sign of life in time, or the spoof model's verdict */
    FACEAA_REASON_ABSENT,     /* no evidence for the owner in time, and no face */
    FACEAA_REASON_UNVERIFIED, /* the same, with a doubtful face */
    FACEAA_REASON_CAMERA      /* the same, with no new frames */
} faceaa_reason;

const char *faceaa_state_name(faceaa_state state);
const char *faceaa_reason_name(faceaa_reason reason); /* "" for none */

enum { FACEAA_CHECKED_IDENTITY = 1, FACEAA_CHECKED_LIFE = 2, FACEAA_CHECKED_SPOOF = 4 };

#define FACEAA_MAX_OWNERS 8
enum { FACEAA_NOBODY = -1, FACEAA_GUEST = -2 };

typedef struct {
    double time;
    faceaa_state state;
    faceaa_reason reason;
    double deadline;        /* when it locks if nothing more is seen; once locked, when it did */
    double next_frame_time; /* frames before this may be skipped */
    float evidence;         /* this face's last log-likelihood ratio, or NaN */
    float suspicion;        /* from 0 to 1, where it locks */
    unsigned checked;       /* the checks that this session runs */
    unsigned signs;         /* the signs of life accepted on this frame */
    int32_t has_face, other_count;
    faceaa_face face;
    faceaa_reason pending; /* why it locks at the deadline, if the view stays as it is */
    int32_t person; /* in the state `owner`, an owner's place or FACEAA_GUEST; else FACEAA_NOBODY */
} faceaa_decision;

typedef struct faceaa_session faceaa_session;

/* Copies the template, and borrows the rest. `life` may be NULL only without liveness.
 * `spoof` is NULL, or a check that nothing else uses. */
faceaa_status faceaa_session_create(const faceaa_models *models, const faceaa_template *owner,
                                    const faceaa_session_settings *settings,
                                    const faceaa_life_model *life, faceaa_spoof *spoof,
                                    faceaa_session **session);
/* Copies the template of one more person who shares the device. The first owner's place is 0. */
faceaa_status faceaa_session_add_owner(faceaa_session *session, const faceaa_template *owner);
void faceaa_session_free(faceaa_session *session);

/* Both clocks start at the first update or tick. A failed update earns no trust, but its time
 * passes, and `decision` is filled all the same. */
faceaa_status faceaa_session_update(faceaa_session *session, const faceaa_frame *frame, double time,
                                    faceaa_decision *decision);
/* Time has passed with no frame. Call it from a timer, so that a hung camera locks. */
void faceaa_session_tick(faceaa_session *session, double time, faceaa_decision *decision);
/* The host has unlocked again. The clocks start anew at the next update or tick. */
void faceaa_session_reset(faceaa_session *session);
/* The same, after the system has authenticated whoever is there. The first clear face of the next
 * five seconds is trusted as a guest until the next reset, so tick at once. */
void faceaa_session_reset_vouched(faceaa_session *session);

/* Whether the describer could run, in colour, on a frame at this time. */
int faceaa_session_wants_color(const faceaa_session *session, double time);
/* The first owner's template, with the looks learned so far. */
faceaa_status faceaa_session_learned_template(const faceaa_session *session,
                                              faceaa_template **owner);
/* The same for the owner at this place. */
faceaa_status faceaa_session_learned_template_of(const faceaa_session *session, int32_t person,
                                                 faceaa_template **owner);

#endif
