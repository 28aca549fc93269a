#ifndef FACEAA_KERNELS_LBP_H
#define FACEAA_KERNELS_LBP_H

#include "base/base.h"
#include "vector/dispatch.h"

#define LBP_PADDING 128 /* values that may be touched after the end of any run */

/* Four interpolated neighbours, mirror images of each other, at (-row, -column), (-row, +column),
 * (+row, -column) and (+row, +column). `before` and `after` are already interpolated to -row and
 * +row. A bit is set if value[far] + near_weight * value[near] >= centre_weight * centre.
 *
 * Blended images are kept in four phases, pixel 4 i + k at [k * phase_stride + i]. Bytes then
 * become floats, and masks become bytes, within their 32-bit lane and without any shuffle. */
typedef struct {
    const float *before, *after;
    ptrdiff_t phase_stride, first; /* `first` is the first centre's pixel in them */
    ptrdiff_t near, far;
    float near_weight, centre_weight;
} faceaa_lbp_quad;

/* Frames are flat runs of pixels, so short rows still fill whole vectors. A code is made of groups
 * of four bits, the first neighbour's the highest. */
struct faceaa_lbp_kernels {
    /* Writes one group; with `keep`, what `codes` held becomes the group above it. */
    void (*compare_pixels)(const uint8_t *centre, const uint8_t *const neighbours[4], int count,
                           int keep, uint8_t *codes);
    void (*compare_quad)(const uint8_t *centre, const faceaa_lbp_quad *quad, int count,
                         uint8_t *codes);
    /* codes = upper * 16 + codes */
    void (*join)(const uint8_t *upper, int count, uint8_t *codes);
    void (*blend)(const uint8_t *near, const uint8_t *far, float fraction, int count,
                  float *blended, ptrdiff_t phase_stride);
    void (*crop)(const faceaa_image *gray, faceaa_box box, uint8_t *crop);
};
FACEAA_DECLARE_KERNELS(lbp)

#endif
