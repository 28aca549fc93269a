#include "kernels/descriptor.h"

#include <math.h>

#define DESCRIPTOR_MAX_WIDTH ((DESCRIPTOR_MAX_COLUMNS + 2) * DESCRIPTOR_CELL)
#define DESCRIPTOR_RESPONSE_SHIFT 6
/* Added to a cell's sum, so that a flat cell fades out: about half a grey level of noise. */
#define DESCRIPTOR_FLAT_SUM 300000.0f

/* One coordinate of each pixel along a row of nodes, in eighths of a node's unit. */
static void descriptor_spread(const int32_t *nodes, int gaps, int32_t *positions) {
    for (int gap = 0; gap < gaps; gap++)
        for (int x = 0; x < DESCRIPTOR_CELL; x++)
            positions[gap * DESCRIPTOR_CELL + x] =
                nodes[gap] * (DESCRIPTOR_CELL - x) + nodes[gap + 1] * x;
}

static void descriptor_warp(const uint8_t *patch, const int32_t *nodes, int columns, int rows,
                            const int16_t *tones, int16_t *view) {
    const int across = descriptor_nodes(columns), down = descriptor_nodes(rows);
    const int width = (across - 1) * DESCRIPTOR_CELL;
    int32_t edges[2][2][DESCRIPTOR_MAX_WIDTH] = {0}; /* x and y, along the nodes above and below */
    int32_t offsets[DESCRIPTOR_MAX_WIDTH], shares[2][DESCRIPTOR_MAX_WIDTH],
        levels[DESCRIPTOR_MAX_WIDTH];
    uint16_t upper[DESCRIPTOR_MAX_WIDTH] = {0}, lower[DESCRIPTOR_MAX_WIDTH] = {0};

    for (int row = 0; row < (down - 1) * DESCRIPTOR_CELL; row++, view += width) {
        const int gap = row / DESCRIPTOR_CELL, below = row % DESCRIPTOR_CELL,
                  above = DESCRIPTOR_CELL - below;
        for (int i = 0; i < 4 && !below; i++)
            descriptor_spread(nodes + (i / 2 * down + gap + i % 2) * across, across - 1,
                              edges[i / 2][i % 2]);
        for (int i = 0; i < width; i += LANES_32) {
            const vi32 x =
                (vi32_load(edges[0][0] + i) * above + vi32_load(edges[0][1] + i) * below) >> 6;
            const vi32 y =
                (vi32_load(edges[1][0] + i) * above + vi32_load(edges[1][1] + i) * below) >> 6;
            vi32_store(offsets + i, (y >> DESCRIPTOR_NODE_BITS) * DESCRIPTOR_PATCH_SIDE +
                                        (x >> DESCRIPTOR_NODE_BITS));
            vi32_store(shares[0] + i, (x & 127) * 0xffff + 128); /* the pair 128 - f, f */
            vi32_store(shares[1] + i, (y & 127) * 0xffff + 128);
        }
        for (int i = 0; i < width; i++) {
            memcpy(upper + i, patch + offsets[i], 2);
            memcpy(lower + i, patch + offsets[i] + DESCRIPTOR_PATCH_SIDE, 2);
        }
        for (int i = 0; i < width; i += LANES_32) {
            const vi32 a = vi32_load_u16(upper + i), b = vi32_load_u16(lower + i);
            const vi32 top = vi32_dot_pairs((a | a << 8) & 0xff00ff, vi32_load(shares[0] + i));
            const vi32 bottom = vi32_dot_pairs((b | b << 8) & 0xff00ff, vi32_load(shares[0] + i));
            vi32_store(levels + i,
                       vi32_dot_pairs(top | bottom << 16, vi32_load(shares[1] + i)) >> 12);
        }
        for (int i = 0; i < width; i++) view[i] = tones[levels[i]];
    }
}

/* Adds a cell's four responses along a row to its own sums and to both neighbours'. */
VECTOR_INLINE void descriptor_add_tent(int32_t *sums, vi32 a, vi32 b, vi32 c, vi32 d) {
    const vi32 left = 3 * a + b, right = c + 3 * d, own = 8 * (a + b + c + d) - left - right;
    vi32_store(sums - DESCRIPTOR_CHANNELS, vi32_load(sums - DESCRIPTOR_CHANNELS) + left);
    vi32_store(sums, vi32_load(sums) + own);
    vi32_store(sums + DESCRIPTOR_CHANNELS, vi32_load(sums + DESCRIPTOR_CHANNELS) + right);
}

VECTOR_INLINE vi32 descriptor_positive(vi32 value) { return value & ~(value >> 31); }

/* Lanes are filters. Four pixels and two vectors of filters share their loads. */
VECTOR_INLINE void descriptor_filter_cell(const int16_t *pixels, int width, const int16_t *filters,
                                          int side, int32_t *sums) {
    vi32 responses[2][4] = {0};
    for (int y = 0; y < side; y++, pixels += width) {
        for (int x = 0; x < side; x += 2, filters += 2 * DESCRIPTOR_FILTERS) {
            const vi32 first = vi32_load_pairs(filters),
                       second = vi32_load_pairs(filters + 2 * LANES_32);
            for (int i = 0; i < 4; i++) {
                const vi32 pair = vi32_splat_pair(pixels + x + 2 * i);
                responses[0][i] += vi32_dot_pairs(pair, first);
                responses[1][i] += vi32_dot_pairs(pair, second);
            }
        }
    }
    for (int group = 0; group < 2; group++, sums += LANES_32) {
        vi32 up[4], down[4];
        for (int i = 0; i < 4; i++) {
            const vi32 response = responses[group][i] >> DESCRIPTOR_RESPONSE_SHIFT;
            up[i] = descriptor_positive(response);
            down[i] = up[i] - response;
        }
        descriptor_add_tent(sums, up[0], up[1], up[2], up[3]);
        descriptor_add_tent(sums + DESCRIPTOR_FILTERS, down[0], down[1], down[2], down[3]);
    }
}

static void descriptor_pool(const int16_t *view, int columns, int rows, const int16_t *filters,
                            int filter_side, int32_t *cells) {
    const int width = (descriptor_nodes(columns) - 1) * DESCRIPTOR_CELL,
              count = columns * DESCRIPTOR_CHANNELS;
    int32_t padded[(DESCRIPTOR_MAX_COLUMNS + 2) * DESCRIPTOR_CHANNELS],
        *line = padded + DESCRIPTOR_CHANNELS;
    memset(cells, 0, sizeof *cells * (size_t)(rows * count));
    for (int y = 0; y < 4 * rows; y++) {
        memset(padded, 0, sizeof *padded * (size_t)(count + 2 * DESCRIPTOR_CHANNELS));
        for (int column = 0; column < columns; column++)
            for (int filter = 0; filter < DESCRIPTOR_FILTERS; filter += 2 * LANES_32)
                descriptor_filter_cell(view + 2 * y * width + column * DESCRIPTOR_CELL, width,
                                       filters + 2 * filter, filter_side,
                                       line + column * DESCRIPTOR_CHANNELS + filter);
        const int above = (y + 2) / 4 - 1, share_below = (y + 2) % 4 * 2 + 1;
        for (int row = max_int(above, 0); row < min_int(above + 2, rows); row++) {
            const int share = row == above ? 8 - share_below : share_below;
            int32_t *sums = cells + row * count;
            for (int i = 0; i < count; i += LANES_32)
                vi32_store(sums + i, vi32_load(sums + i) + vi32_load(line + i) * share);
        }
    }
}

static float descriptor_gain(const int32_t *cell) {
    int64_t sum = 0;
    for (int i = 0; i < DESCRIPTOR_CHANNELS; i++) sum += cell[i];
    return DESCRIPTOR_FEATURE_SCALE / sqrtf((float)sum + DESCRIPTOR_FLAT_SUM);
}

static void descriptor_blend(const int32_t *left, const int32_t *right, const float weights[2],
                             const float *mean, int16_t *features) {
    const float left_gain = weights[0] * descriptor_gain(left),
                right_gain = weights[1] * descriptor_gain(right);
    const float seen = weights[0] + weights[1],
                offset = 2 * DESCRIPTOR_FEATURE_SCALE; /* to round by truncation */
    for (int i = 0; i < DESCRIPTOR_CHANNELS; i++) {
        const float value = sqrtf((float)left[i]) * left_gain +
                            sqrtf((float)right[i]) * right_gain - mean[i] * seen;
        features[i] = (int16_t)((int32_t)(value + (offset + 0.5f)) - (int32_t)offset);
    }
}

/* 2 * LANES_32 weights, two to a lane. */
VECTOR_INLINE vi32 descriptor_weight_pairs(const int8_t *weights) {
    int16_t wide[2 * LANES_32];
    for (int i = 0; i < 2 * LANES_32; i += LANES_16)
        vi16_store(wide + i, vi16_load_i8(weights + i));
    return vi32_load_pairs(wide);
}

static void descriptor_project(const int16_t *features, int count, const int8_t *weights,
                               int dimension, int32_t *sums) {
    for (int row = 0; row < dimension; row += 4, weights += 4 * count) {
        vi32 totals[4] = {0};
        for (int i = 0; i < count; i += 2 * LANES_32)
            for (int j = 0; j < 4; j++)
                totals[j] += vi32_dot_pairs(vi32_load_pairs(features + i),
                                            descriptor_weight_pairs(weights + j * count + i));
        for (int j = 0; j < 4; j++) {
            int32_t lanes[LANES_32];
            vi32_store(lanes, totals[j]);
            sums[row + j] = 0;
            for (int lane = 0; lane < LANES_32; lane++) sums[row + j] += lanes[lane];
        }
    }
}

FACEAA_DEFINE_KERNELS(descriptor) = {descriptor_warp, descriptor_pool, descriptor_blend,
                                     descriptor_project};
