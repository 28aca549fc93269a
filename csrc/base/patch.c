#include "base/patch.h"

#include <math.h>
#include <string.h>

#include "base/luma.h"
#include "kernels/patch.h"

/* Halving stops once a patch pixel spans under this many reduced pixels: nearer 2 would alias,
 * nearer 1 would blur. */
#define WIDEST_STEP 1.75f

float faceaa_similarity_scale(faceaa_similarity map) {
    return sqrtf(map.a * map.a + map.b * map.b);
}

faceaa_similarity faceaa_similarity_inverse(faceaa_similarity map) {
    const float norm = map.a * map.a + map.b * map.b, a = map.a / norm, b = -map.b / norm;
    return (faceaa_similarity){a, b, b * map.y0 - a * map.x0, -b * map.x0 - a * map.y0};
}

static faceaa_point centre_of(const faceaa_point *points, int count) {
    faceaa_point sum = {0, 0};
    for (int i = 0; i < count; i++) sum = (faceaa_point){sum.x + points[i].x, sum.y + points[i].y};
    return (faceaa_point){sum.x / (float)count, sum.y / (float)count};
}

faceaa_similarity faceaa_similarity_fit(const faceaa_point *from, const faceaa_point *to,
                                        int count) {
    const faceaa_point source = centre_of(from, count), target = centre_of(to, count);
    float a = 0, b = 0, norm = 0;
    for (int i = 0; i < count; i++) {
        const float x = from[i].x - source.x, y = from[i].y - source.y;
        const float u = to[i].x - target.x, v = to[i].y - target.y;
        a += x * u + y * v;
        b += x * v - y * u;
        norm += x * x + y * y;
    }
    a /= norm;
    b /= norm;
    return (faceaa_similarity){a, b, target.x - a * source.x + b * source.y,
                               target.y - b * source.x - a * source.y};
}

/* The longest side of the reduced region under a turned patch. */
static int reduced_side(int width, int height) {
    return (int)(WIDEST_STEP * sqrtf((float)(width * width + height * height))) + 6;
}

static size_t sums_bytes(int cells, int halvings, int channels) {
    return (((size_t)cells * channels << halvings) + 2 * PATCH_PADDING) * sizeof(uint16_t);
}

size_t faceaa_patch_scratch_bytes(int width, int height, int channels) {
    const int side = reduced_side(width, height);
    return faceaa_carved_bytes((size_t)(side + 1) * side * channels + 2 * PATCH_PADDING) +
           faceaa_carved_bytes(sums_bytes(side, PATCH_MAX_HALVINGS, channels));
}

/* The cells, out of `limit`, that positions from origin + 0 to origin + first + second touch. */
static void covered_cells(float origin, float first, float second, int limit, int most,
                          int32_t *start, int32_t *count) {
    const float low = origin + fminf(first, 0) + fminf(second, 0);
    const float high = origin + fmaxf(first, 0) + fmaxf(second, 0);
    *start = (int)clamp_float(low - 1, 0, (float)(limit - 1));
    *count = clamp_int((int)clamp_float(high + 2, 0, (float)(limit - 1)) + 1 - *start, 1, most);
}

static int32_t fixed_point(float value, float limit) {
    return (int32_t)lrintf(clamp_float(value, -limit, limit) * (1 << PATCH_FRACTION_BITS));
}

void faceaa_sample_patch(const faceaa_image *image, faceaa_similarity map, uint8_t *patch,
                         int width, int height, void *scratch) {
    const int shorter = min_int(image->width, image->height), most = reduced_side(width, height);
    const float scale = faceaa_similarity_scale(map);
    int halvings = 0;
    while (halvings < PATCH_MAX_HALVINGS && shorter >> (halvings + 1) &&
           scale >= WIDEST_STEP * (float)(1 << halvings))
        halvings++;

    /* Where a cell's samples are centred; from 8 pixels up its rows sit half a pixel low. */
    const float block = (float)(1 << halvings), centre = (block - 1) / 2;
    const float a = map.a / block, b = map.b / block;
    const float x0 = (map.x0 - centre) / block;
    const float y0 = (map.y0 - centre - (halvings > 2 ? 0.5f : 0)) / block;
    const float right = (float)(width - 1), bottom = (float)(height - 1);
    faceaa_box cells;
    covered_cells(x0, a * right, -b * bottom, image->width >> halvings, most, &cells.x,
                  &cells.width);
    covered_cells(y0, b * right, a * bottom, image->height >> halvings, most, &cells.y,
                  &cells.height);

    const int channels = faceaa_is_luma_view(image) ? 1 : image->channels;
    const size_t stride = (size_t)cells.width * channels;
    uint8_t *reduced = faceaa_carve(&scratch, (cells.height + 1) * stride + 2 * PATCH_PADDING);
    uint16_t *sums = faceaa_carve(&scratch, sums_bytes(cells.width, halvings, channels));
    const struct faceaa_patch_kernels *kernels = faceaa_patch_kernels();
    kernels->reduce(image, halvings, cells, reduced, (ptrdiff_t)stride, sums);
    memset(reduced + cells.height * stride, 0, stride + PATCH_PADDING);

    /* These bounds keep every position within 32 bits; no useful map comes near them. */
    const float farthest = 16000, longest_step = 8;
    const int32_t along_x = fixed_point(a, longest_step), along_y = fixed_point(b, longest_step);
    const faceaa_sampling_grid grid = {fixed_point(x0 - (float)cells.x, farthest),
                                       fixed_point(y0 - (float)cells.y, farthest),
                                       along_x,
                                       along_y,
                                       -along_y,
                                       along_x};
    const faceaa_image source = {reduced, (ptrdiff_t)stride, cells.width, cells.height, channels};
    kernels->sample(&source, grid, patch, width, height);
}

size_t faceaa_blocks_scratch_bytes(int width) {
    return faceaa_carved_bytes(sums_bytes(width, 0, 1));
}

void faceaa_average_blocks(const faceaa_image *gray, int side, uint8_t *means, void *scratch) {
    int halvings = 0;
    while (1 << halvings < side) halvings++;
    const faceaa_box cells = {0, 0, gray->width / side, gray->height / side};
    faceaa_patch_kernels()->reduce(gray, halvings, cells, means, cells.width,
                                   faceaa_carve(&scratch, sums_bytes(gray->width, 0, 1)));
}
