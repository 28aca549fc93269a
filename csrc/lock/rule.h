/* The rule: sums of suspicion and two expiry times. It sees observations, never pixels. */
#ifndef FACEAA_RULE_H
#define FACEAA_RULE_H

#include "lock/gallery.h"

/* What is known of the face in view. */
typedef enum {
    FACE_NONE,
    FACE_UNVERIFIED,
    FACE_VERIFIED, /* by its last check, with no suspicion left over */
    FACE_PLAIN     /* verified, and by ample evidence */
} faceaa_standing;

typedef struct {
    faceaa_session_settings settings;
    double now;        /* the latest time so far */
    double fresh_time; /* when the camera last showed something */
    double check_time; /* when a face was last graded */
    double identity_deadline, life_deadline;
    int life_seen;
    float suspicion;
    float
        screen_seconds; /* of evidence for a print or a screen; below 0 it is the track's credit */
    float most_color_levels;    /* that the screen check has seen */
    faceaa_objection objection; /* at the last check of the face in view */
    faceaa_standing face;
    float evidence;         /* of this track's last check, or NaN */
    unsigned waiting_signs; /* signs of life that wait for the next check */
    faceaa_reason reason;
} faceaa_rule;

/* Both clocks run from `time`. */
faceaa_rule faceaa_rule_start(const faceaa_session_settings *settings, double time);
/* Lets time pass, and locks if a clock has run out. */
void faceaa_rule_advance(faceaa_rule *rule, double time);
/* Takes an observation, once its time has passed. `grade` is NULL if the face was not checked.
 * Returns the signs of life that it accepted. */
unsigned faceaa_rule_observe(faceaa_rule *rule, const faceaa_observation *seen,
                             const faceaa_grade *grade);
/* Fills the time, state, reasons, objection, deadline, evidence, suspicion and checks. */
void faceaa_rule_decide(const faceaa_rule *rule, faceaa_decision *decision);

#endif
