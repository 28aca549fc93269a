#include "base/engine.h"

#include <string.h>

enum { MAPS = 3 };   /* a layer's input, its output, and one that is kept for a sum */
enum { CHUNK = 16 }; /* bytes that are copied at once, which may pass the end of a short row */

static size_t padded_row_bytes(const faceaa_engine *engine) {
    return (size_t)(engine->width + 2 * engine->padding) * engine->channels;
}

static size_t padded_bytes(const faceaa_engine *engine) {
    return padded_row_bytes(engine) * (size_t)(engine->height + 2 * engine->padding) + CHUNK;
}

size_t faceaa_engine_scratch_bytes(const faceaa_engine *engine) {
    return faceaa_carved_bytes(padded_bytes(engine)) +
           MAPS * faceaa_carved_bytes(engine->largest_map + 2 * CHUNK);
}

static void pad_input(const faceaa_engine *engine, const uint8_t *input, uint8_t flip,
                      uint8_t *padded) {
    const size_t row = padded_row_bytes(engine), channels = (size_t)engine->channels;
    const size_t run = engine->width * channels, padding = (size_t)engine->padding;
    const size_t rows = engine->height + 2 * padding;
    for (size_t i = 0; i < row; i++) padded[i] = engine->input_zeros[i % channels] ^ flip;
    for (size_t y = 1; y < rows; y++) memcpy(padded + y * row, padded, row);
    memset(padded + rows * row, 0, CHUNK);
    uint8_t *to = padded + padding * (row + channels);
    for (int y = engine->height; y; y--, to += row, input += run)
        for (size_t i = 0; i < run; i++) to[i] = input[i] ^ flip;
}

/* Lays the pixels under each place of the first filter in one run, so that it is a mix too. */
static void cut_patches(const faceaa_engine *engine, const uint8_t *padded, uint8_t flip,
                        uint8_t *patches) {
    const faceaa_engine_layer first = engine->layers[0];
    const size_t row = padded_row_bytes(engine), step = (size_t)first.stride * engine->channels;
    const size_t side = (size_t)engine->side, patch_row = side * engine->channels;
    for (int y = 0; y < first.height; y++, padded += first.stride * row)
        for (int x = 0; x < first.width; x++, patches += first.run) {
            const uint8_t *from = padded + x * step;
            uint8_t *to = patches;
            for (size_t left = side; left; left--, from += row, to += patch_row) {
                memcpy(to, from, CHUNK);
                if (patch_row > CHUNK) memcpy(to, from, patch_row);
            }
            memset(to, flip, CHUNK);
        }
}

void faceaa_engine_run(const faceaa_engine *engine, const uint8_t *input, void *scratch,
                       float *output) {
    const struct faceaa_engine_kernels *kernels = faceaa_engine_kernels();
    const uint8_t flip = kernels->signed_maps ? 128 : 0;
    uint8_t *padded = faceaa_carve(&scratch, padded_bytes(engine)), *maps[MAPS];
    for (int i = 0; i < MAPS; i++)
        maps[i] = faceaa_carve(&scratch, engine->largest_map + 2 * CHUNK);
    pad_input(engine, input, flip, padded);
    cut_patches(engine, padded, flip, maps[0]);

    const faceaa_engine_layer *last = engine->layers + engine->layer_count - 1;
    int current = 0, kept = MAPS - 1; /* until a map is kept, two take turns and stay in cache */
    for (const faceaa_engine_layer *layer = engine->layers; layer <= last; layer++) {
        if (layer->keeps_input) kept = current;
        const int next = current == kept ? !current : MAPS - current - kept;
        kernels->run[layer->kind](layer, (faceaa_engine_maps){maps[current], maps[kept], maps[next],
                                                              layer == last ? output : NULL});
        current = next;
    }
}
