#include "kernels/life.h"

#include "vector/pair_sums.h"

/* All ones, but for the first and last pixel of a row. */
VECTOR_INLINE vi32 life_inner_columns(int first) {
    const vi32 column = vi32_lane_numbers() + first;
    return VECTOR_MASK(vi32, column > 0) & VECTOR_MASK(vi32, column < LIFE_SIDE - 1);
}

VECTOR_INLINE void life_clear_outer_rows(int16_t *plane) {
    memset(plane, 0, LIFE_SIDE * sizeof *plane);
    memset(plane + LIFE_AREA - LIFE_SIDE, 0, LIFE_SIDE * sizeof *plane);
}

static void life_expand(const uint8_t *patch, faceaa_life_plane *planes) {
    uint8_t padded[LIFE_AREA + 2]; /* the masked corners read one pixel past each end */
    padded[0] = padded[LIFE_AREA + 1] = 0;
    memcpy(padded + 1, patch, LIFE_AREA);
    for (int plane = 0; plane < LIFE_PLANES; plane++) life_clear_outer_rows(planes[plane]);
    for (int first = 0; first < LIFE_SIDE; first += LANES_16) {
        int16_t columns[LANES_16], masks[LANES_16];
        for (int lane = 0; lane < LANES_16; lane++) {
            columns[lane] = (int16_t)(2 * (first + lane) - (LIFE_SIDE - 1));
            masks[lane] = (int16_t)-(first + lane > 0 && first + lane < LIFE_SIDE - 1);
        }
        const vi16 x = vi16_load(columns), inner = vi16_load(masks);
        for (int row = 1; row < LIFE_SIDE - 1; row++) {
            const int at = row * LIFE_SIDE + first;
            const vi16 y = vi16_splat((int16_t)(2 * row - (LIFE_SIDE - 1)));
            vi16 near[3][3];
            for (int i = 0; i < 3; i++)
                for (int j = 0; j < 3; j++)
                    near[i][j] = (vi16)vu16_load_u8(padded + at + (i - 1) * LIFE_SIDE + j);
            const vi16 value = near[1][1] - 128, twice = near[1][1] + near[1][1];
            const vi16 across = near[1][2] - near[1][0], down = near[2][1] - near[0][1];
            const vi16 terms[LIFE_PLANES] = {across,
                                             down,
                                             value,
                                             vi16_splat(64),
                                             across * x >> 3,
                                             across * y >> 3,
                                             down * x >> 3,
                                             down * y >> 3,
                                             value * x >> 3,
                                             value * y >> 3,
                                             x,
                                             y,
                                             near[1][0] + near[1][2] - twice,
                                             near[0][1] + near[2][1] - twice,
                                             near[0][0] + near[2][2] - near[0][2] - near[2][0]};
            for (int plane = 0; plane < LIFE_PLANES; plane++)
                vi16_store(planes[plane] + at, terms[plane] & inner);
        }
    }
}

static void life_centre(const uint8_t *patch, int16_t *plane) {
    life_clear_outer_rows(plane);
    for (int first = 0; first < LIFE_SIDE; first += LANES_32) {
        const vi32 inner = life_inner_columns(first);
        for (int at = LIFE_SIDE + first; at < LIFE_AREA - LIFE_SIDE; at += LIFE_SIDE)
            vi32_store_i16(plane + at, (vi32_load_u8(patch + at) - 128) & inner);
    }
}

static void life_dots(const int16_t *plane, const int16_t *planes, int count, int32_t *sums) {
    for (int index = 0; index < count; index++, planes += LIFE_AREA) {
        pair_sums even = {0}, odd = {0};
        for (int at = 0; at < LIFE_AREA; at += 4 * LANES_32) {
            const int next = at + 2 * LANES_32;
            even = pair_sums_add(even, vi32_load_pairs(plane + at), vi32_load_pairs(planes + at));
            odd = pair_sums_add(odd, vi32_load_pairs(plane + next), vi32_load_pairs(planes + next));
        }
        int32_t lanes[LANES_32], sum = 0;
        vi32_store(lanes, pair_sums_total(even) + pair_sums_total(odd));
        for (int lane = 0; lane < LANES_32; lane++) sum += lanes[lane];
        sums[index] = sum;
    }
}

static void life_subtract(const int16_t *plane, const int16_t *planes, const float *weights,
                          int16_t *residual) {
    const vf32 limit = vf32_splat(LIFE_LIMIT);
    for (int at = 0; at < LIFE_AREA; at += LANES_32) {
        vf32 value = vf32_from_i32(vi32_load_i16(plane + at));
        for (int index = 0; index < LIFE_PLANES; index++)
            value -= vf32_from_i32(vi32_load_i16(planes + index * LIFE_AREA + at)) * weights[index];
        value = vf32_min(vf32_max(value * (float)LIFE_RESIDUAL_UNIT, -limit), limit);
        vi32_store_i16(residual + at, vi32_from_f32(value));
    }
}

FACEAA_DEFINE_KERNELS(life) = {life_expand, life_centre, life_dots, life_subtract};
