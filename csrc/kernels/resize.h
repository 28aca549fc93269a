/* Bilinear resizing, row by row, equal to OpenCV's INTER_LINEAR_EXACT. For use inside kernels. */
#ifndef FACEAA_KERNELS_RESIZE_H
#define FACEAA_KERNELS_RESIZE_H

#include "base/base.h"

#define RESIZE_PADDING 32 /* rows are written in whole vectors, of at most so many pixels */

static inline size_t resize_scratch_bytes(int width) {
    enum { PIECES = 6, BYTES_A_COLUMN = 4 + 2 + 2 * 2 + 4 + 16 };
    return round_up((size_t)width, RESIZE_PADDING) * BYTES_A_COLUMN +
           PIECES * faceaa_carved_bytes(0);
}

#endif
