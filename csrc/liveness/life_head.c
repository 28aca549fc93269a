#include "liveness/life_head.h"

#include <math.h>

/* The numbers here were set on simulated prints and on two people at a webcam. */

/* In eye distances. A nose tip stands about 0.45 before the eyes, so this is some 20 degrees. */
#define LEAST_SWING 0.15f
/* A head keeps its proportions through such a turn. Paper has to be turned much further to move the
 * nose as far, and narrows. The second number is from the eyes to the mouth, in eye distances. */
#define MOST_NARROWING 1.1f
#define LONGEST_FACE 1.4f
/* Of a quarter's variance, a real turn leaves 0.02 or more unexplained, and paper about 0.007. */
#define LEAST_DEPTH 0.025f
#define MOST_DEPTH 0.16f /* more is a fit that failed, or a finger */
#define PLAINLY_FLAT 0.008f
#define FLAT_SECONDS 5.0
/* It must also be this many times what noise, fingers and shadows leave between neighbouring views.
 */
#define DEPTH_OVER_NOISE 3.0f

/* In eye distances: twice what a rendered glance does to the corners, and about a millimetre. */
#define LEAST_EYE_SLIP 0.008f
#define LEAST_MOUTH_SLIP 0.015f
/* A head that turns or nods moves the eyes and the mouth together. This much more is one alone. */
#define SLIP_OVER_REST 4.0f
enum { SLIP_LAG_STEP = 4 };

void faceaa_head_forget(faceaa_head *head) {
    head->newest = head->count = head->unbroken = 0;
    head->flat_time = -INFINITY;
}

void faceaa_head_interrupt(faceaa_head *head) { head->unbroken = 0; }

static const faceaa_portrait *kept(const faceaa_head *head, int lag) {
    return head->portraits + (head->newest + HEAD_PORTRAITS - lag) % HEAD_PORTRAITS;
}

static float swing(const faceaa_head *head, int lag, int other_lag) {
    return fabsf(kept(head, lag)->nose_offset - kept(head, other_lag)->nose_offset);
}

/* The steadiest earlier view from which the nose has swung far enough, or 0. Each end of the swing
 * is two views in a row, as the landmarks can jump in one. */
static int start_of_swing(const faceaa_head *head) {
    int best = 0;
    for (int lag = 2; lag + 1 < head->unbroken; lag++) {
        const float least = fminf(fminf(swing(head, 0, lag), swing(head, 0, lag + 1)),
                                  fminf(swing(head, 1, lag), swing(head, 1, lag + 1)));
        if (least > LEAST_SWING &&
            (!best || swing(head, lag, lag + 1) < swing(head, best, best + 1)))
            best = lag;
    }
    return best;
}

int faceaa_head_follow(faceaa_head *head, const faceaa_portrait *now, double time) {
    head->newest = (head->newest + 1) % HEAD_PORTRAITS;
    head->portraits[head->newest] = *now;
    head->count = min_int(head->count + 1, HEAD_PORTRAITS);
    head->unbroken = min_int(head->unbroken + 1, HEAD_PORTRAITS);
    const int lag = start_of_swing(head);
    if (!lag) return 0;

    /* The landmarks alone take a creased print for a turning head, so the pixels must agree. */
    const faceaa_portrait *start = kept(head, lag);
    float depths[PORTRAIT_QUARTERS];
    for (int quarter = 0; quarter < PORTRAIT_QUARTERS; quarter++) {
        depths[quarter] = fminf(faceaa_portrait_unexplained(start, now, quarter),
                                faceaa_portrait_unexplained(now, start, quarter));
        if (depths[quarter] < PLAINLY_FLAT) {
            head->flat_time = time;
            return 0;
        }
    }
    const float longer = fmaxf(start->length, now->length);
    if (time - head->flat_time < FLAT_SECONDS || longer > LONGEST_FACE ||
        longer > MOST_NARROWING * fminf(start->length, now->length))
        return 0;
    for (int quarter = 0; quarter < PORTRAIT_QUARTERS; quarter++) {
        const float noise = depths[quarter] / DEPTH_OVER_NOISE;
        if (depths[quarter] < LEAST_DEPTH || depths[quarter] > MOST_DEPTH ||
            faceaa_portrait_unexplained(now, kept(head, 1), quarter) > noise ||
            faceaa_portrait_unexplained(start, kept(head, lag + 1), quarter) > noise)
            return 0;
    }
    return 1;
}

static void widen(faceaa_slip *most, faceaa_slip slip) {
    *most = (faceaa_slip){fmaxf(most->sideways, slip.sideways), fmaxf(most->any, slip.any)};
}

/* Lids and jaws move up and down by themselves, so only a sideways slip tells. */
static int is_loose(faceaa_slip part, faceaa_slip rest, float least) {
    return part.sideways > least && part.sideways > SLIP_OVER_REST * rest.any;
}

faceaa_loose_parts faceaa_head_loose_parts(const faceaa_head *head, const faceaa_portrait *now) {
    faceaa_slips most = {{0, 0}, {0, 0}};
    for (int lag = head->count - 1; lag >= 0; lag -= SLIP_LAG_STEP) {
        const faceaa_slips slips = faceaa_portrait_slips(kept(head, lag), now);
        widen(&most.eyes, slips.eyes);
        widen(&most.mouth, slips.mouth);
    }
    return (faceaa_loose_parts){is_loose(most.eyes, most.mouth, LEAST_EYE_SLIP),
                                is_loose(most.mouth, most.eyes, LEAST_MOUTH_SLIP)};
}
