/* The continuous decision. docs/decision.md gives the rule. */
#ifndef FACEAA_SESSION_H
#define FACEAA_SESSION_H

#include "lbp.h"
#include "life.h"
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
} faceaa_decision;

typedef struct {
    float absent_seconds;     /* the identity clock */
    float first_life_seconds; /* the life clock, from the start */
    float life_seconds;       /* the life clock, from a sign */
    float threshold;          /* taken off every log-likelihood ratio: higher is stricter */
    float min_window;
    int32_t liveness; /* run the life clock */
    int32_t learn;    /* learn new looks, for this session only; needs liveness */
} faceaa_session_settings;

faceaa_session_settings faceaa_session_defaults(void);

typedef struct faceaa_session faceaa_session;

/* Copies the template, and borrows the rest. `life` may be NULL only without liveness.
 * `spoof` is NULL, or a check that nothing else uses. */
faceaa_status faceaa_session_create(const faceaa_models *models, const faceaa_template *owner,
                                    const faceaa_session_settings *settings,
                                    const faceaa_life_model *life, faceaa_spoof *spoof,
                                    faceaa_session **session);
void faceaa_session_free(faceaa_session *session);

/* Both clocks start at the first update or tick. A failed update earns no trust, but its time
 * passes, and `decision` is filled all the same. */
faceaa_status faceaa_session_update(faceaa_session *session, const faceaa_frame *frame, double time,
                                    faceaa_decision *decision);
/* Time has passed with no frame. Call it from a timer, so that a hung camera locks. */
void faceaa_session_tick(faceaa_session *session, double time, faceaa_decision *decision);
/* The host has unlocked again. The clocks start anew at the next update or tick. */
void faceaa_session_reset(faceaa_session *session);

/* Whether the describer could run, in colour, on a frame at this time. */
int faceaa_session_wants_colour(const faceaa_session *session, double time);
/* The enrolled template with the looks learned so far. */
faceaa_status faceaa_session_learned_template(const faceaa_session *session,
                                              faceaa_template **owner);

#endif
