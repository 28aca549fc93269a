/* A convolutional network in 8 bits, with depthwise layers, PReLU and sums. Every processor gives
 * the same outputs. docs/formats.md describes its arrays, and training/quantise.py writes them. */
#ifndef FACEAA_ENGINE_H
#define FACEAA_ENGINE_H

#include "base/pack.h"
#include "kernels/engine.h"

#define ENGINE_MAX_LAYERS 80

/* Borrows its weights from the pack. */
typedef struct {
    faceaa_engine_layer layers[ENGINE_MAX_LAYERS];
    int32_t layer_count;
    int32_t width, height, channels, border, zero; /* of the input */
    int32_t output_count;
    size_t largest_map;
} faceaa_engine;

faceaa_status faceaa_engine_load(faceaa_engine *engine, const faceaa_pack *pack);
size_t faceaa_engine_scratch_bytes(const faceaa_engine *engine);
/* `input` is (height, width, channels). Writes output_count values. */
void faceaa_engine_run(const faceaa_engine *engine, const uint8_t *input, void *scratch,
                       float *output);

#endif
