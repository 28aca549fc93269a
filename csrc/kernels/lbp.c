#include "kernels/lbp.h"

#include "base/luma.h"

static void lbp_compare_pixels(const uint8_t *centre, const uint8_t *const neighbours[4], int count,
                               int keep, uint8_t *codes) {
    const uint8_t *const at[4] = {neighbours[0], neighbours[1], neighbours[2], neighbours[3]};
    for (int i = 0; i < count; i += LANES_8) {
        const vu8 middle = vu8_load(centre + i);
        vu8 code = keep ? (vu8)(vu8_load(codes + i) << 4) : vu8_splat(0);
        for (int k = 0; k < 4; k++)
            code |= VECTOR_MASK(vu8, vu8_load(at[k] + i) >= middle) & (uint8_t)(8 >> k);
        vu8_store(codes + i, code);
    }
}

VECTOR_INLINE vu32 lbp_load_fours(const uint8_t *from) {
    vu32 fours;
    memcpy(&fours, from, sizeof fours);
    return fours;
}

VECTOR_INLINE vf32 lbp_phase(vu32 fours, int phase) {
    return vf32_from_i32((vi32)(fours >> 8 * phase & 255));
}

/* The blended value of the pixel at `position`, and of every fourth after it. */
VECTOR_INLINE ptrdiff_t lbp_place(const faceaa_lbp_quad *quad, ptrdiff_t position) {
    return (position & 3) * quad->phase_stride + (position >> 2);
}

VECTOR_INLINE void lbp_compare_phase(const uint8_t *centre, faceaa_lbp_quad quad, ptrdiff_t near,
                                     int phase, int count, uint8_t *codes) {
    const ptrdiff_t first = quad.first + phase;
    const ptrdiff_t nears[2] = {lbp_place(&quad, first - near), lbp_place(&quad, first + near)};
    const ptrdiff_t fars[2] = {lbp_place(&quad, first - quad.far),
                               lbp_place(&quad, first + quad.far)};
    for (ptrdiff_t i = 0; 4 * i < count; i += LANES_32) {
        const vf32 level = lbp_phase(lbp_load_fours(centre + 4 * i), phase) * quad.centre_weight;
        vu32 code = phase == 3 ? vu32_splat(0) : lbp_load_fours(codes + 4 * i) << 4;
        for (int k = 0; k < 4; k++) {
            const float *row = (k < 2 ? quad.before : quad.after) + i;
            const vf32 needed = level - vf32_load(row + nears[k % 2]) * quad.near_weight;
            code += code - VECTOR_MASK(vu32, vf32_load(row + fars[k % 2]) >= needed);
        }
        memcpy(codes + 4 * i, &code, sizeof code);
    }
}

VECTOR_INLINE void lbp_compare_quad_at(const uint8_t *centre, faceaa_lbp_quad quad, ptrdiff_t near,
                                       int count, uint8_t *codes) {
    lbp_compare_phase(centre, quad, near, 3, count, codes);
    lbp_compare_phase(centre, quad, near, 2, count, codes);
    lbp_compare_phase(centre, quad, near, 1, count, codes);
    lbp_compare_phase(centre, quad, near, 0, count, codes);
}

static void lbp_compare_quad(const uint8_t *centre, const faceaa_lbp_quad *quad, int count,
                             uint8_t *codes) {
    /* At a radius of 1, both sides share their near sample. */
    if (quad->near)
        lbp_compare_quad_at(centre, *quad, quad->near, count, codes);
    else
        lbp_compare_quad_at(centre, *quad, 0, count, codes);
}

static void lbp_join(const uint8_t *upper, int count, uint8_t *codes) {
    for (int i = 0; i < count; i += LANES_8)
        vu8_store(codes + i, (vu8)(vu8_load(upper + i) << 4) | vu8_load(codes + i));
}

static void lbp_blend(const uint8_t *near, const uint8_t *far, float fraction, int count,
                      float *blended, ptrdiff_t phase_stride) {
    for (ptrdiff_t i = 0; 4 * i < count; i += LANES_32) {
        const vu32 from = lbp_load_fours(near + 4 * i), to = lbp_load_fours(far + 4 * i);
        for (int phase = 0; phase < 4; phase++)
            vf32_store(blended + phase * phase_stride + i,
                       lbp_phase(from, phase) * (1 - fraction) + lbp_phase(to, phase) * fraction);
    }
}

VECTOR_INLINE uint16_t lbp_luma_pair(const uint8_t *bgr) {
    return (uint16_t)(faceaa_luma_of(bgr) | faceaa_luma_of(bgr + 3) << 8);
}

/* With the corners aligned every weight is a whole number of 63rds, so sums are exact. No quotient
 * by 63 * 63 lies nearer to a half than 1e-4, which float32 resolves. */
static void lbp_crop(const faceaa_image *gray, faceaa_box box, uint8_t *crop) {
    enum { SIDE = FACEAA_LBP_CROP_SIDE, STEPS = SIDE - 1 };
    const int is_view = faceaa_is_luma_view(gray);
    int32_t columns[SIDE], across[SIDE];
    uint16_t upper[SIDE], lower[SIDE];
    for (int x = 0; x < SIDE; x++) {
        const int position = x * (box.width - 1);
        columns[x] = min_int(position / STEPS, box.width - 2);
        across[x] = (position - columns[x] * STEPS) * 0xffff + STEPS; /* the pair 63 - f, f */
    }
    for (int y = 0; y < SIDE; y++, crop += SIDE) {
        const int position = y * (box.height - 1), row = min_int(position / STEPS, box.height - 2);
        const vi32 down = vi32_splat((position - row * STEPS) * 0xffff + STEPS);
        const uint8_t *top =
            gray->pixels + (box.y + row) * gray->stride + box.x * (is_view ? 3 : 1);
        const uint8_t *bottom = top + gray->stride;
        if (is_view) {
            for (int x = 0; x < SIDE; x++) {
                upper[x] = lbp_luma_pair(top + 3 * columns[x]);
                lower[x] = lbp_luma_pair(bottom + 3 * columns[x]);
            }
        } else {
            for (int x = 0; x < SIDE; x++) {
                memcpy(upper + x, top + columns[x], 2);
                memcpy(lower + x, bottom + columns[x], 2);
            }
        }
        for (int x = 0; x < SIDE; x += LANES_32) {
            const vi32 both =
                (vi32)((vu32)vi32_load_u16(lower + x) << 16) | vi32_load_u16(upper + x);
            const vi32 left = vi32_dot_pairs(both & 0xff00ff, down);
            const vi32 right = vi32_dot_pairs(both >> 8 & 0xff00ff, down);
            const vf32 sum =
                vf32_from_i32(vi32_dot_pairs(left | right << 16, vi32_load(across + x)));
            vi32_store_u8(crop + x, vi32_from_f32(sum * (1.0f / (STEPS * STEPS)) + 0.5f));
        }
    }
}

FACEAA_DEFINE_KERNELS(lbp) = {lbp_compare_pixels, lbp_compare_quad, lbp_join, lbp_blend, lbp_crop};
