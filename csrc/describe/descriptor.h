/* The inside of the built-in descriptor. data/descriptor.md describes the method and the arrays. */
#ifndef FACEAA_INTERNAL_DESCRIPTOR_H
#define FACEAA_INTERNAL_DESCRIPTOR_H

#include "kernels/descriptor.h"
#include "base/pack.h"

#define DESCRIPTOR_MAX_VIEWS 4

/* One way of looking at half a face: a warp to a frontal pose, and filters to run over it. */
typedef struct {
    int32_t columns, rows; /* of cells */
    int32_t filter_side;
    /* For x, then y, of each node: a constant and a weight for each landmark coordinate. */
    const float *warp;      /* [1 + 2 * FACEAA_LANDMARK_COUNT][2][nodes] */
    const int16_t *filters; /* [filter_side][filter_side / 2][DESCRIPTOR_FILTERS][2] */
} faceaa_descriptor_view;

struct faceaa_descriptor {
    faceaa_pack pack;
    faceaa_point shape[FACEAA_LANDMARK_COUNT]; /* the mean face; its midline is x = 0 */
    faceaa_descriptor_view views[DESCRIPTOR_MAX_VIEWS];
    int32_t view_count, feature_count, dimension, cohort_count;
    const float *mean;        /* [feature_count] */
    const int8_t *projection; /* [dimension][feature_count] */
    const float *scales, *calibration, *cohort;
    int16_t tones[DESCRIPTOR_TONES];
};

size_t faceaa_descriptor_scratch_bytes(void);
/* The feature_count values that the projection reads, which training needs too. */
faceaa_status faceaa_descriptor_features(const faceaa_descriptor *descriptor,
                                         const faceaa_image *gray, const faceaa_face *face,
                                         void *scratch, int16_t *features);

#endif
