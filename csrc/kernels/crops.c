#include "kernels/crops.h"

#include "kernels/resize.c"
#include "vector/byte_table.h"

static void crops_resize(const faceaa_image *image, faceaa_box box, int side, void *scratch,
                         uint8_t *pixels, uint32_t histogram[256]) {
    resizer resize;
    resize_begin(&resize, image, box, side, side, scratch);
    for (int y = 0; y < side; y++) resize_row(&resize, y, pixels + y * side);

    /* Neighbours are often equal, and one counter would make each wait for the last. */
    enum { TALLIES = 8 };
    uint32_t tallies[TALLIES][256 + 8] = {{0}};
    const uint8_t *end = pixels + side * side;
    for (; end - pixels >= TALLIES; pixels += TALLIES)
        for (int i = 0; i < TALLIES; i++) tallies[i][pixels[i]]++;
    while (pixels < end) tallies[0][*pixels++]++;
    for (int value = 0; value < 256; value++) {
        uint32_t count = 0;
        for (int i = 0; i < TALLIES; i++) count += tallies[i][value];
        histogram[value] = count;
    }
}

static void crops_translate(const uint8_t values[256], const uint8_t *pixels, int count,
                            uint8_t *out) {
    byte_table table;
    byte_table_fill(&table, values);
    int i = 0;
    for (; i + BYTE_TABLE_LANES <= count; i += BYTE_TABLE_LANES)
        byte_table_apply(&table, pixels + i, out + i);
    for (; i < count; i++) out[i] = values[pixels[i]];
}

/* Averages a row of column sums by area. Along it, a source pixel is `columns` units long and a
 * result `width` units. `height` is the weight that each sum has already. */
static void crops_shrink_across(const uint16_t *sums, int width, int height, int columns,
                                uint8_t *out) {
    const uint32_t area = (uint32_t)(width * height);
    uint32_t whole_pixels = 0, before = 0;
    for (int column = 0, x = 0; column < columns; column++) {
        const int end = (column + 1) * width, part = end % columns;
        for (; x < end / columns; x++) whole_pixels += sums[x];
        const uint32_t so_far =
            whole_pixels * (uint32_t)columns + (uint32_t)(part ? part * sums[x] : 0);
        out[column] = (uint8_t)((so_far - before + area / 2) / area);
        before = so_far;
    }
}

/* Down the region, likewise, a source row is `rows` units high and a result `region.height`. */
static void crops_shrink(const uint8_t values[256], const uint8_t *pixels, faceaa_box region,
                         int columns, int rows, uint8_t *out) {
    byte_table table;
    byte_table_fill(&table, values);
    uint8_t line[FACEAA_CROP_SIDE] = {0};
    uint16_t sums[FACEAA_CROP_SIDE] = {0};
    int missing = region.height;
    for (int y = region.y; y < region.y + region.height; y++) {
        for (ptrdiff_t x = 0; x < region.width; x += BYTE_TABLE_LANES)
            byte_table_apply(&table, pixels + y * FACEAA_CROP_SIDE + region.x + x, line + x);
        for (int left = rows, share; left; left -= share) {
            share = min_int(left, missing);
            for (ptrdiff_t x = 0; x < region.width; x += LANES_16)
                vu16_store(sums + x,
                           (vu16)(vu16_load(sums + x) + vu16_load_u8(line + x) * (uint16_t)share));
            if ((missing -= share)) continue;
            crops_shrink_across(sums, region.width, region.height, columns, out);
            memset(sums, 0, sizeof sums);
            out += columns, missing = region.height;
        }
    }
}

FACEAA_DEFINE_KERNELS(crops) = {crops_resize, crops_translate, crops_shrink};
