/* A convolutional network in 8 bits, with depthwise layers, PReLU and sums. Every processor gives
 * the same outputs. docs/formats.md describes its arrays, and embedders/quantise.py writes them. */
#ifndef FACEAA_ENGINE_H
#define FACEAA_ENGINE_H

#include "base/pack.h"
#include "kernels/engine.h"

#define ENGINE_MAX_LAYERS 80

/* It starts as zeros. Close it whether or not it has loaded. */
typedef struct {
    faceaa_engine_layer layers[ENGINE_MAX_LAYERS];
    int32_t layer_count;
    int32_t width, height, channels; /* of the input */
    int32_t side, padding;           /* of the first filter */
    const uint8_t *input_zeros;      /* each channel's level for 0 */
    int32_t output_count;
    size_t largest_map;
    int32_t *signed_biases;
    faceaa_pack own_pack;
} faceaa_engine;

/* Borrows the arrays of a pack of any kind. */
faceaa_status faceaa_engine_load(faceaa_engine *engine, const faceaa_pack *pack);
/* Copies a pack of the kind "engine". */
faceaa_status faceaa_engine_open(faceaa_engine *engine, const void *bytes, size_t size);
void faceaa_engine_close(faceaa_engine *engine);

size_t faceaa_engine_scratch_bytes(const faceaa_engine *engine);
/* `input` is (height, width, channels). Writes output_count values, all finite. */
void faceaa_engine_run(const faceaa_engine *engine, const uint8_t *input, void *scratch,
                       float *output);

#endif
