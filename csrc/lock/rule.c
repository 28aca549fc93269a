/* docs/decision.md lists the invariants, and tests/lock/test_invariants.py holds this to them. */
#include "lock/rule.h"

#include <math.h>

#include "lock/quality.h"
#include "lock/settings.h"

const char *faceaa_state_name(faceaa_state state) {
    static const char *const names[] = {"unsure", "owner", "absent", "locked"};
    return (unsigned)state <= FACEAA_STATE_LOCKED ? names[state] : "";
}

const char *faceaa_reason_name(faceaa_reason reason) {
    static const char *const names[] = {"", "stranger", "spoof", "absent", "unverified", "camera"};
    return (unsigned)reason <= FACEAA_REASON_CAMERA ? names[reason] : "";
}

const char *faceaa_objection_name(faceaa_objection objection) {
    static const char *const names[] = {"", "screen", "no_color", "spoof_model", "frame_rate"};
    return (unsigned)objection <= FACEAA_OBJECTION_FRAME_RATE ? names[objection] : "";
}

faceaa_rule faceaa_rule_start(const faceaa_session_settings *settings, double time) {
    return (faceaa_rule){
        .settings = *settings,
        .now = time,
        .fresh_time = -INFINITY,
        .check_time = time,
        .identity_deadline = time + settings->absent_seconds,
        .life_deadline = settings->liveness ? time + settings->first_life_seconds : INFINITY,
        .evidence = NAN,
    };
}

static double deadline_of(const faceaa_rule *rule) {
    return fmin(rule->identity_deadline, rule->life_deadline);
}

static int camera_is_silent(const faceaa_rule *rule) {
    const double unseen_seconds = fmin(rule->now, rule->identity_deadline) - rule->fresh_time;
    return unseen_seconds > fmin(STALE_SECONDS, rule->settings.absent_seconds / 2);
}

/* Why the earlier clock runs out, if the view stays as it is. */
static faceaa_reason pending_reason(const faceaa_rule *rule) {
    if (rule->reason) return rule->reason;
    if (rule->life_deadline < rule->identity_deadline) return FACEAA_REASON_SPOOF;
    if (camera_is_silent(rule) || rule->objection == FACEAA_OBJECTION_FRAME_RATE)
        return FACEAA_REASON_CAMERA;
    if (rule->objection && rule->objection != FACEAA_OBJECTION_NO_COLOR) return FACEAA_REASON_SPOOF;
    return rule->face == FACE_NONE ? FACEAA_REASON_ABSENT : FACEAA_REASON_UNVERIFIED;
}

/* Invariant 8: a lock holds. Nothing clears the reason, and the deadline stays at the lock. */
static void lock(faceaa_rule *rule, faceaa_reason reason) {
    rule->identity_deadline = fmin(rule->now, deadline_of(rule));
    rule->reason = reason;
}

void faceaa_rule_advance(faceaa_rule *rule, double time) {
    rule->now = fmax(rule->now, time == INFINITY ? deadline_of(rule) : time);
    if (rule->reason) return;
    if (camera_is_silent(rule)) rule->objection = FACEAA_OBJECTION_NONE;
    if (rule->now >= deadline_of(rule)) lock(rule, pending_reason(rule));
}

/* The screen check's credit belongs to one face. Its suspicion stays, or hiding would clear it. */
static void drop_screen_credit(faceaa_rule *rule) {
    rule->screen_seconds = fmaxf(rule->screen_seconds, 0);
}

/* Whatever was known of the face in view is forgotten when its track ends. */
static void end_track(faceaa_rule *rule, faceaa_standing next) {
    rule->face = next;
    rule->evidence = NAN;
    rule->waiting_signs = 0;
    drop_screen_credit(rule);
    if (next == FACE_NONE) rule->objection = FACEAA_OBJECTION_NONE;
}

static void follow_face(faceaa_rule *rule, const faceaa_observation *seen) {
    if (rule->face == FACE_NONE || seen->likeness == 0) end_track(rule, FACE_UNVERIFIED);
    if (rule->face >= FACE_VERIFIED && rule->settings.liveness) rule->waiting_signs |= seen->signs;
    if (seen->likeness < SWAPPED_LIKENESS) rule->face = FACE_UNVERIFIED;
}

/* Adds a reading that stands for these seconds. Frames with no colour are not judged, but they
 * neither wear off suspicion nor take the place of the colour that a session has had. */
static faceaa_objection weigh_screen(faceaa_rule *rule, faceaa_screen_reading reading,
                                     float seconds) {
    if (!faceaa_settings_want_screen(&rule->settings)) return FACEAA_OBJECTION_NONE;
    if (!(reading.color_levels >= FACEAA_SCREEN_LEAST_COLOR_LEVELS)) {
        drop_screen_credit(rule);
        const int is_suspected = rule->screen_seconds > CALM_CHECK_SECONDS; /* by several frames */
        const int is_needed = rule->most_color_levels >= PLAIN_COLOR_LEVELS || is_suspected;
        return is_needed ? FACEAA_OBJECTION_NO_COLOR : FACEAA_OBJECTION_NONE;
    }
    const float against = -clamp_float(reading.score - SCREEN_EVEN_SCORE, -1, 1);
    rule->most_color_levels = fmaxf(rule->most_color_levels, reading.color_levels);
    rule->screen_seconds = fmaxf(rule->screen_seconds + against * seconds, -SCREEN_CREDIT_SECONDS);
    return rule->screen_seconds > 0 ? FACEAA_OBJECTION_SCREEN : FACEAA_OBJECTION_NONE;
}

static faceaa_objection spoof_objection(const faceaa_observation *seen) {
    if (seen->spoof == FACEAA_SPOOF_LIVE) return FACEAA_OBJECTION_NONE;
    return seen->lacks_frames ? FACEAA_OBJECTION_FRAME_RATE : FACEAA_OBJECTION_SPOOF_MODEL;
}

static unsigned weigh(faceaa_rule *rule, const faceaa_observation *seen,
                      const faceaa_grade *grade) {
    const double time = seen->time, earlier_check = rule->check_time;
    const unsigned signs = rule->waiting_signs;
    /* Invariant 6: evidence counts by the time that it stands for, not by the number of frames. */
    const float seconds = (float)fmin(fmax(time - earlier_check, 0), CALM_CHECK_SECONDS);
    const float weight = faceaa_ramp(grade->quality, SCREEN_QUALITY_RAMP);
    const faceaa_objection screen = weigh_screen(rule, seen->screen, weight * seconds);
    rule->objection = screen ? screen : spoof_objection(seen);
    const float margin = rule->objection ? fminf(grade->margin, 0) : grade->margin;
    rule->suspicion = fmaxf(rule->suspicion - margin * seconds, 0);
    rule->check_time = time;
    rule->evidence = grade->evidence;
    rule->waiting_signs = 0;
    rule->face = FACE_UNVERIFIED;
    if (rule->screen_seconds >= SCREEN_LOCKING_SECONDS) {
        lock(rule, FACEAA_REASON_SPOOF);
    } else if (rule->suspicion >= LOCKING_SUSPICION) {
        rule->objection = FACEAA_OBJECTION_NONE;
        lock(rule, FACEAA_REASON_STRANGER);
    }
    if (margin <= 0 || rule->suspicion > 0) return 0;

    /* Invariant 1: only a fresh frame of a verified face renews identity. */
    rule->face = margin >= AMPLE_EVIDENCE ? FACE_PLAIN : FACE_VERIFIED;
    rule->identity_deadline = fmax(rule->identity_deadline, time + rule->settings.absent_seconds);
    if (!signs) return 0;

    /* Invariant 2: only a sign between two checks that verified one track renews life. */
    rule->life_seen = 1;
    rule->life_deadline = earlier_check + rule->settings.life_seconds;
    return signs;
}

unsigned faceaa_rule_observe(faceaa_rule *rule, const faceaa_observation *seen,
                             const faceaa_grade *grade) {
    if (rule->reason) return 0;
    switch ((faceaa_view)seen->view) {
    case VIEW_NOTHING: break;
    case VIEW_UNTIMED: /* nobody knows who is in it */
        if (rule->face != FACE_NONE) end_track(rule, FACE_UNVERIFIED);
        break;
    case VIEW_REPEATED: /* a covered lens can give one black frame for ever, and is no fault */
        if (rule->face == FACE_NONE) rule->fresh_time = seen->time;
        break;
    case VIEW_EMPTY:
        rule->fresh_time = seen->time;
        end_track(rule, FACE_NONE);
        break;
    case VIEW_FACE:
        rule->fresh_time = seen->time;
        follow_face(rule, seen);
        if (seen->spoof != FACEAA_SPOOF_ATTACK) return grade ? weigh(rule, seen, grade) : 0;
        rule->objection = FACEAA_OBJECTION_SPOOF_MODEL;
        lock(rule, FACEAA_REASON_SPOOF);
    }
    return 0;
}

/* Invariant 3: the state is `owner` only once identity and life have both been seen. */
static faceaa_state state_of(const faceaa_rule *rule) {
    if (rule->reason) return FACEAA_STATE_LOCKED;
    if (rule->now - rule->fresh_time > STALE_SECONDS) return FACEAA_STATE_UNSURE;
    if (rule->face == FACE_NONE) return FACEAA_STATE_ABSENT;
    const int is_alive = rule->life_seen || !rule->settings.liveness;
    return rule->face >= FACE_VERIFIED && is_alive ? FACEAA_STATE_OWNER : FACEAA_STATE_UNSURE;
}

void faceaa_rule_decide(const faceaa_rule *rule, faceaa_decision *decision) {
    decision->time = rule->now;
    decision->state = state_of(rule);
    decision->reason = rule->reason;
    decision->pending = pending_reason(rule);
    decision->deadline = deadline_of(rule);
    decision->evidence = rule->evidence;
    decision->suspicion = fminf(
        fmaxf(rule->suspicion / LOCKING_SUSPICION, rule->screen_seconds / SCREEN_LOCKING_SECONDS),
        1);
    decision->objection = rule->objection;
    decision->checked = FACEAA_CHECKED_IDENTITY |
                        (rule->settings.liveness ? FACEAA_CHECKED_LIFE : 0) |
                        (rule->most_color_levels > 0 ? FACEAA_CHECKED_SCREEN : 0);
}
