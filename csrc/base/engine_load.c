/* Reads a network's arrays, and refuses any that the kernels could not run exactly and in bounds.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/engine.h"

#define FORMAT_VERSION 1

enum { FLAGS, SIDE, STRIDE, PADDING, CHANNELS, LAYER_FIELDS };
enum { DEPTHWISE = 1, HAS_SLOPES = 2, KEEPS_INPUT = 4, ADDS_KEPT = 8, ALL_FLAGS = 15 };
/* Within these no sum passes 2^30, and no output 2^31 before it is held to a byte. */
enum { LARGEST_FILTER = 12, MOST_CHANNELS = 2048, LONGEST_RUN = 16384, LARGEST_BIAS = 1 << 28 };
#define LARGEST_SCALE 1.0f
#define LARGEST_KEPT_SCALE 1e6f
#define MOST_MAP_BYTES (4u << 20) /* ten times MobileFaceNet's largest */

/* What is left of one of the pack's arrays. */
typedef struct {
    const uint8_t *next;
    size_t count, value_bytes;
} supply;

typedef struct {
    supply weights, biases, scales, zeros;
    int32_t *signed_biases;          /* the next layer's */
    int32_t width, height, channels; /* of the latest map */
    const uint8_t *latest_zeros;
    int32_t kept_shape[3]; /* all 0 while nothing is kept */
    int failed;
} loading;

static int within(int32_t value, int32_t low, int32_t high) {
    return value >= low && value <= high;
}

static supply supply_of(const faceaa_pack *pack, const char *name, faceaa_type type, size_t bytes) {
    supply all = {.value_bytes = bytes};
    all.next = faceaa_pack_find(pack, name, type, &all.count);
    return all;
}

static const void *take(loading *job, supply *from, size_t count) {
    if (count > from->count) job->failed = 1;
    if (job->failed) return NULL;
    from->count -= count;
    from->next += count * from->value_bytes;
    return from->next - count * from->value_bytes;
}

static const float *take_scales(loading *job, int channels, float largest) {
    const float *scales = take(job, &job->scales, (size_t)channels);
    for (int i = 0; scales && i < channels; i++) job->failed |= fabsf(scales[i]) > largest;
    return scales;
}

/* Checks the weights of one group of channels, and takes 128 times their sums into its biases.
 * vector/byte_products.h has the reason for the limit. */
static int weights_fit(const faceaa_engine_layer *layer, const int8_t *weights, int32_t *biases) {
    enum { QUAD_BYTES = 4 * ENGINE_GROUP, HALVES = 2 * ENGINE_GROUP };
    const int together = layer->kind == ENGINE_MIX ? 2 : 1;
    int32_t totals[HALVES] = {0};
    int unfit = 0;
    for (int start = 0; start < layer->run; start += 4 * together) {
        int16_t sums[HALVES] = {0}, sizes[HALVES] = {0};
        for (int quad = 0; quad < together; quad++, weights += QUAD_BYTES)
            for (int half = 0; half < HALVES; half++) {
                sums[half] += weights[2 * half] + weights[2 * half + 1];
                sizes[half] += abs(weights[2 * half]) + abs(weights[2 * half + 1]);
            }
        for (int half = 0; half < HALVES; half++) {
            unfit |= sizes[half] + abs(sums[half]) > 2 * 128;
            totals[half] += sums[half];
        }
        /* A filter has three rows, so the fourth weight of each column must count for nothing. */
        for (int channel = 0; layer->kind == ENGINE_FILTER && channel < ENGINE_GROUP; channel++)
            unfit |= weights[4 * channel + 3 - QUAD_BYTES];
    }
    for (int channel = 0; channel < ENGINE_GROUP; channel++)
        biases[channel] += 128 * (totals[2 * channel] + totals[2 * channel + 1]);
    return !unfit;
}

static void take_weights(loading *job, faceaa_engine_layer *layer) {
    const int channels = layer->channels;
    layer->weights = take(job, &job->weights, (size_t)layer->run * channels);
    const int32_t *biases = take(job, &job->biases, (size_t)channels);
    for (int i = 0; biases && i < channels; i++)
        job->failed |= !within(job->signed_biases[i] = biases[i], -LARGEST_BIAS, LARGEST_BIAS);
    for (int first = 0; !job->failed && first < channels; first += ENGINE_GROUP)
        job->failed = !weights_fit(layer, layer->weights + (size_t)first * layer->run,
                                   job->signed_biases + first);
    if (job->failed) return;
    layer->biases[0] = biases, layer->biases[1] = job->signed_biases;
    job->signed_biases += channels;
}

/* Gives the layer its kind and shape, if the kernels have such a layer. */
static int read_shape(const loading *job, const int32_t *fields, int is_first,
                      faceaa_engine_layer *layer) {
    const int flags = fields[FLAGS], side = fields[SIDE], stride = fields[STRIDE];
    const int padding = fields[PADDING], channels = fields[CHANNELS];
    if (!within(flags, 0, ALL_FLAGS) || !within(side, 1, LARGEST_FILTER) ||
        !within(stride, 1, side) || !within(padding, 0, side / 2) ||
        !within(channels, 1, MOST_CHANNELS) || channels % ENGINE_GROUP ||
        side > min_int(job->width, job->height) + 2 * padding ||
        (flags & ADDS_KEPT && flags & (DEPTHWISE | HAS_SLOPES)) ||
        (is_first && flags & (DEPTHWISE | KEEPS_INPUT)))
        return 0;
    *layer = (faceaa_engine_layer){.input_width = job->width,
                                   .input_height = job->height,
                                   .input_zeros = job->latest_zeros,
                                   .stride = stride,
                                   .width = (job->width + 2 * padding - side) / stride + 1,
                                   .height = (job->height + 2 * padding - side) / stride + 1,
                                   .channels = channels,
                                   .keeps_input = (flags & KEEPS_INPUT) != 0};
    const int covers_map = !padding && side == job->width && side == job->height;
    if (flags & DEPTHWISE) {
        layer->kind = covers_map ? ENGINE_POOL : ENGINE_FILTER;
        layer->run = covers_map ? (int32_t)round_up((size_t)side * side, 4) : 3 * 4;
        return channels == job->channels && (covers_map || (side == 3 && padding && stride < 3));
    }
    layer->kind = ENGINE_MIX;
    layer->run = (int32_t)round_up((size_t)side * side * job->channels, 8);
    return (is_first || covers_map || side == 1) && layer->run <= LONGEST_RUN &&
           max_int(layer->width, layer->height) <= ENGINE_LARGEST_MAP;
}

static void take_arrays(loading *job, int flags, faceaa_engine_layer *layer) {
    const int channels = layer->channels;
    take_weights(job, layer);
    layer->zeros = job->latest_zeros = take(job, &job->zeros, (size_t)channels);
    layer->scales = take_scales(job, channels, LARGEST_SCALE);
    if (flags & HAS_SLOPES) layer->negative_scales = take_scales(job, channels, LARGEST_SCALE);
    if (flags & ADDS_KEPT) layer->kept_scales = take_scales(job, channels, LARGEST_KEPT_SCALE);

    const int32_t input[3] = {job->width, job->height, job->channels};
    const int32_t output[3] = {layer->width, layer->height, channels};
    if (layer->keeps_input) memcpy(job->kept_shape, input, sizeof input);
    job->failed |= layer->kept_scales && memcmp(job->kept_shape, output, sizeof output);
    job->width = layer->width, job->height = layer->height, job->channels = channels;
}

static int read_layers(faceaa_engine *engine, loading *job, const int32_t *fields) {
    faceaa_engine_layer *layer = engine->layers;
    for (int index = 0; index < engine->layer_count; index++, fields += LAYER_FIELDS) {
        layer = engine->layers + index;
        if (!read_shape(job, fields, !index, layer)) return 0;
        take_arrays(job, fields[FLAGS], layer);
        /* The first layer reads a map of patches. */
        const size_t bytes = (size_t)layer->width * layer->height *
                             (size_t)max_int(layer->channels, index ? 0 : layer->run);
        if (job->failed || bytes > MOST_MAP_BYTES) return 0;
        if (bytes > engine->largest_map) engine->largest_map = bytes;
    }
    engine->output_count = layer->channels;
    return layer->kind == ENGINE_MIX && !layer->negative_scales && !layer->kept_scales &&
           layer->width * layer->height == 1 &&
           !(job->weights.count + job->biases.count + job->scales.count + job->zeros.count);
}

faceaa_status faceaa_engine_load(faceaa_engine *engine, const faceaa_pack *pack) {
    size_t field_count;
    const int32_t *input = faceaa_pack_exact(pack, "input", FACEAA_I32, 3);
    const int32_t *fields = faceaa_pack_find(pack, "layers", FACEAA_I32, &field_count);
    loading job = {.weights = supply_of(pack, "weights", FACEAA_I8, sizeof(int8_t)),
                   .biases = supply_of(pack, "biases", FACEAA_I32, sizeof(int32_t)),
                   .scales = supply_of(pack, "scales", FACEAA_F32, sizeof(float)),
                   .zeros = supply_of(pack, "zeros", FACEAA_U8, sizeof(uint8_t))};
    if (!input || !within(input[0], 1, ENGINE_LARGEST_MAP) ||
        !within(input[1], 1, ENGINE_LARGEST_MAP) || !within(input[2], 1, ENGINE_GROUP) ||
        !field_count || field_count % LAYER_FIELDS ||
        field_count > ENGINE_MAX_LAYERS * LAYER_FIELDS || !job.biases.count)
        return FACEAA_ERROR_DAMAGED;
    engine->layer_count = (int32_t)(field_count / LAYER_FIELDS);
    engine->width = job.width = input[0];
    engine->height = job.height = input[1];
    engine->channels = job.channels = input[2];
    engine->side = fields[SIDE], engine->padding = fields[PADDING];
    engine->input_zeros = take(&job, &job.zeros, (size_t)engine->channels);
    engine->signed_biases = job.signed_biases = malloc(job.biases.count * sizeof(int32_t));
    if (!job.signed_biases) return FACEAA_ERROR_MEMORY;
    return read_layers(engine, &job, fields) ? FACEAA_OK : FACEAA_ERROR_DAMAGED;
}

faceaa_status faceaa_engine_open(faceaa_engine *engine, const void *bytes, size_t size) {
    const faceaa_status status =
        faceaa_pack_open(&engine->own_pack, bytes, size, "engine", FORMAT_VERSION);
    return status ? status : faceaa_engine_load(engine, &engine->own_pack);
}

void faceaa_engine_close(faceaa_engine *engine) {
    free(engine->signed_biases);
    faceaa_pack_close(&engine->own_pack);
}
