#include "kernels/upright.h"
#include "kernels/luma.h"
#include "vector/bytes.h"

/* A tile is a cache line high, so that each of its columns fills one line of the output. */
enum { UPRIGHT_TILE_HEIGHT = 64, UPRIGHT_TILE_WIDTH = 256, UPRIGHT_RUN = 2048 };

/* One vector of samples as 8-bit full range. */
VECTOR_INLINE vu8 upright_convert(const uint8_t *from, int bits, int limited) {
    vu8 value;
    if (bits == 8) {
        value = vu8_load(from);
    } else {
        uint8_t narrow[LANES_8];
        for (int i = 0; i < LANES_8; i += LANES_16) {
            vu16 deep;
            memcpy(&deep, from + 2 * i, sizeof deep);
            /* Limited range scales by a power of two, so it rounds; full range ends at all ones. */
            deep = (vu16)(((deep >> (bits - 9)) & 511) + (uint16_t)limited) >> 1;
            vu16_store_u8(narrow + i, deep - (deep >> 8));
        }
        value = vu8_load(narrow);
    }
    if (!limited) return value;
    value = vu8_min(vu8_max(value, vu8_splat(16)), vu8_splat(235)) - 16;
    /* 255 / 219 is 1 + 12 / 73. */
    return value + vu8_from_even_odd((vu16)(vu8_even(value) * 12 + 36) / 73,
                                     (vu16)(vu8_odd(value) * 12 + 36) / 73);
}

VECTOR_INLINE void upright_run_as(const uint8_t *from, int count, int bits, int limited,
                                  uint8_t *out) {
    const int size = bits > 8 ? 2 : 1;
    if (count < LANES_8) {
        uint8_t padded[2 * LANES_8] = {0};
        memcpy(padded, from, (size_t)(count * size));
        const vu8 value = upright_convert(padded, bits, limited);
        memcpy(out, &value, (size_t)count);
        return;
    }
    const int last = count - LANES_8;
    for (int x = 0; x < last; x += LANES_8)
        vu8_store(out + x, upright_convert(from + x * size, bits, limited));
    vu8_store(out + last, upright_convert(from + last * size, bits, limited));
}

static void upright_run(const faceaa_luma_plane *plane, int x, int y, int count, uint8_t *out) {
    const uint8_t *row = (const uint8_t *)plane->samples + y * plane->stride;
    if (plane->bits > 8)
        upright_run_as(row + 2 * x, count, plane->bits, plane->limited_range != 0, out);
    else if (plane->limited_range)
        upright_run_as(row + x, count, 8, 1, out);
    else
        upright_run_as(row + x, count, 8, 0, out);
}

static void upright_copy(const faceaa_luma_plane *plane, int reversed, uint8_t *out,
                         ptrdiff_t stride) {
    uint8_t run[UPRIGHT_RUN];
    for (int y = 0; y < plane->height; y++) {
        if (!reversed) {
            upright_run(plane, 0, y, plane->width, out + y * stride);
            continue;
        }
        for (int x = 0; x < plane->width; x += UPRIGHT_RUN) {
            const int count = min_int(UPRIGHT_RUN, plane->width - x);
            uint8_t *to = out + y * stride + (plane->width - x - count);
            upright_run(plane, x, y, count, run);
            for (int i = 0; i < count; i++)
                to[i] = run[count - 1 - i]; /* compilers vectorise this */
        }
    }
}

static void upright_transpose(const faceaa_luma_plane *plane, uint8_t *out, ptrdiff_t stride) {
    uint8_t tile[UPRIGHT_TILE_HEIGHT][UPRIGHT_TILE_WIDTH] = {{0}};
    uint8_t turned[LANES_8][UPRIGHT_TILE_HEIGHT];
    for (int top = 0; top < plane->height; top += UPRIGHT_TILE_HEIGHT) {
        const int height = min_int(UPRIGHT_TILE_HEIGHT, plane->height - top);
        for (int left = 0; left < plane->width; left += UPRIGHT_TILE_WIDTH) {
            const int width = min_int(UPRIGHT_TILE_WIDTH, plane->width - left);
            for (int y = 0; y < height; y++) upright_run(plane, left, top + y, width, tile[y]);
            for (int x = 0; x < width; x += LANES_8) {
                for (int y = 0; y < height; y += TRANSPOSE_ROWS) {
                    vu8 rows[TRANSPOSE_ROWS];
                    for (int i = 0; i < TRANSPOSE_ROWS; i++) rows[i] = vu8_load(&tile[y + i][x]);
                    vu8_transpose(rows);
                    for (int i = 0; i < TRANSPOSE_ROWS; i++)
                        for (int block = 0; block < LANES_8; block += TRANSPOSE_ROWS)
                            memcpy(&turned[block + i][y], (const uint8_t *)&rows[i] + block,
                                   TRANSPOSE_ROWS);
                }
                for (int i = 0; i < min_int(LANES_8, width - x); i++) {
                    uint8_t *to = out + (left + x + i) * stride + top;
                    if (height == UPRIGHT_TILE_HEIGHT)
                        memcpy(to, turned[i], UPRIGHT_TILE_HEIGHT);
                    else
                        memcpy(to, turned[i], (size_t)height);
                }
            }
        }
    }
}

static void upright_luma(const uint8_t *restrict bgr, ptrdiff_t count, uint8_t *restrict out) {
    ptrdiff_t x = 0;
    for (; x + LANES_16 + LUMA_OVERREAD <= count; x += LANES_16) {
        fetch_line_ahead(bgr + 3 * (x + 512 < count ? x + 512 : x));
        vu16_store_u8(out + x, vu16_load_luma(bgr + 3 * x));
    }
    if (x) { /* one more vector steps back over pixels that are done */
        x = count - LUMA_OVERREAD;
        vu16_store_u8(out + x - LANES_16, vu16_load_luma(bgr + 3 * (x - LANES_16)));
    }
    for (; x < count; x++) out[x] = faceaa_luma_of(bgr + 3 * x);
}

FACEAA_DEFINE_KERNELS(upright) = {upright_copy, upright_transpose, upright_luma};
