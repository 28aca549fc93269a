#include "base/network.h"

#include <math.h>
#include <stdlib.h>

enum { LARGEST_SIDE = 128, MOST_CHANNELS = 512 };

static int within(int32_t value, int32_t high) { return value >= 1 && value <= high; }

/* Whether no input could carry a sum past 31 bits. */
static int sums_fit(const faceaa_layer *layer, size_t inputs) {
    const int16_t *weights = layer->weights;
    for (int group = 0; group < layer->channels; group += NETWORK_GROUP) {
        int64_t totals[2 * NETWORK_GROUP] = {0};
        for (size_t pair = 0; pair < inputs / 2; pair++)
            for (int i = 0; i < 2 * NETWORK_GROUP; i++) totals[i] += abs(*weights++);
        for (int i = 0; i < 2 * NETWORK_GROUP; i += 2)
            if ((totals[i] + totals[i + 1]) * NETWORK_LIMIT > INT32_MAX) return 0;
    }
    return 1;
}

faceaa_status faceaa_network_load(faceaa_network *network, const faceaa_pack *pack) {
    size_t shape_count, weights_left, channels_left;
    const int32_t *input = faceaa_pack_exact(pack, "input", FACEAA_I32, 3);
    const int32_t *shapes = faceaa_pack_find(pack, "layers", FACEAA_I32, &shape_count);
    const int16_t *weights = faceaa_pack_find(pack, "weights", FACEAA_I16, &weights_left);
    const float *scales = faceaa_pack_find(pack, "scales", FACEAA_F32, &channels_left);
    const float *biases = faceaa_pack_exact(pack, "biases", FACEAA_F32, channels_left);
    if (!input || !biases || shape_count % 4 ||
        !within((int32_t)(shape_count / 4), NETWORK_MAX_LAYERS) ||
        !within(input[0], LARGEST_SIDE) || !within(input[1], LARGEST_SIDE) ||
        !within(input[2], MOST_CHANNELS))
        return FACEAA_ERROR_DAMAGED;

    int32_t width = input[0], height = input[1], channels = input[2];
    *network = (faceaa_network){.layer_count = (int32_t)(shape_count / 4),
                                .width = width,
                                .height = height,
                                .channels = channels};
    for (int index = 0; index < network->layer_count; index++, shapes += 4) {
        faceaa_layer layer = {shapes[0], shapes[1], shapes[2], width,  channels, 0,
                              0,         shapes[3], weights,   scales, biases};
        if (!within(layer.kernel_width, width) || !within(layer.kernel_height, height) ||
            !within(layer.stride, LARGEST_SIDE) || !within(layer.channels, MOST_CHANNELS) ||
            layer.channels % NETWORK_GROUP || layer.kernel_width * channels % 2)
            return FACEAA_ERROR_DAMAGED;
        const size_t inputs = (size_t)layer.kernel_width * layer.kernel_height * channels;
        channels = layer.channels;
        if (inputs > weights_left / channels || (size_t)channels > channels_left ||
            !sums_fit(&layer, inputs))
            return FACEAA_ERROR_DAMAGED;
        layer.width = width = (width - layer.kernel_width) / layer.stride + 1;
        layer.height = height = (height - layer.kernel_height) / layer.stride + 1;
        network->layers[index] = layer;
        if ((size_t)width * height * channels > network->largest_activation)
            network->largest_activation = (size_t)width * height * channels;
        weights += inputs * channels, weights_left -= inputs * channels;
        scales += channels, biases += channels, channels_left -= channels;
    }
    network->output_count = channels;
    return width * height == 1 && !weights_left && !channels_left ? FACEAA_OK
                                                                  : FACEAA_ERROR_DAMAGED;
}

size_t faceaa_network_scratch_bytes(const faceaa_network *network) {
    return 2 * faceaa_carved_bytes(network->largest_activation * sizeof(int16_t)) +
           faceaa_carved_bytes(network->output_count * sizeof(float));
}

const float *faceaa_network_run(const faceaa_network *network, const int16_t *input,
                                void *scratch) {
    const struct faceaa_network_kernels *kernels = faceaa_network_kernels();
    int16_t *activations[2];
    for (int i = 0; i < 2; i++)
        activations[i] = faceaa_carve(&scratch, network->largest_activation * sizeof(int16_t));
    float *outputs = faceaa_carve(&scratch, network->output_count * sizeof(float));
    const int last = network->layer_count - 1;
    for (int index = 0; index < last; index++) {
        kernels->convolve(network->layers + index, input, activations[index % 2]);
        input = activations[index % 2];
    }
    kernels->finish(network->layers + last, input, outputs);
    return outputs;
}

float faceaa_standardise(const uint8_t *patch, int side, int16_t *input, float *mean) {
    const int margin = side / 4;
    int32_t sum = 0, squares = 0;
    for (int y = margin; y < side - margin; y++)
        for (int x = margin; x < side - margin; x++) {
            sum += patch[y * side + x];
            squares += patch[y * side + x] * patch[y * side + x];
        }
    const int64_t count = (side - 2 * margin) * (side - 2 * margin);
    const float variance = (float)(squares * count - (int64_t)sum * sum) / (float)(count * count);
    *mean = (float)sum / (float)count;
    /* One grey level under the root keeps a flat patch flat. */
    const float scale = NETWORK_INPUT_UNIT / sqrtf(variance + 1);
    faceaa_network_kernels()->rescale(patch, side * side, *mean, scale, input);
    return sqrtf(variance);
}
