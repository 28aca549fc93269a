#include "lock/schedule.h"

#include <math.h>

/* Only a plain owner lets the session rest, and only while the identity clock has time to spare. */
static int is_calm(const faceaa_rule *rule) {
    return rule->face == FACE_PLAIN && !rule->waiting_signs &&
           rule->identity_deadline - rule->now > STALE_SECONDS;
}

int faceaa_schedule_wants_check(const faceaa_rule *rule, const faceaa_observation *seen) {
    if (rule->reason || seen->view != VIEW_FACE) return 0;
    return !is_calm(rule) || seen->signs || seen->likeness < SWAPPED_LIKENESS ||
           seen->time - rule->check_time + TIMING_SLACK_SECONDS >= CALM_CHECK_SECONDS;
}

static double life_rest_end(const faceaa_rule *rule) {
    if (!rule->settings.liveness) return INFINITY;
    if (!rule->life_seen) return -INFINITY;
    return rule->life_deadline - (1 - LIFE_REST_SHARE) * rule->settings.life_seconds;
}

/* No movement of a suspected face may become part of a sign (invariant 2). */
int faceaa_schedule_wants_life(const faceaa_rule *rule, double time) {
    return rule->suspicion == 0 && time >= life_rest_end(rule);
}

/* Invariant 7: the frames that are asked for are enough for every check, and to catch a blink. */
double faceaa_schedule_next_frame_time(const faceaa_rule *rule) {
    /* Until a face is verified no frame is skipped, or an infrared camera's lit ones might be. */
    if (rule->reason || rule->face < FACE_VERIFIED) return rule->now;
    const double soon = rule->fresh_time + ALERT_FRAME_SECONDS;
    if (!is_calm(rule)) return soon;
    return fmin(rule->fresh_time + CALM_FRAME_SECONDS, fmax(soon, life_rest_end(rule)));
}
