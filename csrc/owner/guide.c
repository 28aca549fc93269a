/* Asks for a straight view and then for four turns, each measured from that view. */
#include <math.h>
#include <stdlib.h>

#include "base/base.h"

#define STRAIGHT_SECONDS 2.0 /* time to settle, and for the camera to find its exposure */
#define HOLD_SECONDS 0.5     /* so that a jitter of the landmarks is no pose */
/* The nose tip stands about 25 mm out from eyes and mouth, which are about 65 mm apart either way.
 * So these are about 12 and 9 degrees. */
#define TURN 0.08f
#define NOD 0.06f

enum { ACROSS, DOWN, AXIS_COUNT, STRAIGHT_VIEWS = 64 };

static const struct {
    const char *text;
    int axis;
    float change; /* from the straight view */
} poses[] = {
    [FACEAA_POSE_STRAIGHT] = {"Look straight at the camera", 0, 0},
    [FACEAA_POSE_LEFT] = {"Turn your head a little to your left", ACROSS, TURN},
    [FACEAA_POSE_RIGHT] = {"Turn your head a little to your right", ACROSS, -TURN},
    [FACEAA_POSE_UP] = {"Tilt your head a little up", DOWN, -NOD},
    [FACEAA_POSE_DOWN] = {"Tilt your head a little down", DOWN, NOD},
};

struct faceaa_guide {
    faceaa_guidance guidance;
    double patience_seconds;
    double asked_at, held_since; /* NaN until the pose is asked for, and while it is not held */
    int view_count;
    float straight[AXIS_COUNT][STRAIGHT_VIEWS]; /* each axis is kept sorted, for its median */
};

const char *faceaa_pose_text(faceaa_pose pose) {
    return (unsigned)pose < FACEAA_POSE_DONE ? poses[pose].text : "";
}

faceaa_status faceaa_guide_create(double patience_seconds, faceaa_guide **guide) {
    *guide = NULL;
    if (!(patience_seconds > 0 && isfinite(patience_seconds))) return FACEAA_ERROR_ARGUMENT;
    if (!(*guide = malloc(sizeof **guide))) return FACEAA_ERROR_MEMORY;
    **guide =
        (faceaa_guide){.patience_seconds = patience_seconds, .asked_at = NAN, .held_since = NAN};
    return FACEAA_OK;
}

void faceaa_guide_free(faceaa_guide *guide) { free(guide); }

static faceaa_point middle(faceaa_point a, faceaa_point b) {
    return (faceaa_point){(a.x + b.x) / 2, (a.y + b.y) / 2};
}

static faceaa_point from_to(faceaa_point from, faceaa_point to) {
    return (faceaa_point){to.x - from.x, to.y - from.y};
}

static float cross(faceaa_point a, faceaa_point b) { return a.x * b.y - a.y * b.x; }

/* Where the nose tip lies across the eyes, and down from them to the mouth, as shares. Moving,
 * rolling or tilting anything flat leaves both as they are. Gives 0 if they cannot be told. */
static int measure(const faceaa_point *at, float shares[AXIS_COUNT]) {
    const faceaa_point left = middle(at[FACEAA_LEFT_EYE_OUTER], at[FACEAA_LEFT_EYE_INNER]);
    const faceaa_point right = middle(at[FACEAA_RIGHT_EYE_OUTER], at[FACEAA_RIGHT_EYE_INNER]);
    const faceaa_point origin = middle(left, right), across = from_to(left, right);
    const faceaa_point down =
        from_to(origin, middle(at[FACEAA_MOUTH_LEFT], at[FACEAA_MOUTH_RIGHT]));
    const faceaa_point nose = from_to(origin, at[FACEAA_NOSE_TIP]);
    shares[ACROSS] = cross(nose, down) / cross(across, down);
    shares[DOWN] = cross(across, nose) / cross(across, down);
    return isfinite(shares[ACROSS]) && isfinite(shares[DOWN]);
}

static void insert_sorted(float *values, int count, float value) {
    for (; count > 0 && values[count - 1] > value; count--) values[count] = values[count - 1];
    values[count] = value;
}

/* Gives whether the straight view has lasted long enough. */
static int follow_straight(faceaa_guide *guide, const float *shares, double time) {
    if (!guide->view_count) guide->held_since = time;
    const double held = time - guide->held_since;
    /* A fast camera's views are thinned, so that those kept span the whole time. */
    if (guide->view_count < STRAIGHT_VIEWS &&
        held * STRAIGHT_VIEWS >= guide->view_count * STRAIGHT_SECONDS) {
        for (int axis = 0; axis < AXIS_COUNT; axis++)
            insert_sorted(guide->straight[axis], guide->view_count, shares[axis]);
        guide->view_count++;
    }
    guide->guidance.seen |= 1u << FACEAA_POSE_STRAIGHT;
    return held >= STRAIGHT_SECONDS;
}

/* Gives whether the turn that is asked for has been held long enough. */
static int follow_turn(faceaa_guide *guide, const float *shares, double time) {
    const faceaa_pose pose = guide->guidance.pose;
    const int axis = poses[pose].axis;
    const float change = shares[axis] - guide->straight[axis][guide->view_count / 2];
    guide->held_since = change / poses[pose].change >= 1 ? fmin(guide->held_since, time) : NAN;
    const int is_held = time - guide->held_since >= HOLD_SECONDS;
    if (is_held) guide->guidance.seen |= 1u << pose;
    return is_held;
}

faceaa_guidance faceaa_guide_update(faceaa_guide *guide, const faceaa_face *face, double time) {
    const faceaa_pose pose = guide->guidance.pose;
    if (pose == FACEAA_POSE_DONE || !isfinite(time)) return guide->guidance;
    if (isnan(guide->asked_at)) guide->asked_at = time;
    float shares[AXIS_COUNT];
    const int is_taken = face && measure(face->landmarks, shares) &&
                         (pose == FACEAA_POSE_STRAIGHT ? follow_straight(guide, shares, time)
                                                       : follow_turn(guide, shares, time));
    if (is_taken || time - guide->asked_at > guide->patience_seconds) {
        guide->guidance.pose = guide->view_count ? pose + 1 : FACEAA_POSE_DONE;
        guide->asked_at = guide->held_since = NAN;
    }
    return guide->guidance;
}
