#include "kernels/network.h"

#include "vector/pair_sums.h"

/* A tile is one group of channels at as many pixels as keep its sums in registers. */
enum { TILE_VECTORS = NETWORK_GROUP / LANES_32, TILE_PIXELS = TILE_VECTORS <= 2 ? 5 : 2 };

VECTOR_INLINE void network_tile(const faceaa_layer *layer, const int16_t *const *inputs, int pixels,
                                int channel, vf32 values[][TILE_VECTORS]) {
    const int run = layer->kernel_width * layer->input_channels;
    const ptrdiff_t row_step = layer->input_width * layer->input_channels;
    const int16_t *weights = layer->weights + (ptrdiff_t)channel * run * layer->kernel_height;
    pair_sums sums[TILE_PIXELS][TILE_VECTORS];
    for (int p = 0; p < pixels; p++)
        for (int v = 0; v < TILE_VECTORS; v++) sums[p][v] = (pair_sums){0};
    for (int row = 0; row < layer->kernel_height; row++) {
        const ptrdiff_t end = row * row_step + run;
        for (ptrdiff_t at = row * row_step; at < end; at += 2, weights += 2 * NETWORK_GROUP)
            for (int p = 0; p < pixels; p++) {
                const vi32 pair = vi32_splat_pair(inputs[p] + at);
                for (int v = 0; v < TILE_VECTORS; v++)
                    sums[p][v] = pair_sums_add(sums[p][v], pair,
                                               vi32_load_pairs(weights + 2 * v * LANES_32));
            }
    }
    for (int p = 0; p < pixels; p++)
        for (int v = 0; v < TILE_VECTORS; v++) {
            const int first = channel + v * LANES_32;
            values[p][v] =
                vf32_from_i32(pair_sums_total(sums[p][v])) * vf32_load(layer->scales + first) +
                vf32_load(layer->biases + first);
        }
}

VECTOR_INLINE void network_convolve_tiles(const faceaa_layer *shared, const int16_t *input,
                                          int16_t *output, int pixels) {
    const faceaa_layer layer = *shared; /* a copy, which no store can alias */
    const int count = layer.width * layer.height, step = layer.stride * layer.input_channels;
    const vf32 zero = vf32_splat(0), limit = vf32_splat(NETWORK_LIMIT);
    for (int channel = 0; channel < layer.channels; channel += NETWORK_GROUP) {
        for (int first = 0; first < count; first += pixels) {
            /* The last tile steps back over pixels that are done, rather than run short. */
            const int start = min_int(first, count - pixels);
            int y = start / layer.width, x = start - y * layer.width;
            const int16_t *inputs[TILE_PIXELS];
            for (int p = 0; p < pixels; p++) {
                inputs[p] = input + (y * layer.input_width + x) * step;
                if (++x == layer.width) x = 0, y++;
            }
            vf32 values[TILE_PIXELS][TILE_VECTORS];
            network_tile(&layer, inputs, pixels, channel, values);
            for (int p = 0; p < pixels; p++)
                for (int v = 0; v < TILE_VECTORS; v++)
                    vi32_store_i16(
                        output + (start + p) * layer.channels + channel + v * LANES_32,
                        vi32_from_f32(vf32_min(vf32_max(values[p][v] + 0.5f, zero), limit)));
        }
    }
}

static void network_convolve(const faceaa_layer *layer, const int16_t *input, int16_t *output) {
    if (layer->width * layer->height >= TILE_PIXELS)
        network_convolve_tiles(layer, input, output, TILE_PIXELS);
    else
        network_convolve_tiles(layer, input, output, 1);
}

static void network_finish(const faceaa_layer *layer, const int16_t *input, float *output) {
    for (int channel = 0; channel < layer->channels; channel += NETWORK_GROUP) {
        vf32 values[1][TILE_VECTORS];
        network_tile(layer, &input, 1, channel, values);
        for (int v = 0; v < TILE_VECTORS; v++)
            vf32_store(output + channel + v * LANES_32, values[0][v]);
    }
}

static void network_rescale(const uint8_t *pixels, int count, float mean, float scale,
                            int16_t *output) {
    const vf32 limit = vf32_splat(NETWORK_LIMIT);
    for (int i = 0; i < count; i += LANES_32) {
        const vf32 value = (vf32_from_i32(vi32_load_u8(pixels + i)) - mean) * scale;
        vi32_store_i16(output + i, vi32_from_f32(vf32_min(vf32_max(value, -limit), limit)));
    }
}

FACEAA_DEFINE_KERNELS(network) = {network_convolve, network_finish, network_rescale};
