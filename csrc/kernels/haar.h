/* The search for windows that pass a cascade.
 *
 * Each level of the pyramid is cut into bands of rows. In a band, the lanes of a vector are
 * neighbouring windows: a block. Once too few windows of a block are left, they become candidates.
 * Candidates from many bands are gathered, one to a lane, so that late stages run on full vectors.
 */
#ifndef FACEAA_KERNELS_HAAR_H
#define FACEAA_KERNELS_HAAR_H

#include "detect/cascade.h"
#include "vector/dispatch.h"

#define HAAR_MAX_LANES 32
#define HAAR_PADDING 64 /* values that may be touched after the end of a scratch array */
#define HAAR_MAX_BANDS 64
#define HAAR_MAX_CANDIDATES 4096

typedef struct {
    float scale;
    int32_t width, height;               /* of the resized image */
    int32_t step;                        /* between windows: 1 or 2 */
    int32_t columns, rows;               /* of windows */
    int32_t window_width, window_height; /* in the frame */
    int32_t next_height;                 /* of the level after it */
} haar_level;

/* A window's position is row * pitch + column. */
typedef struct {
    haar_level level;
    const uint16_t *integrals; /* `height` rows of `stride` values for each plane */
    int32_t stride, height, pitch, first_row, rows;
} haar_band;

typedef struct {
    int32_t position;
    uint32_t live; /* one bit for each window from `position` on */
} haar_block;

typedef struct {
    const uint16_t *integrals; /* from the window's top left corner */
    float norm;
    int32_t position;
    int16_t band, next; /* the next that waits for the same stage, or -1 */
} haar_candidate;

/* A box as a number, which orders boxes by size, then row, then column. */
static inline uint64_t haar_key(int x, int y, int width, int height) {
    return (uint64_t)width << 48 | (uint64_t)height << 32 | (uint64_t)y << 16 | (uint64_t)x;
}

typedef struct {
    const faceaa_cascade *cascade;
    const faceaa_image *image;
    float min_deviation;

    /* For the band at hand. */
    int32_t band_cells;
    void *resize_scratch;
    uint8_t *pixels;
    uint32_t *wide_integrals; /* of pixels and of their squares, for the last few rows */
    uint16_t *diagonals, *split;
    float *norms;
    haar_block *blocks;
    int32_t *offsets;

    int32_t coming_height, coming_row, coming_x; /* the next level, and how far it is fetched */

    /* For the candidates, until they are settled. */
    uint16_t *arena, *gathered;
    int32_t arena_cells, arena_used, band_count, candidate_count;
    haar_band bands[HAAR_MAX_BANDS];
    haar_candidate *candidates;
    int16_t waiting[FACEAA_CASCADE_MAX_STAGES]; /* the first candidate for each stage, or -1 */

    uint64_t *hits;
    int32_t hit_capacity, hit_count; /* the count stops at one past the capacity */
} haar_search;

/* Values in one row of `wide_integrals`. */
static inline size_t haar_wide_stride(int width) { return round_up((size_t)width, 16) + 48; }

struct faceaa_haar_kernels {
    /* Adds the level's hits to the search, or leaves them among its candidates. */
    void (*search_level)(haar_search *search, const haar_level *level);
    /* Takes every candidate through the rest of the cascade. */
    void (*settle)(haar_search *search);
};
FACEAA_DECLARE_KERNELS(haar)

#endif
