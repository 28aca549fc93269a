#ifndef FACEAA_KERNELS_PATCH_H
#define FACEAA_KERNELS_PATCH_H

#include "base/base.h"
#include "vector/dispatch.h"

#define PATCH_FRACTION_BITS 16 /* of a sampling position */
#define PATCH_MAX_HALVINGS 6   /* four rows of 64 pixels still sum within 16 bits */
#define PATCH_PADDING 64       /* values that may be touched after the end of a scratch row */

/* Positions in fixed point: the first pixel's, then the steps along a row and down a column. */
typedef struct {
    int32_t x, y, along_x, along_y, down_x, down_y;
} faceaa_sampling_grid;

struct faceaa_patch_kernels {
    /* Averages blocks of 2^halvings pixels a side. `cells` is in blocks, and inside the image.
     * `sums` holds one source row of the cells. */
    void (*reduce)(const faceaa_image *image, int halvings, faceaa_box cells, uint8_t *reduced,
                   ptrdiff_t stride, uint16_t *sums);
    /* `source` must be readable one row and PATCH_PADDING bytes past its end. */
    void (*sample)(const faceaa_image *source, faceaa_sampling_grid grid, uint8_t *patch, int width,
                   int height);
};
FACEAA_DECLARE_KERNELS(patch)

#endif
