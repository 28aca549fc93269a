#include "lock/trust.h"

#include <math.h>
#include <string.h>

/* Evidence is capped, and weighted by the seconds since the last, so the sum is in nat-seconds. */
#define EVIDENCE_CAP 2.0f
#define LOCKING_SUM 4.0f   /* two seconds of a plain stranger */
#define NEW_TRACK_SUM 0.3f /* a new face starts under this much suspicion */
#define DOUBTING_SUM 0.35f /* one plainly bad look ends the state `owner` */
#define FIRST_WEIGHT_SECONDS 0.2f
#define LONGEST_WEIGHT_SECONDS 0.6 /* so that a gap earns neither trust nor blame */
#define STALE_SECONDS 1.5 /* after this a frame, or a face in one, says nothing of the present */
#define SHORTEST_STEP_SECONDS 1e-5 /* a reader may nudge a stuck timestamp on by a microsecond */
#define USUAL_FRAME_SECONDS (1 / 30.0)
/* A slow fade is a chain too, so its benefit ends this long after the template alone last verified
 * the face. One lucky look does not start it again: the unaided sum has to be worked off first. */
#define CHAINED_SECONDS 20.0
#define STRONG_LINK_EVIDENCE (CHAIN_LINK_EVIDENCE + 3) /* as much as a learned look has to show */
#define MOST_UNAIDED_SUM 1.5f

faceaa_session_settings faceaa_session_defaults(void) {
    return (faceaa_session_settings){.absent_seconds = 10,
                                     .first_life_seconds = 20,
                                     .life_seconds = 30,
                                     .min_window = FACEAA_DEFAULT_MIN_WINDOW,
                                     .liveness = 1,
                                     .learn = 1};
}

const char *faceaa_state_name(faceaa_state state) {
    static const char *const names[] = {"unsure", "owner", "absent", "locked"};
    return (unsigned)state <= FACEAA_STATE_LOCKED ? names[state] : "";
}

const char *faceaa_reason_name(faceaa_reason reason) {
    static const char *const names[] = {"", "stranger", "spoof", "absent", "unverified", "camera"};
    return (unsigned)reason <= FACEAA_REASON_CAMERA ? names[reason] : "";
}

void faceaa_trust_start(faceaa_trust *trust, const faceaa_session_settings *settings) {
    *trust = (faceaa_trust){.settings = *settings,
                            .evidence = NAN,
                            .frame_time = -INFINITY,
                            .fresh_time = -INFINITY,
                            .face_time = -INFINITY,
                            .evidence_time = -INFINITY,
                            .verified_time = -INFINITY,
                            .frame_seconds = USUAL_FRAME_SECONDS,
                            .identity_deadline = settings->absent_seconds,
                            .life_deadline = INFINITY};
}

static double deadline(const faceaa_trust *trust) {
    return trust->reason ? trust->lock_time : fmin(trust->identity_deadline, trust->life_deadline);
}

void faceaa_trust_lock(faceaa_trust *trust, faceaa_reason reason) {
    if (trust->reason) return;
    trust->lock_time = fmin(trust->now, deadline(trust));
    trust->reason = reason;
}

void faceaa_trust_advance(faceaa_trust *trust, double time) {
    if (time == INFINITY) faceaa_trust_lock(trust, FACEAA_REASON_CAMERA);
    if (!isfinite(time)) return;
    if (!trust->started) {
        trust->started = 1;
        trust->now = time;
        trust->identity_deadline = time + trust->settings.absent_seconds;
        if (trust->settings.liveness)
            trust->life_deadline = time + trust->settings.first_life_seconds;
    }
    trust->now = fmax(trust->now, time);
    const double due = deadline(trust),
                 recently = due - fmin(STALE_SECONDS, trust->settings.absent_seconds / 2);
    if (trust->now < due) return;
    faceaa_trust_lock(trust, trust->life_deadline < trust->identity_deadline ? FACEAA_REASON_SPOOF
                             : trust->fresh_time < recently                  ? FACEAA_REASON_CAMERA
                             : trust->face_time < recently ? FACEAA_REASON_ABSENT
                                                           : FACEAA_REASON_UNVERIFIED);
}

/* Time may never pass on this stream, so frames are counted instead. */
static void count_frame(faceaa_trust *trust, double *seconds, double harmless_seconds) {
    *seconds += trust->frame_seconds;
    if (*seconds > harmless_seconds) faceaa_trust_doubt(trust);
    if (*seconds >= trust->settings.absent_seconds) faceaa_trust_lock(trust, FACEAA_REASON_CAMERA);
}

void faceaa_trust_same_frame(faceaa_trust *trust) {
    count_frame(trust, &trust->polled_seconds, STALE_SECONDS);
}

int faceaa_trust_admit(faceaa_trust *trust, double time) {
    const int too_late = trust->started && time + trust->settings.absent_seconds <= trust->now;
    if (!isfinite(time) || time - trust->frame_time < SHORTEST_STEP_SECONDS || too_late) {
        count_frame(trust, &trust->untimed_seconds,
                    time >= trust->frame_time ? 1.5 * trust->frame_seconds : 0);
        return 0;
    }
    trust->polled_seconds = 0;
    faceaa_trust_advance(trust, time);
    if (isfinite(trust->frame_time))
        trust->frame_seconds = fmin(fmax(time - trust->frame_time, USUAL_FRAME_SECONDS), 1);
    trust->frame_time = time;
    return !trust->reason;
}

void faceaa_trust_view(faceaa_trust *trust, faceaa_view view, int new_track) {
    if (view != VIEW_FROZEN) trust->fresh_time = trust->frame_time;
    trust->has_face = view != VIEW_EMPTY;
    if (trust->has_face) trust->face_time = trust->frame_time;
    if (!trust->has_face || new_track) {
        trust->identified = 0;
        trust->evidence = NAN;
    }
    if (new_track) trust->against = fmaxf(trust->against, NEW_TRACK_SUM);
}

static float summed(float against, float margin, float weight, int can_vouch) {
    return fmaxf(
        against - weight * clamp_float(margin, -EVIDENCE_CAP, can_vouch ? EVIDENCE_CAP : 0), 0);
}

int faceaa_trust_weigh(faceaa_trust *trust, float evidence, float link, float quality,
                       int can_vouch) {
    const double time = trust->frame_time, elapsed = time - trust->evidence_time;
    const int newcomer = isnan(trust->evidence) && elapsed > LONGEST_WEIGHT_SECONDS;
    const float weight =
        quality * (newcomer ? FIRST_WEIGHT_SECONDS : (float)fmin(elapsed, LONGEST_WEIGHT_SECONDS));
    const float unaided = evidence - trust->settings.threshold - TRUST_NEUTRAL_EVIDENCE;
    const int chained = link >= CHAIN_LINK_EVIDENCE;
    const float margin = chained && time - trust->verified_time <= CHAINED_SECONDS
                             ? unaided + TRUST_CHAINED_BENEFIT
                             : unaided;
    trust->evidence = evidence;
    trust->evidence_time = time;
    trust->against = summed(trust->against, margin, weight, can_vouch);
    trust->unaided_against =
        fminf(summed(trust->unaided_against, unaided, weight, can_vouch), MOST_UNAIDED_SUM);
    if (trust->against >= LOCKING_SUM) faceaa_trust_lock(trust, FACEAA_REASON_STRANGER);
    if (trust->against >= DOUBTING_SUM) trust->identified = 0;
    if (!(can_vouch && margin > 0)) return 0;
    /* A look-alike can link weakly across a cut, and from then on links to their own views. */
    trust->weakly_linked = unaided <= 0 && (trust->weakly_linked || link < STRONG_LINK_EVIDENCE);
    if (trust->against == 0) {
        trust->identified = 1;
        trust->untimed_seconds = 0;
        trust->identity_deadline = time + trust->settings.absent_seconds;
        if (unaided > 0 && trust->unaided_against == 0) trust->verified_time = time;
    }
    return 1;
}

void faceaa_trust_sign_of_life(faceaa_trust *trust, double time) {
    trust->life_seen = 1;
    trust->life_deadline = time + trust->settings.life_seconds;
}

static faceaa_state state_of(const faceaa_trust *trust) {
    if (trust->reason) return FACEAA_STATE_LOCKED;
    if (trust->now - trust->fresh_time > STALE_SECONDS) return FACEAA_STATE_UNSURE;
    if (!trust->has_face) return FACEAA_STATE_ABSENT;
    const int known = trust->identified && !trust->weakly_linked &&
                      trust->now - trust->verified_time <= 2 * STALE_SECONDS;
    return known && (trust->life_seen || !trust->settings.liveness) ? FACEAA_STATE_OWNER
                                                                    : FACEAA_STATE_UNSURE;
}

void faceaa_trust_decide(const faceaa_trust *trust, faceaa_decision *decision) {
    memset(decision, 0, sizeof *decision);
    decision->time = decision->next_frame_time = trust->now;
    decision->state = state_of(trust);
    decision->reason = trust->reason;
    decision->deadline = deadline(trust);
    decision->evidence = trust->evidence;
    decision->suspicion = fminf(trust->against / LOCKING_SUM, 1);
}

void faceaa_trust_replay(const faceaa_session_settings *settings, const double *times,
                         const float *evidence, size_t count, faceaa_decision *decision) {
    faceaa_trust trust;
    faceaa_trust_start(&trust, settings);
    for (size_t index = 0; index < count && !trust.reason; index++) {
        if (!faceaa_trust_admit(&trust, times[index])) continue;
        const int has_face = !isnan(evidence[index]);
        faceaa_trust_view(&trust, has_face ? VIEW_FACE : VIEW_EMPTY, has_face && !trust.has_face);
        if (has_face) faceaa_trust_weigh(&trust, evidence[index], -INFINITY, 1, 1);
    }
    faceaa_trust_decide(&trust, decision);
}
