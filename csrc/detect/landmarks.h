/* The landmark network, as the search and the tracker use it. */
#ifndef FACEAA_LANDMARKS_H
#define FACEAA_LANDMARKS_H

#include "base/patch.h"

#define LANDMARK_PATCH_SIDE 64
/* Where frontalface_alt puts its box in an aligned patch: medians over LFW training photos. */
#define LANDMARK_BOX_SIDE 58.0f
#define LANDMARK_BOX_CENTRE ((faceaa_point){31.5f, 30.25f})

typedef struct {
    faceaa_similarity pose; /* takes an aligned patch to the frame */
    faceaa_point points[FACEAA_LANDMARK_COUNT];
    float log_odds; /* that it is a face */
    float moved;    /* how far the last step moved the pose, in patch pixels */
    float turn, brightness, contrast;
} faceaa_estimate;

/* The pose of a face box with this centre and side. `roll` is a unit vector along the eyes. */
faceaa_similarity faceaa_pose_at(faceaa_point centre, float side, faceaa_point roll);
/* Reads the patch at `pose`, and again at the pose that this gives, until a step moves it by less
 * than `tolerance` or it is plainly no face. */
faceaa_estimate faceaa_settle(const faceaa_landmarker *landmarker, const faceaa_image *gray,
                              faceaa_similarity pose, int most_steps, float tolerance,
                              void *scratch);

static inline faceaa_point faceaa_estimate_centre(const faceaa_estimate *estimate) {
    return faceaa_similarity_apply(estimate->pose, LANDMARK_BOX_CENTRE);
}
static inline float faceaa_estimate_side(const faceaa_estimate *estimate) {
    return LANDMARK_BOX_SIDE * faceaa_similarity_scale(estimate->pose);
}
/* The share of its box that is inside the frame. */
float faceaa_estimate_visible(const faceaa_estimate *estimate, const faceaa_image *gray);
faceaa_face faceaa_estimate_face(const faceaa_estimate *estimate);

#endif
