#include "liveness/life_head.h"

#include <math.h>

/* The numbers here were set on simulated prints and on two people at a webcam. */

/* In eye distances. A nose tip stands about 0.45 before the eyes, so this is some 20 degrees. */
#define LEAST_SWING 0.15f
#define LONGEST_STEP                                                                               \
    0.85f /* of the swing, from one view to the next; 3% of real turns are quicker */
/* A head keeps its proportions through such a turn. Paper has to be turned much further to move the
 * nose as far, and narrows. The second number is from the eyes to the mouth, in eye distances. */
#define MOST_NARROWING 1.1f
#define LONGEST_FACE 1.25f
/* Of a quarter's variance, a real turn leaves 0.02 or more unexplained, and paper about 0.007. */
#define LEAST_DEPTH 0.025f
/* More is a fit that failed, or a finger. In the flattest quarter the limit follows the swing, as a
 * real turn's depth does: 19 in 20 stay under this much for each eye distance. */
#define MOST_DEPTH 0.2f
#define MOST_DEPTH_OVER_SWING 0.25f
/* Averaged over the quarters, a fifth of a second of a quick turn leaves up to this. Two people in
 * one studio leave 0.06 or more, and mostly three times that. */
#define MOST_STEP_DEPTH 0.05f
#define PLAINLY_FLAT 0.015f
#define FLAT_SECONDS 5.0
/* It must also be this many times what noise, fingers and shadows leave between neighbouring views.
 */
#define DEPTH_OVER_NOISE 2.5f

/* In eye distances: twice what a rendered glance does to the corners, and about a millimetre. */
#define LEAST_EYE_SLIP 0.008f
#define LEAST_MOUTH_SLIP 0.015f
/* A head that turns or nods moves the eyes and the mouth together. This much more is one alone. */
#define SLIP_OVER_REST 4.0f
#define RIGID_SLIP 0.015f /* hand-held paper mostly stays under a third of this */
enum { SLIP_LAG_STEP = 4 };

void faceaa_head_forget(faceaa_head *head) {
    head->newest = head->count = head->unbroken = 0;
    head->flat_time = -INFINITY;
}

void faceaa_head_interrupt(faceaa_head *head) { head->unbroken = 0; }

static const faceaa_portrait *kept(const faceaa_head *head, int lag) {
    return head->portraits + (head->newest + HEAD_PORTRAITS - lag) % HEAD_PORTRAITS;
}

int faceaa_head_continues(const faceaa_head *head, const faceaa_portrait *now, void *scratch) {
    if (!head->count) return 0;
    float sum = 0;
    for (int quarter = 0; quarter < PORTRAIT_QUARTERS; quarter++)
        sum += faceaa_portrait_unexplained(kept(head, 0), now, quarter, scratch);
    return sum < MOST_STEP_DEPTH * PORTRAIT_QUARTERS;
}

static float swing(const faceaa_head *head, int lag, int other_lag) {
    return fabsf(kept(head, lag)->nose_offset - kept(head, other_lag)->nose_offset);
}

/* Whether the head passed through a view between the two ends, which two photos in turn do not. */
static int is_gradual(const faceaa_head *head, int start_lag) {
    for (int lag = 0; lag < start_lag; lag++)
        if (swing(head, lag, lag + 1) > LONGEST_STEP * swing(head, 0, start_lag)) return 0;
    return 1;
}

/* The steadiest earlier view from which the nose has swung far enough, or 0. Each end of the swing
 * is two views in a row, as the landmarks can jump in one. */
static int start_of_swing(const faceaa_head *head) {
    int best = 0;
    for (int lag = 2; lag + 1 < head->unbroken; lag++) {
        const float least = fminf(fminf(swing(head, 0, lag), swing(head, 0, lag + 1)),
                                  fminf(swing(head, 1, lag), swing(head, 1, lag + 1)));
        if (least > LEAST_SWING && is_gradual(head, lag) &&
            (!best || swing(head, lag, lag + 1) < swing(head, best, best + 1)))
            best = lag;
    }
    return best;
}

int faceaa_head_follow(faceaa_head *head, const faceaa_portrait *now, double time, void *scratch) {
    head->newest = (head->newest + 1) % HEAD_PORTRAITS;
    head->portraits[head->newest] = *now;
    head->count = min_int(head->count + 1, HEAD_PORTRAITS);
    head->unbroken = min_int(head->unbroken + 1, HEAD_PORTRAITS);
    const int lag = start_of_swing(head);
    if (!lag) return 0;

    /* The landmarks alone take a creased print for a turning head, so the pixels must agree. */
    const faceaa_portrait *start = kept(head, lag);
    float depths[PORTRAIT_QUARTERS], flattest = 1;
    for (int quarter = 0; quarter < PORTRAIT_QUARTERS; quarter++) {
        depths[quarter] = fminf(faceaa_portrait_unexplained(start, now, quarter, scratch),
                                faceaa_portrait_unexplained(now, start, quarter, scratch));
        flattest = fminf(flattest, depths[quarter]);
        if (flattest < PLAINLY_FLAT) {
            head->flat_time = time;
            return 0;
        }
    }
    if (flattest > MOST_DEPTH_OVER_SWING * swing(head, 0, lag)) return 0;
    const float longer = fmaxf(start->length, now->length);
    if (time - head->flat_time < FLAT_SECONDS || longer > LONGEST_FACE ||
        longer > MOST_NARROWING * fminf(start->length, now->length))
        return 0;
    for (int quarter = 0; quarter < PORTRAIT_QUARTERS; quarter++) {
        const float noise = depths[quarter] / DEPTH_OVER_NOISE;
        if (depths[quarter] < LEAST_DEPTH || depths[quarter] > MOST_DEPTH ||
            faceaa_portrait_unexplained(now, kept(head, 1), quarter, scratch) > noise ||
            faceaa_portrait_unexplained(start, kept(head, lag + 1), quarter, scratch) > noise)
            return 0;
    }
    return 1;
}

static void widen(faceaa_slip *most, faceaa_slip slip) {
    *most = (faceaa_slip){fmaxf(most->sideways, slip.sideways), fmaxf(most->any, slip.any)};
}

faceaa_part_motion faceaa_head_part_motion(const faceaa_head *head, const faceaa_portrait *now,
                                           int of_eyes, void *scratch) {
    /* Hidden eyes would seem perfectly still, and so make every mouth seem loose. */
    if (!of_eyes && faceaa_portrait_hides_eyes(now)) return (faceaa_part_motion){0, 1};
    faceaa_slip part = {0, 0}, rest = {0, 0};
    for (int lag = head->count - 1; lag >= 0; lag -= SLIP_LAG_STEP) {
        const faceaa_slips slips = faceaa_portrait_slips(kept(head, lag), now, scratch);
        widen(&part, of_eyes ? slips.eyes : slips.mouth);
        widen(&rest, of_eyes ? slips.mouth : slips.eyes);
    }
    /* Lids and jaws move up and down by themselves, so only a sideways slip tells. */
    const float least =
        fmaxf(of_eyes ? LEAST_EYE_SLIP : LEAST_MOUTH_SLIP, SLIP_OVER_REST * rest.any);
    return (faceaa_part_motion){part.sideways > least, rest.any < RIGID_SLIP};
}
