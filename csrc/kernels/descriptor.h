#ifndef FACEAA_KERNELS_DESCRIPTOR_H
#define FACEAA_KERNELS_DESCRIPTOR_H

#include "base/base.h"
#include "vector/dispatch.h"

#define DESCRIPTOR_PATCH_SIDE 144 /* of the upright patch, in which the eyes are 40 pixels apart   \
                                   */
#define DESCRIPTOR_CELL 8         /* pixels of a view between two cells, or two nodes of its warp */
#define DESCRIPTOR_NODE_BITS 7    /* of a node's position, after the point */
#define DESCRIPTOR_TONES 1024     /* quarter grey levels */
#define DESCRIPTOR_FILTERS 32
#define DESCRIPTOR_CHANNELS                                                                        \
    (2 * DESCRIPTOR_FILTERS) /* each filter's positive, then negative part */

/* These limits keep every sum within 32 bits. */
#define DESCRIPTOR_MAX_FILTER_SIDE 12
#define DESCRIPTOR_MAX_TAP 127
#define DESCRIPTOR_MAX_COLUMNS 10
#define DESCRIPTOR_MAX_ROWS 20
#define DESCRIPTOR_MAX_FEATURES 24576
#define DESCRIPTOR_FEATURE_SCALE 512 /* the length of a cell's features */

/* Nodes along a side of so many cells: enough to cover the filters' overhang. */
static inline int descriptor_nodes(int cells) { return cells + 3; }

struct faceaa_descriptor_kernels {
    /* Samples the patch between the nodes (all x, then all y, within the patch) and looks up the
     * tones. The view has DESCRIPTOR_CELL pixels a side for each gap between nodes. */
    void (*warp)(const uint8_t *patch, const int32_t *nodes, int columns, int rows,
                 const int16_t *tones, int16_t *view);
    /* Filters every second pixel, and sums both signs of each response under a tent at each cell.
     */
    void (*pool)(const int16_t *view, int columns, int rows, const int16_t *filters,
                 int filter_side, int32_t *cells);
    /* Turns a cell of each half into features: square roots of shares, less the mean, weighted. */
    void (*blend)(const int32_t *left, const int32_t *right, const float weights[2],
                  const float *mean, int16_t *features);
    /* `count` is a multiple of DESCRIPTOR_CHANNELS, and `dimension` one of 4. */
    void (*project)(const int16_t *features, int count, const int8_t *weights, int dimension,
                    int32_t *sums);
};
FACEAA_DECLARE_KERNELS(descriptor)

#endif
