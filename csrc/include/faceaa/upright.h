/* From a camera's or a decoder's luma plane to the upright, full-range image that the core reads.
 */
#ifndef FACEAA_UPRIGHT_H
#define FACEAA_UPRIGHT_H

#include "base.h"

/* Borrowed luma. Nothing past the last sample of the last row is read, so that row needs no
 * padding. */
typedef struct {
    const void *samples;
    ptrdiff_t stride; /* bytes from one row to the next */
    int32_t width, height;
    int32_t bits;          /* 8 for bytes; 9 to 16 for the low bits of uint16_t (16 for P010) */
    int32_t limited_range; /* black is 16 and white 235, as in most video */
    int32_t rotation;      /* degrees clockwise that make it upright: 0, 90, 180 or 270 */
    int32_t mirrored;      /* swap left and right, after the rotation */
} faceaa_luma_plane;

/* Writes width * height bytes to `buffer`, which must not overlap the plane, and points `upright`
 * at them. */
faceaa_status faceaa_upright(const faceaa_luma_plane *plane, uint8_t *buffer, size_t buffer_bytes,
                             faceaa_image *upright);

/* The same from upright BGR pixels. */
faceaa_status faceaa_luma(const faceaa_image *color, uint8_t *buffer, size_t buffer_bytes,
                          faceaa_image *gray);

#endif
