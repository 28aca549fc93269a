#include "kernels/patch.h"

#include "kernels/luma.h"
#include "vector/bytes.h"

/* The source rows that stand for one row of cells. */
typedef struct {
    const uint8_t *top;
    ptrdiff_t step;  /* bytes from one row to the next */
    ptrdiff_t ahead; /* to the rows of later cells, which the processor does not foresee */
} patch_rows;

/* LANES_16 values from `x` on, summed over the rows. */
VECTOR_INLINE vu16 patch_sum_at(patch_rows from, int rows, int is_view, int x) {
    vu16 sum = {0};
    for (int row = 0; row < rows; row++) {
        const uint8_t *at = from.top + row * from.step + (is_view ? 3 * x : x);
        fetch_line_ahead(at + from.ahead);
        if (is_view && 3 * LANES_16 > FACEAA_ALIGNMENT)
            fetch_line_ahead(at + from.ahead + FACEAA_ALIGNMENT);
        sum += is_view ? vu16_load_luma(at) : vu16_load_u8(at);
    }
    return sum;
}

VECTOR_INLINE void patch_sum_rows(patch_rows from, int rows, int is_view, int count,
                                  uint16_t *sums) {
    const int last = count - LANES_16 - (is_view ? LUMA_OVERREAD : 0);
    int x = 0;
    if (last >= 0) {
        for (; x < last; x += LANES_16) vu16_store(sums + x, patch_sum_at(from, rows, is_view, x));
        vu16_store(sums + last, patch_sum_at(from, rows, is_view, last));
        x = last + LANES_16;
    }
    for (; x < count; x++) {
        sums[x] = 0;
        for (int row = 0; row < rows; row++) {
            const uint8_t *pixels = from.top + row * from.step;
            sums[x] += is_view ? faceaa_luma_of(pixels + 3 * x) : pixels[x];
        }
    }
}

/* The sums of grey rows and the first halving in one pass, for `count` of LANES_8 or more. */
VECTOR_INLINE void patch_sum_pairs(patch_rows from, int rows, int count, uint16_t *sums) {
    for (int next = 0; next < count; next += LANES_8) {
        const int x = min_int(next, count - LANES_8);
        vu16 sum = {0};
        for (int row = 0; row < rows; row++) {
            const uint8_t *at = from.top + row * from.step + x;
            fetch_line_ahead(at + from.ahead);
            const vu8 pixels = vu8_load(at);
            sum += (vu16)(vu8_even(pixels) + vu8_odd(pixels));
        }
        vu16_store(sums + x / 2, sum);
    }
}

/* Sums `count` values over the rows. Returns how many times it has halved them as well. */
VECTOR_INLINE int patch_sum(const faceaa_image *image, patch_rows from, int rows, int count,
                            uint16_t *sums) {
    if (faceaa_is_luma_view(image)) {
        patch_sum_rows(from, rows, 1, count, sums);
    } else if (LANES_8 > 1 && rows > 1 && image->channels == 1 && count >= LANES_8) {
        patch_sum_pairs(from, rows, count, sums);
        return 1;
    } else {
        patch_sum_rows(from, rows, 0, count, sums);
    }
    return 0;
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
    const int is_view = faceaa_is_luma_view(image), channels = is_view ? 1 : image->channels;
    const int count = cells.width * channels, shift = halvings + row_bits;
    const int cells_ahead = 8 >> row_bits;
    for (int y = 0; y < cells.height; y++, reduced += stride) {
        const patch_rows from = {
            image->pixels + (((cells.y + y) << halvings) + skip / 2) * image->stride +
                (cells.x << halvings) * (is_view ? 3 : channels),
            skip * image->stride,
            (min_int(cells_ahead, cells.height - 1 - y) << halvings) * image->stride};
        if (!halvings && !is_view) {
            memcpy(reduced, from.top, (size_t)count);
            continue;
        }
        const int done = row_bits == 0   ? patch_sum(image, from, 1, count, sums)
                         : row_bits == 1 ? patch_sum(image, from, 2, count << 1, sums)
                                         : patch_sum(image, from, 4, count << halvings, sums);
        for (int left = halvings - done - 1; left >= 0; left--)
            patch_halve(sums, count << left, channels);
        const vu16 half = vu16_splat((uint16_t)((1 << shift) / 2));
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
