#ifndef FACEAA_KERNELS_ENGINE_H
#define FACEAA_KERNELS_ENGINE_H

#include "base/base.h"
#include "vector/dispatch.h"

#define ENGINE_GROUP 16 /* weights lie in groups of this many output channels */

/* Maps are bytes in (height, width, channels), inside a border that the next layer's padding reads.
 * An output is sum * scale + bias + kept * kept_scale, times its slope if it is negative, plus
 * `zero`, rounded and held between 0 and 255. So a `zero` of 0 without slopes is a rectifier. */
typedef struct {
    int32_t side, stride; /* of the square filter */
    int32_t input_channels;
    int32_t width, height, channels; /* of the output */
    int32_t border, zero;            /* of the output */
    int32_t input_row, output_row;   /* bytes from one row to the next, border included */
    int32_t keeps_input;             /* for a later layer to add */
    const int8_t *weights; /* (group, four inputs, channel in the group, 4); NULL if depthwise */
    const int16_t *taps;   /* (row, column, channel) of a depthwise layer; otherwise NULL */
    const float *scales, *biases;
    const float *slopes, *kept_scales; /* either may be NULL */
} faceaa_engine_layer;

typedef struct {
    const uint8_t *input; /* the corner of its border */
    const uint8_t *kept;  /* of the output's shape, with no border */
    uint8_t *output;      /* its first pixel, inside the border */
} faceaa_engine_maps;

struct faceaa_engine_kernels {
    void (*convolve)(const faceaa_engine_layer *layer, faceaa_engine_maps maps);
    void (*convolve_depthwise)(const faceaa_engine_layer *layer, faceaa_engine_maps maps);
    /* sum * scale + bias, for a layer with one output pixel. */
    void (*finish)(const faceaa_engine_layer *layer, const uint8_t *input, float *output);
};
FACEAA_DECLARE_KERNELS(engine)

#endif
