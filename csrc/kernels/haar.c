#include "kernels/haar.h"

#include "kernels/haar_band.c"
#include "kernels/haar_stage.c"

/* What it costs to gather one window, in stumps on a vector of them. Found by timing real clips. */
enum { HAAR_BLOCK_GATHER_COST = 6, HAAR_REGATHER_COST = 9 };

enum { HAAR_MOST_FETCHED_LINES = 32 }; /* at once; timed likewise */

/* A vector with fewer live windows than this should give them up before the stage. */
VECTOR_INLINE int haar_fewest_windows(const haar_stage *stage, int gather_cost) {
    return stage->cost * LANES_16 / (gather_cost * LANES_16 + stage->cost) + (LANES_16 > 1);
}

static void haar_add_hit(haar_search *search, const haar_band *band, int position) {
    const haar_level *level = &band->level;
    const int x = position % band->pitch * level->step;
    const int y = (band->first_row + position / band->pitch) * level->step;
    if (search->hit_count < search->hit_capacity)
        search->hits[search->hit_count] =
            haar_key((int)rintf((float)x * level->scale), (int)rintf((float)y * level->scale),
                     level->window_width, level->window_height);
    search->hit_count += search->hit_count <= search->hit_capacity;
}

VECTOR_INLINE void haar_queue(haar_search *search, int candidate, int stage) {
    search->candidates[candidate].next = search->waiting[stage];
    search->waiting[stage] = (int16_t)candidate;
}

enum { HAAR_GATHERED_SPREAD = GRANULES, HAAR_GATHERED_LANES = GRANULES * HAAR_CELL_BYTES / 2 };

/* Copies the integral images of one window to each lane. */
static void haar_gather(const haar_search *search, const int *members, int count, float *norms) {
    const faceaa_cascade *cascade = search->cascade;
    const int width = cascade->width + 1, height = cascade->height + 1;
    const uint16_t *rows[LANES_16];
    ptrdiff_t strides[LANES_16], to_next_plane[LANES_16];
    for (int lane = 0; lane < LANES_16; lane++) {
        const haar_candidate *candidate = search->candidates + members[lane < count ? lane : 0];
        const haar_band *band = search->bands + candidate->band;
        rows[lane] = candidate->integrals, norms[lane] = candidate->norm;
        strides[lane] = band->stride, to_next_plane[lane] = (band->height - height) * band->stride;
    }
    uint16_t *out = search->gathered;
    for (int y = 0; y < cascade->planes * height; y++, out += width * HAAR_GATHERED_LANES) {
        for (int lane = 0; y == height && lane < LANES_16; lane++)
            rows[lane] += to_next_plane[lane];
        for (ptrdiff_t x = 0; x < width; x += GRANULE_LANES_16) {
            vu16 square[GRANULE_LANES_16];
            for (int i = 0; i < GRANULE_LANES_16; i++) {
                const void *from[GRANULES];
                for (int granule = 0; granule < GRANULES; granule++)
                    from[granule] = rows[granule * GRANULE_LANES_16 + i] + x;
                square[i] = vu16_load_granules(from);
            }
            vu16_transpose_granules(square);
            for (int i = 0; i < GRANULE_LANES_16; i++)
                vu16_store(out + (x + i) * HAAR_GATHERED_LANES, square[i]);
        }
        for (int lane = 0; lane < LANES_16; lane++) rows[lane] += strides[lane];
    }
}

/* Takes candidates from `*stage` on, while enough of them are left. Returns those that are. */
static uint32_t haar_run_gathered(const haar_search *search, const int *members, int count,
                                  int may_stop, int *stage) {
    const faceaa_cascade *cascade = search->cascade;
    float norms[LANES_16];
    haar_gather(search, members, count, norms);
    haar_windows windows = haar_windows_at(search->gathered, norms);
    uint32_t live = (uint32_t)((1ull << count) - 1);
    const haar_stage *next = cascade->stages + *stage,
                     *end = cascade->stages + cascade->stage_count;
    do {
        haar_run_stage(cascade, next, cascade->gathered_offsets + next->first_corner, &windows, 1,
                       HAAR_GATHERED_SPREAD);
        live &= ~vi32_negative_bits(windows.sums);
    } while (++next < end && live &&
             !(may_stop && lanes_set(live) < haar_fewest_windows(next, HAAR_REGATHER_COST)));
    *stage = (int)(next - cascade->stages);
    return live;
}

static void haar_settle(haar_search *search) {
    const int stage_count = search->cascade->stage_count;
    int left = search->candidate_count;
    for (int first = 0; left;) {
        while (search->waiting[first] < 0) first++;
        /* Spare lanes go to candidates that are further on: they will pass the same stages again.
         */
        int members[LANES_16] = {0}, reached[LANES_16] = {0}, count = 0;
        for (int stage = first; count < min_int(left, LANES_16);) {
            if (search->waiting[stage] < 0) {
                stage++;
                continue;
            }
            reached[count] = stage, members[count] = search->waiting[stage];
            search->waiting[stage] = search->candidates[members[count++]].next;
        }
        left -= count;
        int stage = first;
        for (uint32_t live = haar_run_gathered(search, members, count, left > 0, &stage); live;
             live &= live - 1) {
            const int lane = first_lane_set(live);
            const haar_candidate *candidate = search->candidates + members[lane];
            if (stage == stage_count)
                haar_add_hit(search, search->bands + candidate->band, candidate->position);
            else
                haar_queue(search, members[lane], max_int(stage, reached[lane])), left++;
        }
    }
    search->candidate_count = 0;
}

/* Turns the windows of a block into candidates that wait for `stage`. */
static void haar_defer(haar_search *search, const haar_band *band, haar_block block, int stage) {
    if (search->candidate_count > HAAR_MAX_CANDIDATES - LANES_16) haar_settle(search);
    for (; block.live; block.live &= block.live - 1) {
        const int position = block.position + first_lane_set(block.live);
        const int cell = band->level.step == 1
                             ? position
                             : 2 * (position / band->pitch * band->stride + position % band->pitch);
        search->candidates[search->candidate_count] =
            (haar_candidate){band->integrals + cell, search->norms[position], position,
                             (int16_t)(band - search->bands), 0};
        haar_queue(search, search->candidate_count++, stage);
    }
}

/* OpenCV steps over the window after one that fails the first stage. In a run of failures, then,
 * every other one is looked at, and those hide their successors. `carry` hides the first window. */
VECTOR_INLINE uint64_t haar_hidden_windows(uint64_t failed, uint64_t carry) {
    const uint64_t even = 0x5555555555555555u;
    failed &= ~carry;
    const uint64_t starts = failed & ~(failed << 1),
                   even_runs = failed & ~(failed + (starts & even));
    return ((even_runs & even) | (failed & ~even_runs & ~even)) << 1 | carry;
}

/* Asks for a few more cache lines of the rows that the next level is made of. The stages leave the
 * memory idle, and resizing a large frame does little but wait for it. */
VECTOR_INLINE void haar_fetch_coming(haar_search *search, int lines) {
    const faceaa_image *image = search->image;
    if (search->coming_row >= search->coming_height) return;
    const int row = ((2 * search->coming_row + 1) * image->height - search->coming_height) /
                    (2 * search->coming_height);
    const uint8_t *upper = image->pixels + row * image->stride;
    const uint8_t *lower = row + 1 < image->height ? upper + image->stride : upper;
    const int end = min_int(search->coming_x + lines * FACEAA_ALIGNMENT, image->width);
    for (int x = search->coming_x; x < end; x += FACEAA_ALIGNMENT)
        fetch_line_far_ahead(upper + x), fetch_line_far_ahead(lower + x);
    search->coming_x = end < image->width ? end : 0;
    search->coming_row += end == image->width;
}

/* Runs a stage on every block and packs the survivors anew. Returns the number of blocks left. */
static int haar_run_blocks(haar_search *search, const haar_band *band, int stage_index, int count) {
    const faceaa_cascade *cascade = search->cascade;
    const haar_stage *stage = cascade->stages + stage_index;
    const uint16_t *integrals = band->level.step == 1 ? band->integrals : search->split;
    haar_block *blocks = search->blocks;
    haar_block_list list = haar_begin_blocks(blocks);
    int hidden_position = -1;
    const int lines = min_int(2 * stage->cost, HAAR_MOST_FETCHED_LINES);
    haar_place_corners(search, band, stage);
    for (int i = count; i % HAAR_MAX_VECTORS; i++)
        blocks[i] = (haar_block){blocks[count - 1].position, 0};
    for (int first = 0; first < count; first += HAAR_MAX_VECTORS) {
        haar_block own[HAAR_MAX_VECTORS];
        haar_windows windows[HAAR_MAX_VECTORS];
        for (int i = 0; i < HAAR_MAX_VECTORS; i++) {
            own[i] = blocks[first + i];
            windows[i] =
                haar_windows_at(integrals + own[i].position, search->norms + own[i].position);
        }
        haar_fetch_coming(search, lines);
        haar_run_stage(cascade, stage, search->offsets, windows, HAAR_MAX_VECTORS, 1);
        for (int i = 0; i < HAAR_MAX_VECTORS; i++) {
            uint32_t lost = own[i].live & vi32_negative_bits(windows[i].sums);
            if (!stage_index) {
                const uint64_t hidden =
                    haar_hidden_windows(lost, own[i].position == hidden_position);
                hidden_position = hidden >> LANES_16 ? own[i].position + LANES_16 : -1;
                lost |= (uint32_t)hidden;
            }
            haar_append(&list, own[i].position, own[i].live & ~lost);
        }
    }
    return haar_end_blocks(&list, blocks);
}

static void haar_search_band(haar_search *search, const haar_band *band, int count) {
    const faceaa_cascade *cascade = search->cascade;
    haar_block *blocks = search->blocks;
    for (int stage = 0; count && stage < cascade->stage_count; stage++) {
        const int fewest =
            stage ? haar_fewest_windows(cascade->stages + stage, HAAR_BLOCK_GATHER_COST) : 0;
        int kept = 0;
        for (int i = 0; i < count; i++) {
            if (lanes_set(blocks[i].live) < fewest)
                haar_defer(search, band, blocks[i], stage);
            else
                blocks[kept++] = blocks[i];
        }
        count = kept ? haar_run_blocks(search, band, stage, kept) : 0;
    }
    for (int i = 0; i < count; i++)
        for (uint32_t live = blocks[i].live; live; live &= live - 1)
            haar_add_hit(search, band, blocks[i].position + first_lane_set(live));
}

static void haar_search_level(haar_search *search, const haar_level *level) {
    const faceaa_cascade *cascade = search->cascade;
    const faceaa_box whole = {0, 0, search->image->width, search->image->height};
    const int stride = level->width + 1, step = level->step;
    const int most_rows = (search->band_cells / (stride + 1) - cascade->height - 2) / step + 1;
    search->coming_height = level->next_height;
    search->coming_row = search->coming_x = 0;
    resizer resize;
    resize_begin(&resize, search->image, whole, level->width, level->height,
                 search->resize_scratch);
    for (int first_row = 0; first_row < level->rows && search->hit_count <= search->hit_capacity;
         first_row += most_rows) {
        const int rows = min_int(most_rows, level->rows - first_row);
        const int height = (rows - 1) * step + cascade->height + 1,
                  cells = cascade->planes * height * stride;
        if (search->band_count == HAAR_MAX_BANDS ||
            search->arena_used + cells > search->arena_cells) {
            haar_settle(search);
            search->band_count = search->arena_used = 0;
        }
        uint16_t *integrals = search->arena + search->arena_used;
        haar_band *band = search->bands + search->band_count++;
        *band = (haar_band){*level,    integrals, stride, height, (stride + step - 1) / step,
                            first_row, rows};
        search->arena_used += cells;
        haar_search_band(search, band, haar_prepare_band(search, &resize, band, integrals));
    }
}

FACEAA_DEFINE_KERNELS(haar) = {haar_search_level, haar_settle};
