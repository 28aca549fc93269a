/* Plans a scan: its levels, which are OpenCV's to the pixel, and its memory. */
#include "kernels/haar.h"

#include <math.h>
#include <string.h>

#include "detect/haar_groups.h"
#include "kernels/resize.h"

enum {
    BAND_CELLS = 1 << 15,  /* a band's arrays then stay in the second-level cache */
    BAND_WINDOWS = 5,      /* but a band is this many windows high, since bands overlap by one */
    POOLED_CELLS = 1 << 16 /* a whole pyramid at the default settings */
};

static int is_sound(const faceaa_scan_settings *settings) {
    return settings && settings->min_window >= 0 && settings->max_window >= 0 &&
           settings->min_neighbors >= 0 && settings->scale_factor >= FACEAA_SCAN_MIN_FACTOR &&
           settings->scale_factor <= FACEAA_SCAN_MAX_FACTOR && settings->min_deviation >= 0 &&
           settings->min_deviation <= 255;
}

/* Hands out pieces of a scratch block, or without one only counts them. */
typedef struct {
    void *cursor;
    size_t bytes;
} layout;

static void *reserve(layout *memory, size_t count, size_t item_bytes) {
    const size_t bytes = (count + HAAR_PADDING) * item_bytes;
    memory->bytes += faceaa_carved_bytes(bytes);
    return memory->cursor ? faceaa_carve(&memory->cursor, bytes) : NULL;
}

/* Returns the scratch for grouping. Every size grows with the image and shrinks with min_window. */
static void *lay_out(haar_search *search, layout *memory, int width, int height,
                     const faceaa_scan_settings *settings) {
    const faceaa_cascade *cascade = search->cascade;
    const double factor = settings->scale_factor;
    /* No level is finer than this, not even one that stands in for a missing size. */
    const double finest =
        (settings->min_window - 1.0) / max_int(cascade->width, cascade->height) / factor;
    if (finest > 1) width = (int)(width / finest) + 1, height = (int)(height / finest) + 1;
    const int band_rows = BAND_WINDOWS * cascade->height, planes = cascade->planes;
    const int cells =
        min_int((width + 2) * (height + 2), max_int(BAND_CELLS, (width + 2) * band_rows));
    const double windows = (double)width * height / (1 - 1 / (factor * factor));
    search->band_cells = cells;
    search->arena_cells = planes * (cells + POOLED_CELLS);
    search->hit_capacity =
        windows < FACEAA_SCAN_MAX_WINDOWS ? (int)windows : FACEAA_SCAN_MAX_WINDOWS;

    const size_t window_cells = (size_t)(planes * (cascade->width + 1) * (cascade->height + 1));
    search->resize_scratch = reserve(memory, resize_scratch_bytes(width), 1);
    search->pixels = reserve(memory, (size_t)width, 1);
    search->wide_integrals =
        reserve(memory, 2 * haar_wide_stride(width) * cascade->height, sizeof(uint32_t));
    search->diagonals =
        reserve(memory, 2 * (size_t)(width + height + 2 + HAAR_PADDING), sizeof(uint16_t));
    search->offsets = reserve(memory, (size_t)cascade->most_corners, sizeof(int32_t));
    search->gathered = reserve(memory, window_cells, HAAR_MAX_LANES * sizeof(uint16_t));
    search->candidates = reserve(memory, HAAR_MAX_CANDIDATES, sizeof(haar_candidate));
    search->norms = reserve(memory, (size_t)cells, sizeof(float));
    search->blocks = reserve(memory, (size_t)cells, sizeof(haar_block));
    search->split = reserve(memory, (size_t)(planes * cells), sizeof(uint16_t));
    search->arena = reserve(memory, (size_t)search->arena_cells, sizeof(uint16_t));
    search->hits = reserve(memory, (size_t)search->hit_capacity, sizeof(uint64_t));
    return reserve(memory, faceaa_groups_scratch_bytes(search->hit_capacity), 1);
}

size_t faceaa_scan_scratch_bytes(const faceaa_cascade *cascade, int width, int height,
                                 const faceaa_scan_settings *settings) {
    haar_search search = {.cascade = cascade};
    layout memory = {0};
    if (cascade && is_sound(settings))
        lay_out(&search, &memory, clamp_int(width, 1, FACEAA_MAX_SIDE),
                clamp_int(height, 1, FACEAA_MAX_SIDE), settings);
    return memory.bytes;
}

static haar_level level_at(const haar_search *search, float scale) {
    const faceaa_cascade *cascade = search->cascade;
    return (haar_level){.scale = scale,
                        .width = (int)rintf((float)search->image->width / scale),
                        .height = (int)rintf((float)search->image->height / scale),
                        .step = scale >= 2 ? 1 : 2,
                        .window_width = (int)rintf((float)cascade->width * scale),
                        .window_height = (int)rintf((float)cascade->height * scale)};
}

/* OpenCV shares each level's rows among as many stripes as the first level has 32 columns. At a
 * step of 2 its rounding can lose the last row, and so does ours. */
static void search_level(haar_search *search, haar_level level, int *stripes) {
    const int across = level.width + 1 - search->cascade->width,
              down = level.height + 1 - search->cascade->height;
    if (across < 1 || down < 1 || search->hit_count > search->hit_capacity) return;
    if (!*stripes) *stripes = (across + 31) / 32;
    const int stripe_rows = max_int((down / level.step + *stripes - 1) / *stripes, 1);
    level.columns = (across + level.step - 1) / level.step;
    level.rows = min_int((down + level.step - 1) / level.step, stripe_rows * *stripes);
    faceaa_haar_kernels()->search_level(search, &level);
}

/* If no size lies between the bounds, the one nearest to the lower bound stands in. */
static void search_levels(haar_search *search, const faceaa_scan_settings *settings) {
    const faceaa_image *image = search->image;
    const int least = settings->min_window,
              most = settings->max_window ? settings->max_window : INT32_MAX;
    if (least > min_int(most, min_int(image->width, image->height))) return;
    haar_level nearest = {0};
    int nearest_distance = INT32_MAX, stripes = 0, searched = 0;
    for (double scale = 1; rint(search->cascade->width * scale) <= image->width &&
                           rint(search->cascade->height * scale) <= image->height;
         scale *= settings->scale_factor) {
        haar_level level = level_at(search, (float)scale);
        level.next_height = level_at(search, (float)(scale * settings->scale_factor)).height;
        const int wider = level.window_width - least, taller = level.window_height - least;
        if (wider >= 0 && taller >= 0 && max_int(level.window_width, level.window_height) <= most) {
            search_level(search, level, &stripes);
            searched = 1;
        } else if (wider * wider + taller * taller < nearest_distance) {
            nearest = level, nearest_distance = wider * wider + taller * taller;
        }
    }
    if (!searched) search_level(search, nearest, &stripes);
}

faceaa_status faceaa_scan(const faceaa_cascade *cascade, const faceaa_image *gray,
                          const faceaa_scan_settings *settings, void *scratch, faceaa_box *boxes,
                          int32_t *neighbours, int capacity, int *count) {
    if (count) *count = 0;
    if (!cascade || !is_sound(settings) || !scratch || !boxes || capacity < 0 || !count)
        return FACEAA_ERROR_ARGUMENT;
    const faceaa_status status = faceaa_check_gray_bytes(gray);
    if (status) return status;
    haar_search search = {
        .cascade = cascade, .image = gray, .min_deviation = settings->min_deviation};
    memset(search.waiting, -1, sizeof search.waiting);
    void *group_scratch =
        lay_out(&search, &(layout){.cursor = scratch}, gray->width, gray->height, settings);
    search_levels(&search, settings);
    faceaa_haar_kernels()->settle(&search);
    if (search.hit_count > search.hit_capacity) return FACEAA_ERROR_LIMIT;
    *count = faceaa_group_hits(search.hits, search.hit_count, settings->min_neighbors, gray,
                               group_scratch, boxes, neighbours, capacity);
    return FACEAA_OK;
}
