#include "kernels/resize.h"

#include "vector/granules.h"

/* Takes `length` source pixels from `origin` on to another length. The image has `limit` pixels. */
typedef struct {
    int origin, length, limit;
    double scale;
} resize_axis;

typedef struct {
    const faceaa_image *image;
    resize_axis down;
    int width;
    int loads;         /* of 16 source bytes for each granule of output; 0 to read pixel by pixel */
    int32_t *lefts;    /* the first of the two source pixels of each column */
    uint16_t *weights; /* of the second, in 256ths */
    uint16_t *staged[2]; /* with no loads, each column's pair of pixels from the two rows */
    int32_t *starts;     /* of each load */
    uint8_t *picks;      /* where each load's bytes go */
} resizer;

static resize_axis resize_axis_of(int origin, int length, int limit, int new_length) {
    return (resize_axis){origin, length, limit, 1 / ((double)new_length / length)};
}

/* The first of two neighbouring source pixels. Outside the box, and the image, their edges repeat.
 */
VECTOR_INLINE int resize_tap(resize_axis axis, int index, int *weight) {
    const double position = axis.scale * (index + 0.5) - 0.5, rounder = 0x1.8p52;
    const int whole = (int)position, tap = axis.origin + min_int(whole, axis.length - 1);
    const int between = position >= 0 && whole < axis.length - 1 && tap >= 0;
    *weight = between ? (int)((position - whole) * 256 + rounder - rounder) : 0;
    if (tap < axis.limit - 1) return max_int(tap, 0);
    *weight = axis.limit > 1 ? 256 : 0;
    return max_int(axis.limit - 2, 0);
}

static void resize_begin(resizer *self, const faceaa_image *image, faceaa_box box, int width,
                         int height, void *scratch) {
    const size_t padded = round_up((size_t)width, LANES_16);
    const resize_axis across = resize_axis_of(box.x, box.width, image->width, width);
    *self = (resizer){.image = image,
                      .width = width,
                      .down = resize_axis_of(box.y, box.height, image->height, height)};
    self->lefts = faceaa_carve(&scratch, padded * sizeof *self->lefts);
    self->weights = faceaa_carve(&scratch, padded * sizeof *self->weights);
    for (int x = 0, weight; x < (int)padded; x++) {
        self->lefts[x] = resize_tap(across, min_int(x, width - 1), &weight);
        self->weights[x] = (uint16_t)weight;
    }
    for (int row = 0; row < 2; row++)
        self->staged[row] = memset(faceaa_carve(&scratch, 2 * padded), 0, 2 * padded);
#if VECTOR_PICKS_BYTES
    if (image->width < 16) return;
    int columns = 8; /* whose pixels lie within 16 bytes */
    while ((columns - 1) * across.scale > 13.99) columns /= 2;
    if (columns < 4) return;
    self->loads = 8 / columns;
    self->starts = faceaa_carve(&scratch, padded * sizeof *self->starts);
    self->picks = faceaa_carve(&scratch, padded * 16);
    memset(self->picks, 128, padded * 2 * (size_t)self->loads);
    int32_t *start = self->starts;
    uint8_t *picks = self->picks;
    for (const int32_t *lefts = self->lefts; lefts < self->lefts + padded; lefts += LANES_16)
        for (int load = 0; load < self->loads; load++, picks += VECTOR_BYTES)
            for (int first = load * columns; first < LANES_16; first += 8, start++) {
                *start = min_int(lefts[first], image->width - 16);
                for (int x = first; x < first + columns; x++) {
                    const uint16_t pair = (uint16_t)((lefts[x] - *start) * 0x101 + 0x100);
                    memcpy(picks + 2 * x, &pair, sizeof pair);
                }
            }
#endif
}

/* Fetches each column's two pixels from both rows. Where columns lie far apart, that is quicker
 * than picking them from vectors. A whole row comes first, so that no vector waits for these
 * stores. */
VECTOR_INLINE void resize_stage_pairs(const resizer *plan, const uint8_t *const rows[2]) {
    const uint8_t *upper = rows[0], *lower = rows[1];
    uint16_t *of_upper = plan->staged[0], *of_lower = plan->staged[1];
    if (plan->image->width == 1) {
        for (int x = 0; x < plan->width; x++) of_upper[x] = *upper, of_lower[x] = *lower;
        return;
    }
    enum { STEP = LANES_16 < 4 ? 1 : 4 };
    for (ptrdiff_t first = 0; first < plan->width; first += STEP)
        for (ptrdiff_t x = first; x < first + STEP; x++) {
            const ptrdiff_t left = plan->lefts[x];
            memcpy(of_upper + x, upper + left, 2);
            memcpy(of_lower + x, lower + left, 2);
        }
}

/* From two source rows, of which the second weighs `weight` 256ths. */
VECTOR_INLINE void resize_between(const resizer *self, const uint8_t *const rows[2], int weight,
                                  uint8_t *out, int loads) {
    const resizer plan = *self; /* a copy, which the stores cannot alias */
    if (!loads) resize_stage_pairs(&plan, rows);
    for (size_t x = 0; x < (size_t)plan.width; x += LANES_16) {
        vu16 pairs[2] = {0};
        for (int row = 0; !loads && row < 2; row++) pairs[row] = vu16_load(plan.staged[row] + x);
#if VECTOR_PICKS_BYTES
        for (int load = 0; load < loads; load++)
            for (int row = 0; row < 2; row++) {
                const size_t index = x / LANES_16 * loads + load;
                const void *from[GRANULES];
                for (int i = 0; i < GRANULES; i++)
                    from[i] = rows[row] + plan.starts[index * GRANULES + i];
                pairs[row] |= (vu16)vu8_pick((vu8)vu16_load_granules(from),
                                             vu8_load(plan.picks + index * VECTOR_BYTES));
            }
#endif
        for (int row = 0; row < 2; row++)
            pairs[row] = (vu16)((pairs[row] << 8) + ((pairs[row] >> 8) - (pairs[row] & 255)) *
                                                        vu16_load(plan.weights + x));
        vu16_store_u8(out + x, vu16_mix_to_byte(pairs[0], pairs[1], weight));
    }
}

/* The two source rows of row y. Returns the weight of the second. */
VECTOR_INLINE int resize_source_rows(const resizer *self, int y, const uint8_t *rows[2]) {
    int weight;
    rows[0] = self->image->pixels + resize_tap(self->down, y, &weight) * self->image->stride;
    rows[1] = weight ? rows[0] + self->image->stride : rows[0];
    return weight;
}

/* The rows lie too far apart for the processor to foresee them. */
VECTOR_INLINE void resize_fetch_ahead(const resizer *self, int y) {
    const uint8_t *rows[2];
    resize_source_rows(self, y, rows);
    const ptrdiff_t last = self->lefts[self->width - 1];
    for (ptrdiff_t x = self->lefts[0]; x <= last; x += FACEAA_ALIGNMENT)
        fetch_line_ahead(rows[0] + x), fetch_line_ahead(rows[1] + x);
}

/* May write up to RESIZE_PADDING pixels past the end of the row. */
static void resize_row(const resizer *self, int y, uint8_t *out) {
    const uint8_t *rows[2];
    const int weight = resize_source_rows(self, y, rows);
    resize_fetch_ahead(self, y + 2);
    switch (self->loads) {
    case 1: resize_between(self, rows, weight, out, 1); break;
    case 2: resize_between(self, rows, weight, out, 2); break;
    default: resize_between(self, rows, weight, out, 0);
    }
}
