/* A small convolutional network in 16-bit integers, so that every processor gives the same outputs.
 * training/network.py fits and packs one. Layers are unpadded, and all but the last are rectified.
 */
#ifndef FACEAA_NETWORK_H
#define FACEAA_NETWORK_H

#include "kernels/network.h"
#include "base/pack.h"

#define NETWORK_MAX_LAYERS 12
#define NETWORK_INPUT_UNIT 1024 /* an input of 1.0 */

/* Borrows its weights from the pack. */
typedef struct {
    faceaa_layer layers[NETWORK_MAX_LAYERS];
    int32_t layer_count;
    int32_t width, height, channels; /* of the input */
    int32_t output_count;            /* a multiple of NETWORK_GROUP */
    size_t largest_activation;
} faceaa_network;

faceaa_status faceaa_network_load(faceaa_network *network, const faceaa_pack *pack);
size_t faceaa_network_scratch_bytes(const faceaa_network *network);
/* `input` is (height, width, channels), each value within NETWORK_LIMIT of zero.
 * The outputs lie in `scratch`. */
const float *faceaa_network_run(const faceaa_network *network, const int16_t *input, void *scratch);

/* Makes a square patch, its side a multiple of 8, a network's input: in deviations from the mean
 * of its middle. Returns that deviation, in grey levels, and stores that mean. */
float faceaa_standardise(const uint8_t *patch, int side, int16_t *input, float *mean);

#endif
