/* A cascade, arranged for the kernels.
 *
 * The kernels keep integral images in 16 bits and let them wrap. A signed sum of corners is then
 * right whenever its true value fits 16 bits, which holds for nearly every feature as a whole.
 * The others are cut into pieces that fit. */
#ifndef FACEAA_CASCADE_H
#define FACEAA_CASCADE_H

#include "base/base.h"

/* How a feature follows from its corners a, b, c... */
typedef enum {
    HAAR_EDGE,    /* a + b - c - d + 2 (e - f) */
    HAAR_LINE,    /* a + b - c - d + weight (e + f - g - h) */
    HAAR_CHECKER, /* weight (a + b + c + d - 2 (e + f + g + h) + 4 i) */
    HAAR_PIECES   /* the sum, over its pieces, of the piece's weight times (a + b - c - d) */
} haar_shape;

static inline int haar_corner_count(haar_shape shape) {
    return shape == HAAR_EDGE ? 6 : shape == HAAR_LINE ? 8 : shape == HAAR_CHECKER ? 9 : 4;
}

/* A tree of one node. Votes are in fixed point, so the order of adding them does not matter. */
typedef struct {
    float threshold;
    int32_t gain;      /* the vote below the threshold, less the vote above it */
    int16_t weight[2]; /* twice the same, because a 32-bit broadcast is a plain load */
} haar_stump;

typedef struct {
    float threshold;
    int32_t votes[2];    /* below the threshold and above it; 0 where a child decides */
    uint8_t children[2]; /* positions in the tree; 0 for a leaf */
    uint8_t position, shape;
    int16_t weight[2];
    int32_t first_piece, piece_count;
} haar_node;

/* Its corners lie in the order of use: the stumps shape by shape, then the nodes. */
typedef struct {
    int32_t stump_counts[HAAR_PIECES], node_count, corner_count;
    int32_t first_stump, first_node, first_corner;
    int32_t start; /* of the sum of votes; a window passes unless the sum ends negative */
    int32_t cost;  /* in stumps */
} haar_stage;

#define HAAR_CELL_BYTES 16 /* the unit of `gathered_offsets` */

struct faceaa_cascade {
    int32_t width, height, stage_count, most_corners;
    int32_t planes; /* integral images: the upright one, and the tilted one if a feature needs it */
    haar_stage stages[FACEAA_CASCADE_MAX_STAGES];
    haar_stump *stumps;
    haar_node *nodes;
    float *piece_weights;
    int32_t *corners;          /* x | y << 8 | plane << 16 */
    int32_t *gathered_offsets; /* of each corner within one window's own integral images */
};

#endif
