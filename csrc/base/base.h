/* Small pieces that the whole core uses. */
#ifndef FACEAA_INTERNAL_BASE_H
#define FACEAA_INTERNAL_BASE_H

#include "faceaa.h"

/* Fused multiply-adds would make results differ between x86 and ARM. Other builds say so with a
 * flag too, but a Swift package may pass none. */
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#endif

#define FACEAA_ALIGNMENT 64 /* the widest vector, and a cache line */

static inline int min_int(int a, int b) { return a < b ? a : b; }
static inline int max_int(int a, int b) { return a > b ? a : b; }
static inline int clamp_int(int value, int low, int high) {
    return min_int(max_int(value, low), high);
}
/* NaN becomes `low`. */
static inline float clamp_float(float value, float low, float high) {
    return value > low ? (value < high ? value : high) : low;
}
static inline size_t round_up(size_t value, size_t step) {
    return (value + step - 1) / step * step;
}

/* Cuts the next aligned piece off a scratch block. Budget faceaa_carved_bytes for each piece. */
static inline void *faceaa_carve(void **cursor, size_t bytes) {
    uint8_t *piece = (uint8_t *)*cursor + (0 - (uintptr_t)*cursor) % FACEAA_ALIGNMENT;
    *cursor = piece + bytes;
    return piece;
}
static inline size_t faceaa_carved_bytes(size_t bytes) { return bytes + FACEAA_ALIGNMENT; }

enum { FACEAA_LUMA_OF_BGR = -3 }; /* the `channels` of a luma view; see luma.h */

/* FACEAA_OK if the image has pixels, this many channels, a sound stride and a size within limits.
 * A luma view counts as one channel. */
faceaa_status faceaa_check_image(const faceaa_image *image, int channels);
/* The same for code that reads a grey image's bytes itself, and so cannot take a view. */
faceaa_status faceaa_check_gray_bytes(const faceaa_image *image);
faceaa_status faceaa_check_frame(const faceaa_frame *frame);

#endif
