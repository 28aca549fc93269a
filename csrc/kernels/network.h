#ifndef FACEAA_KERNELS_NETWORK_H
#define FACEAA_KERNELS_NETWORK_H

#include "base/base.h"
#include "vector/dispatch.h"

#define NETWORK_GROUP 16   /* output channels computed together */
#define NETWORK_LIMIT 4095 /* of an activation */

typedef struct {
    int32_t kernel_width, kernel_height, stride;
    int32_t input_width, input_channels;
    int32_t width, height, channels; /* of the output */
    const int16_t *weights;          /* (group, pair of inputs, channel in the group, 2) */
    const float *scales, *biases;    /* one for each channel */
} faceaa_layer;

struct faceaa_network_kernels {
    void (*convolve)(const faceaa_layer *layer, const int16_t *input, int16_t *output);
    /* For a layer with one output pixel and no rectifier. */
    void (*finish)(const faceaa_layer *layer, const int16_t *input, float *output);
    /* (pixel - mean) * scale, within the limit. `count` is a multiple of NETWORK_GROUP. */
    void (*rescale)(const uint8_t *pixels, int count, float mean, float scale, int16_t *output);
};
FACEAA_DECLARE_KERNELS(network)

#endif
