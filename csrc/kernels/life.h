#ifndef FACEAA_KERNELS_LIFE_H
#define FACEAA_KERNELS_LIFE_H

#include "base/base.h"
#include "vector/dispatch.h"

#define LIFE_SIDE 32
#define LIFE_AREA (LIFE_SIDE * LIFE_SIDE)
#define LIFE_RESIDUAL_UNIT 8 /* one grey level */
#define LIFE_LIMIT 1400      /* of a plane's values, so that a dot product fits 31 bits */

/* The ways in which a patch of a picture can change, each to first order: a shift, an affine
 * warp, light and blur. */
enum {
    LIFE_SHIFT_X,
    LIFE_SHIFT_Y,
    LIFE_GAIN,
    LIFE_OFFSET,
    LIFE_STRETCH_X,
    LIFE_SHEAR_X,
    LIFE_SHEAR_Y,
    LIFE_STRETCH_Y,
    LIFE_GAIN_X,
    LIFE_GAIN_Y,
    LIFE_OFFSET_X,
    LIFE_OFFSET_Y,
    LIFE_BLUR_X,
    LIFE_BLUR_Y,
    LIFE_BLUR_XY,
    LIFE_PLANES
};

/* Its outermost pixels are zero. */
typedef int16_t faceaa_life_plane[LIFE_AREA];

struct faceaa_life_kernels {
    void (*expand)(const uint8_t *patch, faceaa_life_plane *planes);
    /* The patch as the gain plane has it: less 128. */
    void (*centre)(const uint8_t *patch, int16_t *plane);
    /* The dot product of `plane` with each of the first `count` planes. */
    void (*dots)(const int16_t *plane, const int16_t *planes, int count, int32_t *sums);
    /* `plane` less the weighted sum of all planes, in residual units and within the limit. */
    void (*subtract)(const int16_t *plane, const int16_t *planes, const float *weights,
                     int16_t *residual);
};
FACEAA_DECLARE_KERNELS(life)

#endif
