/* Prepares a band: its integral images, each window's norm, and the blocks of windows worth a look.
 */

/* Blocks in order of position, each starting at a live window. The last is still being filled. */
typedef struct {
    haar_block *next, last;
} haar_block_list;

VECTOR_INLINE haar_block_list haar_begin_blocks(haar_block *blocks) {
    return (haar_block_list){blocks, {-2 * HAAR_MAX_LANES, 0}};
}

/* Adds windows that lie after all those in the list. Writes at most one block. */
VECTOR_INLINE void haar_append(haar_block_list *list, int position, uint32_t live) {
    const int room = clamp_int(list->last.position + LANES_16 - position, 0, LANES_16);
    const uint64_t fitting = live & ((1ull << room) - 1), rest = live ^ fitting;
    list->last.live |= (uint32_t)(fitting << (LANES_16 - room));
    if (!rest) return;
    *list->next = list->last;
    list->next += list->last.live != 0;
    const int first = first_lane_set((uint32_t)rest);
    list->last = (haar_block){position + first, (uint32_t)rest >> first};
}

VECTOR_INLINE int haar_end_blocks(haar_block_list *list, const haar_block *blocks) {
    *list->next = list->last;
    return (int)(list->next - blocks) + (list->last.live != 0);
}

/* Row y of the 32-bit integral of the pixels; that of their squares follows it. */
VECTOR_INLINE uint32_t *haar_wide_row(const haar_search *search, int width, int y) {
    enum { LEAD = 15 }; /* so that column 1, where the stores begin, is aligned */
    return search->wide_integrals +
           (size_t)(y % search->cascade->height) * 2 * haar_wide_stride(width) + LEAD;
}

VECTOR_INLINE void haar_integrate_row(const uint8_t *pixels, int width, const uint32_t *above,
                                      uint32_t *wide, uint16_t *narrow) {
    const size_t squares = haar_wide_stride(width);
    vu32 carry = {0}, square_carry = {0};
    wide[0] = wide[squares] = narrow[0] = 0;
    for (ptrdiff_t x = 1; x <= width; x += LANES_32) {
        const vi32 values = vi32_load_u8(pixels + x - 1);
        const vu32 sums = vu32_running_sum((vu32)values, &carry) + vu32_load(above + x);
        vu32_store(wide + x, sums);
        vi32_store_i16((int16_t *)narrow + x, (vi32)(sums << 16) >> 16);
        vu32_store(wide + squares + x,
                   vu32_running_sum((vu32)vi32_dot_pairs(values, values), &square_carry) +
                       vu32_load(above + squares + x));
    }
}

/* A tilted integral is the difference of two sums of row integrals, one along each diagonal. What
 * lies outside the band adds a constant to a whole diagonal, and cancels in every feature. */
static void haar_tilt(const haar_band *band, uint16_t *integrals, uint16_t *diagonals) {
    const int stride = band->stride, height = band->height, length = stride + height + HAAR_PADDING;
    uint16_t *tilted = integrals + height * stride;
    memset(diagonals, 0, 2 * (size_t)length * sizeof *diagonals);
    memset(tilted, 0, (size_t)stride * sizeof *tilted);
    for (int y = 1; y < height; y++) {
        const uint16_t *row = integrals + y * stride, *above = row - stride;
        uint16_t *rising = diagonals + y, *falling = diagonals + length + height - y;
        for (int x = 0; x < stride; x += LANES_16) {
            const vu16 sums = (vu16)(vu16_load(row + x) - vu16_load(above + x));
            vu16_store(rising + x, (vu16)(vu16_load(rising + x) + sums));
            vu16_store(falling + x + 1, (vu16)(vu16_load(falling + x + 1) + sums));
        }
        for (int x = 0; x < stride; x += LANES_16)
            vu16_store(tilted + y * stride + x,
                       (vu16)(vu16_load(rising + x) - vu16_load(falling + x)));
    }
}

/* Cells in each of the four parts that haar_split makes of a plane. */
VECTOR_INLINE int haar_part_cells(const haar_band *band) {
    return (band->height + 1) / 2 * band->pitch;
}

/* Parts even and odd rows and columns, so that windows two pixels apart become neighbours. */
static void haar_split(const haar_band *band, int planes, uint16_t *split) {
    const int cells = haar_part_cells(band), pitch = band->pitch;
    for (int plane = 0; plane < planes; plane++)
        for (int y = 0; y < band->height; y++) {
            const uint16_t *restrict row =
                band->integrals + (plane * band->height + y) * band->stride;
            uint16_t *restrict even = split + (plane * 4 + y % 2 * 2) * cells + y / 2 * pitch;
            uint16_t *restrict odd = even + cells;
            for (ptrdiff_t x = 0; x < pitch; x++) even[x] = row[2 * x], odd[x] = row[2 * x + 1];
        }
}

/* The sums over the inner part of the windows from `column` on, between two rows of an integral. */
VECTOR_INLINE vi32 haar_inner_sums(const uint32_t *top, const uint32_t *bottom, int column,
                                   int step, int width) {
    vi32 sums[2];
    for (int i = 0; i < step; i++) {
        const ptrdiff_t left = (ptrdiff_t)column * step + i * LANES_32 + 1, right = left + width;
        sums[i] = (vi32)(vu32_load(bottom + right) - vu32_load(bottom + left) -
                         vu32_load(top + right) + vu32_load(top + left));
    }
    return step == 1 ? sums[0] : vi32_even_lanes(sums[0], sums[1]);
}

/* The norms of one row of windows, taken without their outermost pixels. Lists those with contrast.
 */
VECTOR_INLINE void haar_measure_row(const haar_search *search, const haar_band *band, int row,
                                    int step, haar_block_list *list) {
    const int width = search->cascade->width - 2, height = search->cascade->height - 2,
              area = width * height;
    const int columns = band->level.columns, position = row * band->pitch;
    const uint32_t *top = haar_wide_row(search, band->level.width, row * step + 1);
    const uint32_t *bottom = haar_wide_row(search, band->level.width, row * step + 1 + height);
    const size_t squares = haar_wide_stride(band->level.width);
    const float least = (float)area * search->min_deviation;
    float *norms = search->norms + position;
    for (int column = 0; column < columns; column += LANES_32) {
        /* No true sum has more bits; the mask keeps those of lanes past the row from overflowing.
         */
        const vi32 sum = haar_inner_sums(top, bottom, column, step, width) & 0x7fffff;
        const vi32 square_sum =
            haar_inner_sums(top + squares, bottom + squares, column, step, width);
        /* Measured from a whole number near the mean, the terms no longer cancel in floats. */
        const vi32 mean = vi32_from_f32(vf32_from_i32(sum) * (1.0f / (float)area));
        const vi32 rest = (vi32)((vu32)sum - (vu32)mean * (uint32_t)area);
        const vi32 centred = (vi32)((vu32)square_sum - (vu32)mean * (vu32)(sum + rest));
        const vf32 spread =
            vf32_from_i32(centred) * (float)area - vf32_from_i32(rest) * vf32_from_i32(rest);
        const vi32 live = VECTOR_MASK(vi32, spread > least * least) &
                          VECTOR_MASK(vi32, vi32_lane_numbers() < columns - column);
        const uint32_t bits = vi32_mask_bits(live);
        if (!bits) continue;
        vf32_store(norms + column, vf32_exact_root(vf32_max(spread, vf32_splat(1))) * 65536.0f);
        haar_append(list, position + column, bits);
    }
}

/* Returns the number of blocks. */
static int haar_prepare_band(haar_search *search, resizer *resize, const haar_band *band,
                             uint16_t *integrals) {
    const int width = band->level.width, step = band->level.step,
              inner_bottom = search->cascade->height - 1;
    haar_block_list list = haar_begin_blocks(search->blocks);
    /* Dead lanes are computed too, and leftovers that read as subnormal floats would slow them. */
    memset(search->norms, 0,
           (size_t)(band->rows * band->pitch + HAAR_PADDING) * sizeof *search->norms);
    memset(search->wide_integrals, 0, 2 * haar_wide_stride(width) * sizeof *search->wide_integrals);
    memset(integrals, 0, (size_t)band->stride * sizeof *integrals);
    for (int y = 1, row = 0; y < band->height; y++) {
        resize_row(resize, band->first_row * step + y - 1, search->pixels);
        haar_integrate_row(search->pixels, width, haar_wide_row(search, width, y - 1),
                           haar_wide_row(search, width, y), integrals + y * band->stride);
        /* One row late, so that these loads do not wait for the stores above. */
        if (y != row * step + inner_bottom + 1) continue;
        if (step == 1)
            haar_measure_row(search, band, row++, 1, &list);
        else
            haar_measure_row(search, band, row++, 2, &list);
    }
    if (search->cascade->planes > 1) haar_tilt(band, integrals, search->diagonals);
    if (step > 1) haar_split(band, search->cascade->planes, search->split);
    return haar_end_blocks(&list, search->blocks);
}

/* The byte offsets of a stage's corners from a block's position. */
static void haar_place_corners(const haar_search *search, const haar_band *band,
                               const haar_stage *stage) {
    const int32_t *corners = search->cascade->corners + stage->first_corner;
    const int shift = band->level.step - 1,
              cells = shift ? haar_part_cells(band) : band->height * band->pitch;
    for (int i = 0; i < stage->corner_count; i += LANES_32) {
        const vi32 packed = vi32_load(corners + i), x = packed & 255, y = packed >> 8 & 255;
        const vi32 part = (packed >> 16 << 2 * shift) + (y & shift) * 2 + (x & shift);
        vi32_store(search->offsets + i,
                   (part * cells + (y >> shift) * band->pitch + (x >> shift)) * 2);
    }
}
