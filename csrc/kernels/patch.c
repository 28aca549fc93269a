#include "kernels/patch.h"

VECTOR_INLINE void patch_sum_rows(const uint8_t *top, ptrdiff_t step, int rows, int count,
                                  uint16_t *sums) {
    int x = 0;
    for (; x + LANES_16 <= count; x += LANES_16) {
        vu16 sum = vu16_load_u8(top + x);
        for (int row = 1; row < rows; row++) sum += vu16_load_u8(top + row * step + x);
        vu16_store(sums + x, sum);
    }
    for (; x < count; x++) {
        sums[x] = 0;
        for (int row = 0; row < rows; row++) sums[x] += top[row * step + x];
    }
}

/* Adds neighbouring pixels in place, leaving `count` values. */
static void patch_halve(uint16_t *sums, int count, int channels) {
    if (channels > 1) {
        for (int x = 0; x < count; x += channels)
            for (int c = 0; c < channels; c++)
                sums[x + c] = sums[2 * x + c] + sums[2 * x + channels + c];
        return;
    }
    for (int x = 0; x < count; x += LANES_32) {
        const vi32 pairs = vi32_load_pairs((const int16_t *)sums + 2 * x);
        /* Sign extension keeps the low 16 bits of sums past 32767 through the narrowing store. */
        vi32_store_i16((int16_t *)sums + x, (vi32)((vu32)pairs * 0x10001u) >> 16);
    }
}

static void patch_reduce(const faceaa_image *image, int halvings, faceaa_box cells,
                         uint8_t *reduced, ptrdiff_t stride, uint16_t *sums) {
    /* Four rows of a block, evenly spread, stand for all of them. */
    const int row_bits = min_int(halvings, 2), skip = 1 << (halvings - row_bits);
    const int count = cells.width * image->channels, shift = halvings + row_bits;
    for (int y = 0; y < cells.height; y++, reduced += stride) {
        const uint8_t *top = image->pixels +
                             (((cells.y + y) << halvings) + skip / 2) * image->stride +
                             (cells.x << halvings) * image->channels;
        if (!halvings) {
            memcpy(reduced, top, (size_t)count);
            continue;
        }
        if (row_bits == 1)
            patch_sum_rows(top, image->stride, 2, count << halvings, sums);
        else
            patch_sum_rows(top, skip * image->stride, 4, count << halvings, sums);
        for (int left = halvings - 1; left >= 0; left--)
            patch_halve(sums, count << left, image->channels);
        const vu16 half = vu16_splat((uint16_t)(1 << (shift - 1)));
        for (int x = 0; x < count; x += LANES_16)
            vu16_store_u8(reduced + x, (vu16)(vu16_load(sums + x) + half) >> shift);
    }
}

VECTOR_INLINE void patch_sample_channels(const faceaa_image *source, faceaa_sampling_grid grid,
                                         uint8_t *patch, int width, int height, int channels) {
    enum { RUN = 64 };
    const vi32 zero = vi32_splat(0), lanes = vi32_lane_numbers();
    const vi32 last_x = vi32_splat((source->width - 1) << PATCH_FRACTION_BITS);
    const vi32 last_y = vi32_splat((source->height - 1) << PATCH_FRACTION_BITS);
    const int32_t stride = (int32_t)source->stride;
    int32_t offsets[RUN], across[RUN], down[RUN];
    uint16_t upper[RUN] = {0}, lower[RUN] = {0};
    uint8_t values[RUN];

    for (int row = 0; row < height; row++) {
        for (int first = 0; first < width; first += RUN) {
            const int count = min_int(RUN, width - first);
            for (int i = 0; i < count; i += LANES_32) {
                const vi32 column = lanes + (first + i);
                vi32 x = column * grid.along_x + (grid.x + row * grid.down_x);
                vi32 y = column * grid.along_y + (grid.y + row * grid.down_y);
                x = vi32_min(vi32_max(x, zero), last_x) >> (PATCH_FRACTION_BITS - 7);
                y = vi32_min(vi32_max(y, zero), last_y) >> (PATCH_FRACTION_BITS - 7);
                vi32_store(offsets + i, (y >> 7) * stride + (x >> 7) * channels);
                vi32_store(across + i, (x & 127) * 0xffff + 128); /* the pair 128 - f, f */
                vi32_store(down + i, (y & 127) * 0xffff + 128);
            }
            for (int c = 0; c < channels; c++) {
                /* Scalar loads beat gather instructions, which NEON lacks anyway. */
                for (int i = 0; i < count; i++) {
                    const uint8_t *at = source->pixels + offsets[i] + c;
                    upper[i] = (uint16_t)(at[0] | at[channels] << 8);
                    at += stride;
                    lower[i] = (uint16_t)(at[0] | at[channels] << 8);
                }
                for (int i = 0; i < count; i += LANES_32) {
                    const vi32 weights = vi32_load(across + i);
                    const vi32 a = vi32_load_u16(upper + i), b = vi32_load_u16(lower + i);
                    const vi32 top = vi32_dot_pairs((a | a << 8) & 0xff00ff, weights);
                    const vi32 bottom = vi32_dot_pairs((b | b << 8) & 0xff00ff, weights);
                    const vi32 sum = vi32_dot_pairs(top | bottom << 16, vi32_load(down + i));
                    vi32_store_u8(values + i, (sum + (1 << 13)) >> 14);
                }
                uint8_t *out = patch + (row * width + first) * channels + c;
                for (int i = 0; i < count; i++) out[i * channels] = values[i];
            }
        }
    }
}

static void patch_sample(const faceaa_image *source, faceaa_sampling_grid grid, uint8_t *patch,
                         int width, int height) {
    if (source->channels == 1)
        patch_sample_channels(source, grid, patch, width, height, 1);
    else
        patch_sample_channels(source, grid, patch, width, height, 3);
}

FACEAA_DEFINE_KERNELS(patch) = {patch_reduce, patch_sample};
