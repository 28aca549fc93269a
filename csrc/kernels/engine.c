#include "kernels/engine.h"

#include "vector/byte_products.h"

/* A tile is as many vectors of channels, at as many pixels, as keep their sums in registers. */
#if FACEAA_AVX512
enum { ENGINE_VECTORS = 4, ENGINE_PIXELS = 6 };
#elif FACEAA_NEON || FACEAA_PLAIN
enum { ENGINE_VECTORS = 4, ENGINE_PIXELS = 4 };
#else
enum { ENGINE_VECTORS = 2, ENGINE_PIXELS = 4 };
#endif
enum { ENGINE_DEPTHWISE_PIXELS = 6 };

#define ENGINE_UNROLLED _Pragma("GCC unroll 6")

/* Writes one vector of channels at several pixels. Each pixel has its offset in the output, and
 * its number in the kept map. */
VECTOR_INLINE void engine_store(const faceaa_engine_layer *layer, faceaa_engine_maps maps,
                                const vi32 *sums, const int *offsets, int first, int pixels,
                                int channel) {
    const vf32 scale = vf32_load(layer->scales + channel),
               bias = vf32_load(layer->biases + channel);
    const vf32 none = vf32_splat(0), most = vf32_splat(255);
    vf32 values[ENGINE_DEPTHWISE_PIXELS];
    ENGINE_UNROLLED
    for (int p = 0; p < pixels; p++) values[p] = vf32_from_i32(sums[p]) * scale + bias;
    if (layer->kept_scales) {
        const uint8_t *kept = maps.kept + first * layer->channels + channel;
        const vf32 kept_scale = vf32_load(layer->kept_scales + channel);
        ENGINE_UNROLLED
        for (int p = 0; p < pixels; p++)
            values[p] += vf32_from_i32(vi32_load_u8(kept + p * layer->channels)) * kept_scale;
    }
    if (layer->slopes) {
        const vf32 slope = vf32_load(layer->slopes + channel);
        ENGINE_UNROLLED
        for (int p = 0; p < pixels; p++)
            values[p] = vf32_max(values[p], none) + vf32_min(values[p], none) * slope;
    }
    const vf32 lift = vf32_splat((float)layer->zero + 0.5f);
    ENGINE_UNROLLED
    for (int p = 0; p < pixels; p++)
        vi32_store_u8(maps.output + offsets[p] + channel,
                      vi32_from_f32(vf32_min(vf32_max(values[p] + lift, none), most)));
}

VECTOR_INLINE void engine_tile(const faceaa_engine_layer *layer, const uint8_t *const *inputs,
                               int pixels, int channel, int vectors, vi32 sums[][ENGINE_PIXELS]) {
    const ptrdiff_t run = layer->side * layer->input_channels;
    const int8_t *weights[ENGINE_VECTORS];
    ENGINE_UNROLLED
    for (int v = 0; v < vectors; v++) {
        const int own = channel + v * LANES_32, within = own % ENGINE_GROUP;
        weights[v] = layer->weights + (own - within) * run * layer->side + 4 * within;
        ENGINE_UNROLLED
        for (int p = 0; p < pixels; p++) sums[v][p] = vi32_splat(0);
    }
    /* One loop over all the filter's rows: two nested ones make compilers spill the sums. */
    const ptrdiff_t end = run * layer->side * ENGINE_GROUP, gap = layer->input_row - run;
    ptrdiff_t at = 0, row_end = run, weight = 0;
    do {
        vi32 quads[ENGINE_VECTORS];
        ENGINE_UNROLLED
        for (int v = 0; v < vectors; v++) quads[v] = vi32_load_quads(weights[v] + weight);
        ENGINE_UNROLLED
        for (int p = 0; p < pixels; p++) {
            const vi32 levels = vi32_splat_quad(inputs[p] + at);
            ENGINE_UNROLLED
            for (int v = 0; v < vectors; v++)
                sums[v][p] = vi32_add_dot_quads(sums[v][p], levels, quads[v]);
        }
        if ((at += 4) == row_end) at += gap, row_end = at + run;
    } while ((weight += 4 * ENGINE_GROUP) < end);
}

VECTOR_INLINE void engine_channels(const faceaa_engine_layer *layer, faceaa_engine_maps maps,
                                   int pixels, int channel, int vectors) {
    const int count = layer->width * layer->height;
    for (int next = 0; next < count; next += pixels) {
        /* The last tile steps back over pixels that are done, rather than run short. */
        const int first = min_int(next, count - pixels);
        int y = first / layer->width, x = first - y * layer->width, offsets[ENGINE_PIXELS];
        const uint8_t *inputs[ENGINE_PIXELS];
        ENGINE_UNROLLED
        for (int p = 0; p < pixels; p++) {
            inputs[p] =
                maps.input + (y * layer->input_row + x * layer->input_channels) * layer->stride;
            offsets[p] = y * layer->output_row + x * layer->channels;
            if (++x == layer->width) x = 0, y++;
        }
        vi32 sums[ENGINE_VECTORS][ENGINE_PIXELS];
        engine_tile(layer, inputs, pixels, channel, vectors, sums);
        ENGINE_UNROLLED
        for (int v = 0; v < vectors; v++)
            engine_store(layer, maps, sums[v], offsets, first, pixels, channel + v * LANES_32);
    }
}

static void engine_convolve(const faceaa_engine_layer *shared, faceaa_engine_maps maps) {
    const faceaa_engine_layer layer = *shared; /* a copy, which no store can alias */
    const int wide = ENGINE_VECTORS * LANES_32, tiled = layer.width * layer.height >= ENGINE_PIXELS;
    int channel = 0;
    for (; tiled && channel + wide <= layer.channels; channel += wide)
        engine_channels(&layer, maps, ENGINE_PIXELS, channel, ENGINE_VECTORS);
    for (; channel < layer.channels; channel += LANES_32) {
        if (tiled && wide > ENGINE_GROUP)
            engine_channels(&layer, maps, ENGINE_PIXELS, channel, 1);
        else
            engine_channels(&layer, maps, 1, channel, 1);
    }
}

/* With a constant side and stride, neighbouring pixels share the loads of their inputs. */
VECTOR_INLINE void engine_depthwise_row(const faceaa_engine_layer *layer, faceaa_engine_maps maps,
                                        int y, int side, int stride, int pixels) {
    const ptrdiff_t channels = layer->channels;
    for (int next = 0; next < layer->width; next += pixels) {
        const int x = min_int(next, layer->width - pixels);
        const uint8_t *input = maps.input + (y * layer->input_row + x * channels) * stride;
        int offsets[ENGINE_DEPTHWISE_PIXELS];
        ENGINE_UNROLLED
        for (int p = 0; p < pixels; p++)
            offsets[p] = y * layer->output_row + (x + p) * (int)channels;
        for (int channel = 0; channel < channels; channel += LANES_32) {
            vi32 sums[ENGINE_DEPTHWISE_PIXELS] = {0};
            for (int row = 0; row < side; row++) {
                const uint8_t *levels = input + row * layer->input_row + channel;
                const int16_t *taps = layer->taps + row * side * channels + channel;
                ENGINE_UNROLLED
                for (int p = 0; p < pixels; p++)
                    for (int column = 0; column < side; column++)
                        sums[p] = vi32_add_product(
                            sums[p], vi32_load_u8(levels + (p * stride + column) * channels),
                            vi32_load_i16(taps + column * channels));
            }
            engine_store(layer, maps, sums, offsets, y * layer->width + x, pixels, channel);
        }
    }
}

static void engine_convolve_depthwise(const faceaa_engine_layer *shared, faceaa_engine_maps maps) {
    const faceaa_engine_layer layer = *shared;
    const int tiled = layer.side == 3 && layer.width >= ENGINE_DEPTHWISE_PIXELS;
    for (int y = 0; y < layer.height; y++) {
        if (tiled && layer.stride == 1)
            engine_depthwise_row(&layer, maps, y, 3, 1, ENGINE_DEPTHWISE_PIXELS);
        else if (tiled && layer.stride == 2)
            engine_depthwise_row(&layer, maps, y, 3, 2, ENGINE_DEPTHWISE_PIXELS);
        else
            engine_depthwise_row(&layer, maps, y, layer.side, layer.stride, 1);
    }
}

static void engine_finish(const faceaa_engine_layer *layer, const uint8_t *input, float *output) {
    for (int channel = 0; channel < layer->channels; channel += LANES_32) {
        vi32 sums[1][ENGINE_PIXELS];
        engine_tile(layer, &input, 1, channel, 1, sums);
        vf32_store(output + channel,
                   vf32_from_i32(sums[0][0]) * vf32_load(layer->scales + channel) +
                       vf32_load(layer->biases + channel));
    }
}

FACEAA_DEFINE_KERNELS(engine) = {engine_convolve, engine_convolve_depthwise, engine_finish};
