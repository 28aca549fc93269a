#include "liveness/lbp_bins.h"

#include <string.h>

/* The neighbour behind each bit of a kernel's code, highest bit first. A code has the quads in
 * order of their row offset, then the four on the axes: up, right, down, left. */
static const uint8_t NEIGHBOURS_4[] = {0, 1, 2, 3};
static const uint8_t NEIGHBOURS_8[] = {0, 2, 6, 4, 1, 3, 5, 7};
static const uint8_t NEIGHBOURS_16[] = {15, 5, 13, 7, 0, 4, 12, 8, 1, 3, 11, 9, 2, 6, 10, 14};

/* Neighbour 0 is the highest bit, so turning right moves each bit to the next neighbour. */
static unsigned turned(unsigned pattern, int points) {
    return pattern >> 1 | (pattern & 1) << (points - 1);
}

/* Where the kernels' code for a pattern is. */
static unsigned code_of(unsigned pattern, int points) {
    const uint8_t *neighbours = points == 4   ? NEIGHBOURS_4
                                : points == 8 ? NEIGHBOURS_8
                                              : NEIGHBOURS_16;
    unsigned code = 0;
    for (int bit = 0; bit < points; bit++)
        code = code << 1 | (pattern >> (points - 1 - neighbours[bit]) & 1);
    return code;
}

static int32_t fill_uniform(int points, int by_rotation, uint16_t *bins) {
    const unsigned full = (1u << points) - 1;
    uint16_t next = 1;
    for (int ones = 0; ones <= points; ones++) {
        const int starts = ones % points ? points : 1;
        unsigned run = full & ~(full >> ones);
        for (int start = 0; start < starts; start++, run = turned(run, points))
            bins[code_of(run, points)] = (uint16_t)(next + (by_rotation ? start : 0));
        next += by_rotation ? starts : 1;
    }
    return next;
}

static int32_t fill_rotation_classes(int points, uint16_t *bins) {
    uint16_t next = 1;
    for (unsigned smallest = 1; smallest < 1u << points; smallest++) {
        if (bins[code_of(smallest, points)]) continue;
        unsigned pattern = smallest;
        for (int turn = 0; turn < points; turn++, pattern = turned(pattern, points))
            bins[code_of(pattern, points)] = next;
        next++;
    }
    return next;
}

int32_t faceaa_lbp_fill_bins(int points, int mapping, uint16_t *bins) {
    memset(bins, 0, sizeof *bins << points);
    if (mapping == FACEAA_LBP_RI) return fill_rotation_classes(points, bins);
    if (mapping != FACEAA_LBP_PLAIN) return fill_uniform(points, mapping == FACEAA_LBP_U2, bins);
    for (unsigned pattern = 0; pattern < 1u << points; pattern++)
        bins[code_of(pattern, points)] = (uint16_t)pattern;
    return 1 << points;
}
