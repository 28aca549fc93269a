/* The lock rule: two clocks and a cumulative sum of evidence. It sees events, never pixels. */
#ifndef FACEAA_TRUST_H
#define FACEAA_TRUST_H

#include "base/base.h"

/* The log-likelihood ratio at which a face counts neither for nor against. A stranger is tried
 * many times a minute and needs to pass only once in ten seconds, so even odds would not do. */
#define TRUST_NEUTRAL_EVIDENCE 2.5f

/* Two views are linked when they match as well as a template and its owner have to. */
#define CHAIN_LINK_EVIDENCE TRUST_NEUTRAL_EVIDENCE

/* Added for a face that is chained to a verified one. It about undoes the margin that the bundled
 * features keep against look-alikes, whom the chain has already ruled out. */
#define TRUST_CHAINED_BENEFIT 6.0f

typedef enum {
    VIEW_EMPTY, /* a frame with no face */
    VIEW_FACE,
    VIEW_FROZEN /* a face, in a frame that repeats a recent one */
} faceaa_view;

typedef struct {
    faceaa_session_settings settings;
    int started, identified, life_seen, has_face;
    int weakly_linked; /* the face then keeps the session open for a while, but is not `owner` */
    double now, frame_time, fresh_time, face_time, evidence_time, verified_time;
    double identity_deadline, life_deadline;
    double frame_seconds,
        untimed_seconds;   /* the last true interval, and that of frames with no true time */
    double polled_seconds; /* likewise, of the last frame given again */
    float against, unaided_against; /* the sum of suspicion, with and without the chain's benefit */
    float evidence;
    faceaa_reason reason;
    double lock_time;
} faceaa_trust;

void faceaa_trust_start(faceaa_trust *trust, const faceaa_session_settings *settings);
/* Lets time pass, and locks if a clock has run out. */
void faceaa_trust_advance(faceaa_trust *trust, double time);
/* The same for a frame. Returns whether the frame is to be looked at: its time must be later than
 * the last frame's, and the session unlocked. The calls below refer to that frame. */
int faceaa_trust_admit(faceaa_trust *trust, double time);
/* The last frame has been given again, with its own time. That is harmless while new ones follow.
 */
void faceaa_trust_same_frame(faceaa_trust *trust);
void faceaa_trust_view(faceaa_trust *trust, faceaa_view view, int new_track);
/* `link` is the evidence that the face is one of the chain's. `quality`, from 0 to 1, weights the
 * evidence. A face that cannot vouch counts only against. Returns whether this look was for the
 * owner. */
int faceaa_trust_weigh(faceaa_trust *trust, float evidence, float link, float quality,
                       int can_vouch);
/* The face may be another: it is not the owner until it is verified again. */
static inline void faceaa_trust_doubt(faceaa_trust *trust) { trust->identified = 0; }
void faceaa_trust_sign_of_life(faceaa_trust *trust, double time);
void faceaa_trust_lock(faceaa_trust *trust, faceaa_reason reason);

/* Fills the time, state, reason, deadline, evidence and suspicion, and clears the rest. */
void faceaa_trust_decide(const faceaa_trust *trust, faceaa_decision *decision);

/* Runs the rule on recorded evidence, NaN for no face, until it locks or the record ends. */
void faceaa_trust_replay(const faceaa_session_settings *settings, const double *times,
                         const float *evidence, size_t count, faceaa_decision *decision);

#endif
