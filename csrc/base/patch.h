/* Aligned patches: the one way from a frame to a small picture of a face or a part of it. */
#ifndef FACEAA_PATCH_H
#define FACEAA_PATCH_H

#include "base/base.h"

/* Turns, scales and moves: (x, y) goes to (a x - b y + x0, b x + a y + y0). */
typedef struct {
    float a, b, x0, y0;
} faceaa_similarity;

static inline faceaa_point faceaa_similarity_apply(faceaa_similarity map, faceaa_point point) {
    return (faceaa_point){map.a * point.x - map.b * point.y + map.x0,
                          map.b * point.x + map.a * point.y + map.y0};
}
float faceaa_similarity_scale(faceaa_similarity map);
faceaa_similarity faceaa_similarity_inverse(faceaa_similarity map);
/* The least-squares map that takes `from` to `to`. */
faceaa_similarity faceaa_similarity_fit(const faceaa_point *from, const faceaa_point *to,
                                        int count);

#define FACEAA_MAX_PATCH_SIDE 1000

size_t faceaa_patch_scratch_bytes(int width, int height, int channels);
/* Fills a contiguous patch with the image's channels, of which a luma view has one. `map` takes
 * patch pixels to image pixels. The image is first averaged down by a power of two, so a shrunken
 * patch does not alias; then it is sampled bilinearly. Outside the image its edge repeats. Any map
 * is safe, NaN included. */
void faceaa_sample_patch(const faceaa_image *image, faceaa_similarity map, uint8_t *patch,
                         int width, int height, void *scratch);

#define FACEAA_BLOCK_PADDING 64 /* bytes that may be written after the last mean */

size_t faceaa_blocks_scratch_bytes(int width);
/* The mean of each whole block of a grey image or a luma view, in contiguous rows. `side` is a
 * power of two, up to 64. */
void faceaa_average_blocks(const faceaa_image *gray, int side, uint8_t *means, void *scratch);

#endif
