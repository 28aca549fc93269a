/* Every kind of layer that the built-in network lacks, at sizes that leave tiles unfilled. */
#include "base/engine.h"
#include "harness.h"

enum { DEPTHWISE = 1, HAS_SLOPES = 2, KEEPS_INPUT = 4, ADDS_KEPT = 8, LAYERS = 7 };
enum { MOST_CHANNELS = 112, MOST_VALUES = 2 * LAYERS * MOST_CHANNELS, MOST_WEIGHTS = 1 << 19 };

FAMILY(engine_layers, 12) {
    const int size = random_int(1, 9), side = 2 * random_int(0, 3) + 1, stride = random_int(1, 2);
    const int inputs = random_int(1, 4), narrow = 16 * random_int(1, 7);
    const int wide = 16 * random_int(1, 7), last_side = (size - 1) / stride + 1;
    const int32_t input[] = {size, size, inputs};
    const int32_t layers[LAYERS][5] = {
        {HAS_SLOPES, side, 1, side / 2, narrow},
        {KEEPS_INPUT | HAS_SLOPES, 1, 1, 0, wide},
        {DEPTHWISE | HAS_SLOPES, 3, 1, 1, wide},
        {ADDS_KEPT, 1, 1, 0, narrow},
        {DEPTHWISE, 3, stride, 1, narrow},
        {DEPTHWISE * (last_side > 5 || random_int(0, 1)) | HAS_SLOPES, last_side, 1, 0, narrow},
        {0, 1, 1, 0, wide}};

    int8_t *weights = unset_bytes(MOST_WEIGHTS);
    int32_t biases[MOST_VALUES];
    float scales[MOST_VALUES];
    size_t weight_count = 0, channel_count = 0, scale_count = 0;
    for (int index = 0; index < LAYERS; index++) {
        const int32_t *layer = layers[index], channels = layer[4];
        const int is_filter = layer[0] & DEPTHWISE && layer[3], taps = layer[1] * layer[1];
        const int before = index ? layers[index - 1][4] : inputs;
        const size_t run = layer[0] & DEPTHWISE ? round_up(taps, 4) : round_up(taps * before, 8);
        for (size_t i = 0; i < run * channels; i++)
            weights[weight_count++] = (int8_t)(is_filter && i % 4 == 3 ? 0 : random_int(-32, 32));
        for (int i = 0; i < channels; i++) biases[channel_count++] = random_int(-3000, 3000);
        for (int i = layer[0] & (HAS_SLOPES | ADDS_KEPT) ? -channels : 0; i < channels; i++)
            scales[scale_count++] = random_float(-1, 1) / (i % 8 ? 200 : 1);
    }
    const faceaa_array arrays[] = {
        {"input", FACEAA_I32, 3, input},
        {"layers", FACEAA_I32, 5 * LAYERS, layers},
        {"weights", FACEAA_I8, weight_count, weights},
        {"biases", FACEAA_I32, channel_count, biases},
        {"scales", FACEAA_F32, scale_count, scales},
        {"zeros", FACEAA_U8, inputs + channel_count, random_bytes(inputs + channel_count)}};
    const size_t bytes = faceaa_pack_write("engine", 1, arrays, 6, NULL, 0);
    void *pack = unset_bytes(bytes);
    faceaa_pack_write("engine", 1, arrays, 6, pack, bytes);

    faceaa_engine engine = {0};
    REQUIRE(!faceaa_engine_open(&engine, pack, bytes));
    float *output = unset_bytes(wide * sizeof(float));
    faceaa_engine_run(&engine, random_bytes(size * size * inputs),
                      unset_bytes(faceaa_engine_scratch_bytes(&engine)), output);
    observe(output, wide * sizeof(float));
    faceaa_engine_close(&engine);
}
