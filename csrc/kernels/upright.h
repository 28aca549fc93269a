#ifndef FACEAA_KERNELS_UPRIGHT_H
#define FACEAA_KERNELS_UPRIGHT_H

#include "base/base.h"
#include "vector/dispatch.h"

/* The first two write 8-bit full-range rows, `stride` apart, which is negative to write from the
 * bottom. */
struct faceaa_upright_kernels {
    void (*copy)(const faceaa_luma_plane *plane, int reversed, uint8_t *out, ptrdiff_t stride);
    /* The plane's columns become rows. */
    void (*transpose)(const faceaa_luma_plane *plane, uint8_t *out, ptrdiff_t stride);
    void (*luma)(const uint8_t *bgr, ptrdiff_t count, uint8_t *out);
};
FACEAA_DECLARE_KERNELS(upright)

#endif
