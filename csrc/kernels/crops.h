#ifndef FACEAA_KERNELS_CROPS_H
#define FACEAA_KERNELS_CROPS_H

#include "base/base.h"
#include "vector/dispatch.h"

#define CROPS_PADDING 64 /* bytes that may be touched after the end of a resized crop */

struct faceaa_crops_kernels {
    /* Fills side x side pixels and counts each value. `scratch` is resize_scratch_bytes(side). */
    void (*resize)(const faceaa_image *image, faceaa_box box, int side, void *scratch,
                   uint8_t *pixels, uint32_t histogram[256]);
    /* Looks each pixel up in the table. Writes no more than `count`. */
    void (*translate)(const uint8_t table[256], const uint8_t *pixels, int count, uint8_t *out);
    /* Looks up the pixels of `region`, in a crop of FACEAA_CROP_SIDE, and averages them by area
     * into `columns` x `rows` values. `rows` is at most 128. */
    void (*shrink)(const uint8_t table[256], const uint8_t *pixels, faceaa_box region, int columns,
                   int rows, uint8_t *out);
};
FACEAA_DECLARE_KERNELS(crops)

#endif
