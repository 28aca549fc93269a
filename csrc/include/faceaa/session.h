/* The continuous decision. docs/decision.md gives the rule. */
#ifndef FACEAA_SESSION_H
#define FACEAA_SESSION_H

#include "lbp.h"
#include "life.h"
#include "screen.h"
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
    FACEAA_REASON_SPOOF,      /* no sign of life in time, or a spoof check's objection */
    FACEAA_REASON_ABSENT,     /* no evidence for the owner in time, and no face */
    FACEAA_REASON_UNVERIFIED, /* the same, with a doubtful face */
    FACEAA_REASON_CAMERA      /* the same, with no new frames, or too few for the spoof model */
} faceaa_reason;

/* What a spoof check holds against the face in view. While there is one, it is not verified. */
typedef enum {
    FACEAA_OBJECTION_NONE,
    FACEAA_OBJECTION_SCREEN,      /* the screen check takes it for a print or a screen */
    FACEAA_OBJECTION_NO_COLOR,    /* the screen check had colour, and has lost it */
    FACEAA_OBJECTION_SPOOF_MODEL, /* the spoof model has not found it live */
    FACEAA_OBJECTION_FRAME_RATE   /* the spoof model gets too few frames a second to judge it */
} faceaa_objection;

const char *faceaa_state_name(faceaa_state state);
const char *faceaa_reason_name(faceaa_reason reason);          /* "" for none */
const char *faceaa_objection_name(faceaa_objection objection); /* "" for none */

enum {
    FACEAA_CHECKED_IDENTITY = 1,
    FACEAA_CHECKED_LIFE = 2,
    FACEAA_CHECKED_SPOOF = 4,
    FACEAA_CHECKED_SCREEN = 8 /* once it has had the colour to judge a face, since the last reset */
};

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
    faceaa_objection objection; /* once locked, as it was then */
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
/* Adds the screen check, unless the settings turn it or liveness off. Call it before the first
 * update. The network's context is borrowed. */
void faceaa_session_add_screen(faceaa_session *session, const faceaa_screen *screen);
void faceaa_session_free(faceaa_session *session);

/* Both clocks start at the first update or tick. A failed update earns no trust, but its time
 * passes, and `decision` is filled all the same. */
faceaa_status faceaa_session_update(faceaa_session *session, const faceaa_frame *frame, double time,
                                    faceaa_decision *decision);

/* Makes the BGR picture of the frame at hand, which must last until the update returns. */
typedef struct {
    faceaa_status (*make)(void *context, faceaa_image *color);
    void *context;
} faceaa_color_maker;
/* The same, for a host that has luma and would have to convert for colour. It is asked only if the
 * screen check or a colour describer is about to look: twice a second, with the owner in view. */
faceaa_status faceaa_session_update_lazily(faceaa_session *session, const faceaa_image *gray,
                                           faceaa_color_maker color, double time,
                                           faceaa_decision *decision);

/* Time has passed with no frame. Call it from a timer, so that a hung camera locks. */
void faceaa_session_tick(faceaa_session *session, double time, faceaa_decision *decision);
/* The host has unlocked again. The clocks start anew at the next update or tick. */
void faceaa_session_reset(faceaa_session *session);
/* The same, after the system has authenticated whoever is there. The first clear face of the next
 * five seconds is trusted as a guest until the next reset, so tick at once. */
void faceaa_session_reset_vouched(faceaa_session *session);

/* The first owner's template, with the looks learned so far. */
faceaa_status faceaa_session_learned_template(const faceaa_session *session,
                                              faceaa_template **owner);
/* The same for the owner at this place. */
faceaa_status faceaa_session_learned_template_of(const faceaa_session *session, int32_t person,
                                                 faceaa_template **owner);

#endif
