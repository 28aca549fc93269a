/* A luma view: BGR pixels that stand in for a grey image, and are converted only where they are
 * read. It gives the same values as faceaa_luma. Patches are sampled from it as from any image;
 * other code reads it through this header. */
#ifndef FACEAA_LUMA_H
#define FACEAA_LUMA_H

#include "base/base.h"

/* BT.601, as OpenCV rounds it. */
enum { LUMA_BLUE = 3735, LUMA_GREEN = 19235, LUMA_RED = 9798, LUMA_BITS = 15 };

static inline uint8_t faceaa_luma_of(const uint8_t *bgr) {
    const int sum = LUMA_BLUE * bgr[0] + LUMA_GREEN * bgr[1] + LUMA_RED * bgr[2];
    return (uint8_t)((sum + (1 << (LUMA_BITS - 1))) >> LUMA_BITS);
}

static inline int faceaa_is_luma_view(const faceaa_image *image) {
    return image->channels == FACEAA_LUMA_OF_BGR;
}

/* The view of a BGR image. Any other is given back as it is. */
static inline faceaa_image faceaa_luma_view(faceaa_image image) {
    if (image.channels == 3) image.channels = FACEAA_LUMA_OF_BGR;
    return image;
}

static inline uint8_t faceaa_luma_at(const faceaa_image *gray, int x, int y) {
    const uint8_t *row = gray->pixels + y * gray->stride;
    return faceaa_is_luma_view(gray) ? faceaa_luma_of(row + 3 * x) : row[x];
}

/* Says that a row will be read soon. The processor does not foresee rows that lie far apart. */
static inline void faceaa_luma_fetch_row(const faceaa_image *gray, int y) {
#if defined(__GNUC__) || defined(__clang__)
    const int bytes = gray->width * (faceaa_is_luma_view(gray) ? 3 : 1);
    for (int x = 0; x < bytes; x += FACEAA_ALIGNMENT)
        __builtin_prefetch(gray->pixels + y * gray->stride + x);
#else
    (void)gray, (void)y;
#endif
}

/* Copies `count` pixels of one row of a grey image or a view. */
void faceaa_luma_copy(const faceaa_image *gray, int x, int y, int count, uint8_t *out);

#endif
