#include "kernels/engine.h"

#include "vector/byte_products.h"

/* A tile is as many vectors of channels, at as many pixels, as keep their sums in registers. */
#if FACEAA_AVX512
enum { ENGINE_VECTORS = 4, ENGINE_PIXELS = 6 };
#elif FACEAA_AVXVNNI
enum { ENGINE_VECTORS = 2, ENGINE_PIXELS = 6 };
#elif FACEAA_DOTPROD
enum { ENGINE_VECTORS = 4, ENGINE_PIXELS = 4 };
#else
enum { ENGINE_VECTORS = 2, ENGINE_PIXELS = 4 };
#endif
enum { ENGINE_QUAD_BYTES = 4 * ENGINE_GROUP }; /* from a channel's four weights to its next four */

/* Given a count, Clang unrolls too late to keep the sums in registers. */
#ifdef __clang__
#define ENGINE_UNROLLED _Pragma("clang loop unroll(full)")
#else
#define ENGINE_UNROLLED _Pragma("GCC unroll 6")
#endif

#if FACEAA_PLAIN
#define ENGINE_PREFETCH(address) (void)(address)
#else
#define ENGINE_PREFETCH(address) __builtin_prefetch((const void *)(address), 0, 2)
#endif

/* What turns the sums of one vector of channels into levels. */
typedef struct {
    vf32 scale, other_scale;
    vi16 zeros;
    int has_slopes, adds_kept;
    const uint8_t *kept;
    uint8_t *output;
} engine_ending;

VECTOR_INLINE engine_ending engine_ending_of(const faceaa_engine_layer *layer,
                                             faceaa_engine_maps maps, int channel, int has_slopes,
                                             int adds_kept) {
    const float *other = has_slopes  ? layer->negative_scales
                         : adds_kept ? layer->kept_scales
                                     : layer->scales;
    return (engine_ending){vf32_load(layer->scales + channel),
                           vf32_load(other + channel),
                           vi16_load_zeros(layer->zeros + channel),
                           has_slopes,
                           adds_kept,
                           maps.kept + channel,
                           maps.output + channel};
}

VECTOR_INLINE vi32 engine_scaled(const engine_ending *end, vi32 sums, ptrdiff_t at) {
    vf32 values = vf32_from_i32(sums) *
                  (end->has_slopes ? vf32_by_sign(sums, end->other_scale, end->scale) : end->scale);
    if (end->adds_kept)
        values += vf32_from_i32(vi32_load_u8(end->kept + at) ^ LEVEL_FLIP) * end->other_scale;
    return vi32_round(values);
}

/* Pixels are written in pairs, each at its offset in the map. The two may be one. */
VECTOR_INLINE void engine_store(const engine_ending *end, vi32 first, ptrdiff_t first_at,
                                vi32 second, ptrdiff_t second_at) {
    vi32_store_levels(end->output + first_at, end->output + second_at,
                      engine_scaled(end, first, first_at), engine_scaled(end, second, second_at),
                      end->zeros);
}

VECTOR_INLINE const int8_t *engine_weights(const faceaa_engine_layer *layer, unsigned channel) {
    const size_t within = channel % ENGINE_GROUP;
    return layer->weights + (channel - within) * layer->run + 4 * within;
}

VECTOR_INLINE vi32 engine_biases(const faceaa_engine_layer *layer, int channel) {
    return vi32_load(layer->biases[LEVEL_FLIP != 0] + channel);
}

VECTOR_INLINE void engine_store_tile(const faceaa_engine_layer *layer, faceaa_engine_maps maps,
                                     vi32 sums[][ENGINE_PIXELS], int first, int pixels, int channel,
                                     int vectors, int has_slopes, int adds_kept) {
    const ptrdiff_t step = layer->channels;
    ENGINE_UNROLLED
    for (int v = 0; v < vectors; v++) {
        const engine_ending end =
            engine_ending_of(layer, maps, channel + v * LANES_32, has_slopes, adds_kept);
        ENGINE_UNROLLED
        for (int p = 0; p < pixels; p += 2) {
            const int next = min_int(p + 1, pixels - 1);
            engine_store(&end, sums[v][p], (first + p) * step, sums[v][next],
                         (first + next) * step);
        }
    }
}

VECTOR_INLINE void engine_mix_tile(const faceaa_engine_layer *layer, faceaa_engine_maps maps,
                                   int first, int pixels, int channel, int vectors) {
    const ptrdiff_t run = layer->run;
    const uint8_t *levels = maps.input + first * run, *end = levels + run;
    const int8_t *weights = engine_weights(layer, channel);
    vi32 sums[ENGINE_VECTORS][ENGINE_PIXELS];
    ENGINE_UNROLLED
    for (int v = 0; v < vectors; v++) {
        ENGINE_UNROLLED
        for (int p = 0; p < pixels; p++) sums[v][p] = engine_biases(layer, channel + v * LANES_32);
    }
    const ptrdiff_t next_vector = LANES_32 == ENGINE_GROUP ? ENGINE_GROUP * run : 4 * LANES_32;
    do {
        ENGINE_UNROLLED
        for (int p = 0; p < pixels; p++) {
            ENGINE_UNROLLED
            for (int v = 0; v < vectors; v++)
                sums[v][p] = vi32_add_dot_step(sums[v][p], levels + p * run,
                                               weights + v * next_vector, ENGINE_QUAD_BYTES);
        }
        weights += STEP_QUADS * ENGINE_QUAD_BYTES, levels += STEP_QUADS * 4;
    } while (levels < end);

    if (pixels == 1 && maps.values) {
        ENGINE_UNROLLED
        for (int v = 0; v < vectors; v++) {
            const int own = channel + v * LANES_32;
            vf32_store(maps.values + own,
                       vf32_from_i32(sums[v][0]) * vf32_load(layer->scales + own));
        }
    } else if (layer->negative_scales)
        engine_store_tile(layer, maps, sums, first, pixels, channel, vectors, 1, 0);
    else if (layer->kept_scales)
        engine_store_tile(layer, maps, sums, first, pixels, channel, vectors, 0, 1);
    else
        engine_store_tile(layer, maps, sums, first, pixels, channel, vectors, 0, 0);
}

/* From `channel` on, for as long as whole tiles are left. Gives the first channel that it left. */
VECTOR_INLINE int engine_mix_channels(const faceaa_engine_layer *layer, faceaa_engine_maps maps,
                                      int pixels, int channel, int vectors) {
    const int count = layer->width * layer->height, wide = vectors * LANES_32;
    /* Between two faces the weights leave the caches. Each tile asks for a share of the next ones,
     * which after a layer's last are the next layer's. */
    const int bytes = wide * layer->run, share = pixels > 1 ? bytes * pixels / count : 0;
    for (; channel + wide <= layer->channels; channel += wide) {
        uintptr_t ahead = (uintptr_t)(layer->weights + (ptrdiff_t)channel * layer->run) + bytes;
        for (int next = 0; next < count; next += pixels, ahead += share) {
            for (int at = 0; at < share; at += FACEAA_ALIGNMENT) ENGINE_PREFETCH(ahead + at);
            /* The last tile steps back over pixels that are done, rather than run short. */
            engine_mix_tile(layer, maps, min_int(next, count - pixels), pixels, channel, vectors);
        }
    }
    return channel;
}

VECTOR_INLINE void engine_mix_pixels(const faceaa_engine_layer *layer, faceaa_engine_maps maps,
                                     int pixels) {
    int channel = engine_mix_channels(layer, maps, pixels, 0, ENGINE_VECTORS);
    if (ENGINE_VECTORS * LANES_32 <= ENGINE_GROUP) return;
    channel = engine_mix_channels(layer, maps, pixels, channel, 2);
    engine_mix_channels(layer, maps, pixels, channel, 1);
}

static void engine_mix(const faceaa_engine_layer *shared, faceaa_engine_maps maps) {
    const faceaa_engine_layer layer = *shared; /* a copy, which no store can alias */
    if (layer.width * layer.height >= ENGINE_PIXELS)
        engine_mix_pixels(&layer, maps, ENGINE_PIXELS);
    else
        engine_mix_pixels(&layer, maps, 1);
}

/* Each column's three levels under the filter are one quad, so an output takes three dot products.
 * The quads move down the map a row at a time. */
VECTOR_INLINE void engine_filter_channels(const faceaa_engine_layer *layer, faceaa_engine_maps maps,
                                          int channel, int has_slopes) {
    const engine_ending end = engine_ending_of(layer, maps, channel, has_slopes, 0);
    const ptrdiff_t step = layer->channels, stride = layer->stride;
    const int input_width = layer->input_width, width = layer->width;
    const vi32 zeros = vi32_load_u8(layer->input_zeros + channel) ^ LEVEL_FLIP;
    const vi32 biases = engine_biases(layer, channel);
    vi32 taps[3], padded[ENGINE_LARGEST_MAP + 2], *columns = padded + 1;
    ENGINE_UNROLLED
    for (int column = 0; column < 3; column++)
        taps[column] = vi32_load_quads(engine_weights(layer, channel) + column * ENGINE_QUAD_BYTES);

    const uint8_t *levels = maps.input + channel;
    columns[-1] = columns[input_width] = vi32_push_byte(vi32_push_byte(zeros, zeros), zeros);
    for (int x = 0; x < input_width; x++, levels += step)
        columns[x] = vi32_push_byte(zeros, vi32_load_u8(levels));
    for (int y = 0, row = 1; y < layer->height; y++) {
        for (; row <= y * stride + 1; row++) {
            if (row == layer->input_height)
                for (int x = 0; x < input_width; x++)
                    columns[x] = vi32_push_byte(columns[x], zeros);
            else
                _Pragma("GCC unroll 2") for (int x = 0; x < input_width; x++, levels += step)
                    columns[x] = vi32_push_byte(columns[x], vi32_load_u8(levels));
        }
        const vi32 *left = padded;
        for (ptrdiff_t x = 0, at = y * width * step; x < width; x += 2) {
            const ptrdiff_t paired = x + 1 < width;
            vi32 first = biases, second = biases;
            ENGINE_UNROLLED
            for (int column = 0; column < 3; column++) {
                first = vi32_add_dot_quads(first, left[column], taps[column]);
                second = vi32_add_dot_quads(second, left[column + paired * stride], taps[column]);
            }
            engine_store(&end, first, at, second, at + paired * step);
            left += (1 + paired) * stride, at += 2 * step;
        }
    }
}

static void engine_filter(const faceaa_engine_layer *shared, faceaa_engine_maps maps) {
    const faceaa_engine_layer layer = *shared;
    for (int channel = 0; channel < layer.channels; channel += LANES_32) {
        if (layer.negative_scales)
            engine_filter_channels(&layer, maps, channel, 1);
        else
            engine_filter_channels(&layer, maps, channel, 0);
    }
}

static void engine_pool(const faceaa_engine_layer *layer, faceaa_engine_maps maps) {
    const int last = layer->input_width * layer->input_height - 1;
    for (int channel = 0; channel < layer->channels; channel += LANES_32) {
        const int8_t *weights = engine_weights(layer, channel);
        vi32 sums = engine_biases(layer, channel);
        for (int first = 0; first <= last; first += 4, weights += ENGINE_QUAD_BYTES) {
            vi32 quads = vi32_splat(0);
            for (int pixel = first + 3; pixel >= first; pixel--) {
                const uint8_t *levels = maps.input + min_int(pixel, last) * layer->channels;
                quads = vi32_push_byte(quads, vi32_load_u8(levels + channel));
            }
            sums = vi32_add_dot_quads(sums, quads, vi32_load_quads(weights));
        }
        const engine_ending end =
            engine_ending_of(layer, maps, channel, layer->negative_scales != NULL, 0);
        engine_store(&end, sums, 0, sums, 0);
    }
}

/* Compilers turn this loop into the widening products of each set. */
static void engine_dot_rows(const int8_t *rows, int count, const int16_t *vector, int length,
                            float *dots) {
    for (int row = 0; row < count; row++, rows += length) {
        uint32_t sum = 0;
        for (int i = 0; i < length; i++) sum += (uint32_t)((int16_t)rows[i] * vector[i]);
        dots[row] = (float)(int32_t)sum;
    }
}

FACEAA_DEFINE_KERNELS(engine) = {
    {engine_mix, engine_filter, engine_pool}, engine_dot_rows, LEVEL_FLIP != 0};
