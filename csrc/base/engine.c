#include "base/engine.h"

#include <math.h>
#include <string.h>

enum { FLAGS, SIDE, STRIDE, PADDING, CHANNELS, ZERO, LAYER_FIELDS };
enum { DEPTHWISE = 1, HAS_SLOPES = 2, KEEPS_INPUT = 4, ADDS_KEPT = 8, ALL_FLAGS = 15 };
/* Within these no sum passes 31 bits, no offset either, and no float overflows. */
enum { LARGEST_MAP = 256, LARGEST_FILTER = 12, MOST_CHANNELS = 2048, MOST_INPUTS = 16384 };
#define LARGEST_FACTOR 1e6f
enum { MAPS = 3 }; /* a layer's input, its output, and one that is kept for a sum */

/* What is left of one of the pack's arrays. */
typedef struct {
    const uint8_t *next;
    size_t count, value_bytes;
} supply;

typedef struct {
    supply weights, taps, factors;
    int32_t width, height, channels; /* of the latest map */
    int32_t kept_shape[3];           /* all 0 while nothing is kept */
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

static const float *take_factors(loading *job, int channels) {
    const float *factors = take(job, &job->factors, (size_t)channels);
    for (int i = 0; factors && i < channels; i++) job->failed |= fabsf(factors[i]) > LARGEST_FACTOR;
    return factors;
}

/* vi32_add_dot_quads has the reason for the limit on pairs. */
static const int8_t *take_weights(loading *job, size_t count) {
    const int8_t *weights = take(job, &job->weights, count);
    int too_large = 0;
    for (size_t i = 0; weights && i < count; i += 2)
        too_large |= (unsigned)(weights[i] + weights[i + 1] + 128) > 256;
    job->failed |= too_large;
    return weights;
}

static int shape_is_sound(const loading *job, const int32_t *fields) {
    const int side = fields[SIDE], padding = fields[PADDING];
    if (!within(fields[FLAGS], 0, ALL_FLAGS) || !within(side, 1, LARGEST_FILTER) ||
        !within(fields[STRIDE], 1, LARGEST_FILTER) || !within(padding, 0, side / 2) ||
        !within(fields[CHANNELS], 1, MOST_CHANNELS) || fields[CHANNELS] % ENGINE_GROUP ||
        !within(fields[ZERO], 0, 255) || side > min_int(job->width, job->height) + 2 * padding ||
        (fields[FLAGS] & KEEPS_INPUT && padding))
        return 0;
    return fields[FLAGS] & DEPTHWISE
               ? fields[CHANNELS] == job->channels
               : side * job->channels % 4 == 0 && side * side * job->channels <= MOST_INPUTS;
}

static void load_layer(loading *job, const int32_t *fields, faceaa_engine_layer *layer) {
    const int flags = fields[FLAGS], side = fields[SIDE], stride = fields[STRIDE];
    const int channels = fields[CHANNELS], margin = 2 * fields[PADDING];
    *layer = (faceaa_engine_layer){.side = side,
                                   .stride = stride,
                                   .input_channels = job->channels,
                                   .width = (job->width + margin - side) / stride + 1,
                                   .height = (job->height + margin - side) / stride + 1,
                                   .channels = channels,
                                   .zero = fields[ZERO],
                                   .input_row = (job->width + margin) * job->channels,
                                   .keeps_input = (flags & KEEPS_INPUT) != 0};
    const size_t taps = (size_t)side * side * channels;
    if (flags & DEPTHWISE)
        layer->taps = take(job, &job->taps, taps);
    else
        layer->weights = take_weights(job, taps * job->channels);
    layer->scales = take_factors(job, channels);
    layer->biases = take_factors(job, channels);
    if (flags & HAS_SLOPES) layer->slopes = take_factors(job, channels);
    if (flags & ADDS_KEPT) layer->kept_scales = take_factors(job, channels);

    const int32_t input[3] = {job->width, job->height, job->channels};
    const int32_t output[3] = {layer->width, layer->height, channels};
    if (layer->keeps_input) memcpy(job->kept_shape, input, sizeof input);
    job->failed |= layer->kept_scales && memcmp(job->kept_shape, output, sizeof output);
    job->width = layer->width, job->height = layer->height, job->channels = channels;
}

faceaa_status faceaa_engine_load(faceaa_engine *engine, const faceaa_pack *pack) {
    size_t field_count;
    const int32_t *input = faceaa_pack_exact(pack, "input", FACEAA_I32, 4);
    const int32_t *fields = faceaa_pack_find(pack, "layers", FACEAA_I32, &field_count);
    if (!input || !within(input[0], 1, LARGEST_MAP) || !within(input[1], 1, LARGEST_MAP) ||
        !within(input[2], 1, MOST_CHANNELS) || !within(input[3], 0, 255) || !field_count ||
        field_count % LAYER_FIELDS || field_count > ENGINE_MAX_LAYERS * LAYER_FIELDS)
        return FACEAA_ERROR_DAMAGED;
    *engine = (faceaa_engine){.layer_count = (int32_t)(field_count / LAYER_FIELDS),
                              .width = input[0],
                              .height = input[1],
                              .channels = input[2],
                              .border = fields[PADDING],
                              .zero = input[3]};
    loading job = {.weights = supply_of(pack, "weights", FACEAA_I8, sizeof(int8_t)),
                   .taps = supply_of(pack, "taps", FACEAA_I16, sizeof(int16_t)),
                   .factors = supply_of(pack, "factors", FACEAA_F32, sizeof(float)),
                   .width = input[0],
                   .height = input[1],
                   .channels = input[2]};
    faceaa_engine_layer *layer = engine->layers;
    for (int index = 0; index < engine->layer_count; index++, fields += LAYER_FIELDS) {
        if (!shape_is_sound(&job, fields)) return FACEAA_ERROR_DAMAGED;
        const size_t rows = (size_t)(job.height + 2 * fields[PADDING]);
        layer = engine->layers + index;
        load_layer(&job, fields, layer);
        if (job.failed) return FACEAA_ERROR_DAMAGED;
        if (index) layer[-1].border = fields[PADDING], layer[-1].output_row = layer->input_row;
        if (rows * layer->input_row > engine->largest_map)
            engine->largest_map = rows * layer->input_row;
    }
    engine->output_count = layer->channels;
    const int ends_plainly = layer->weights && !layer->slopes && !layer->kept_scales;
    const size_t unused = job.weights.count + job.taps.count + job.factors.count;
    return ends_plainly && job.width * job.height == 1 && !unused ? FACEAA_OK
                                                                  : FACEAA_ERROR_DAMAGED;
}

size_t faceaa_engine_scratch_bytes(const faceaa_engine *engine) {
    return MAPS * faceaa_carved_bytes(engine->largest_map);
}

/* Fills the border of a map with `zero`, and gives its first pixel. */
static uint8_t *fill_border(uint8_t *map, size_t row, int height, int channels, int border,
                            int zero) {
    if (!border) return map;
    const size_t edge = (size_t)border * channels, before = border * row + edge;
    memset(map, zero, before);
    for (int y = 1; y < height; y++) memset(map + before + y * row - 2 * edge, zero, 2 * edge);
    memset(map + (border + height) * row - edge, zero, before);
    return map + before;
}

void faceaa_engine_run(const faceaa_engine *engine, const uint8_t *input, void *scratch,
                       float *output) {
    const struct faceaa_engine_kernels *kernels = faceaa_engine_kernels();
    uint8_t *maps[MAPS];
    for (int i = 0; i < MAPS; i++) maps[i] = faceaa_carve(&scratch, engine->largest_map);

    const faceaa_engine_layer *layer = engine->layers, *last = layer + engine->layer_count - 1;
    const size_t row = (size_t)layer->input_row, run = (size_t)engine->width * engine->channels;
    uint8_t *first =
        fill_border(maps[0], row, engine->height, engine->channels, engine->border, engine->zero);
    for (int y = 0; y < engine->height; y++) memcpy(first + y * row, input + y * run, run);

    int current = 0, kept = 0;
    for (; layer < last; layer++) {
        if (layer->keeps_input) kept = current;
        const int next = current == kept ? (current + 1) % MAPS : MAPS - current - kept;
        const faceaa_engine_maps own = {maps[current], maps[kept],
                                        fill_border(maps[next], (size_t)layer->output_row,
                                                    layer->height, layer->channels, layer->border,
                                                    layer->zero)};
        (layer->taps ? kernels->convolve_depthwise : kernels->convolve)(layer, own);
        current = next;
    }
    kernels->finish(last, maps[current], output);
}
