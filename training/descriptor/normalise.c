/* Batch normalisation and its rectifier in one, over (rows, channels) of bfloat16. */
#include <stdint.h>
#include <string.h>

#define EACH_VALUE                                                                                 \
    for (long at = 0; at < rows * channels; at += channels)                                        \
    _Pragma("GCC ivdep") for (long c = 0; c < channels; c++)

static float wide(uint16_t value) {
    const uint32_t bits = (uint32_t)value << 16;
    float result;
    memcpy(&result, &bits, sizeof result);
    return result;
}

static uint16_t narrow(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (uint16_t)((bits + 0x8000) >> 16);
}

/* Adds up x and its square. */
void moments(long rows, long channels, const uint16_t *x, float *sums) {
    EACH_VALUE {
        sums[c] += wide(x[at + c]);
        sums[channels + c] += wide(x[at + c]) * wide(x[at + c]);
    }
}

/* `line` holds the gains, the offsets and the floors. */
void forward(long rows, long channels, const uint16_t *x, const float *line, uint16_t *y) {
    EACH_VALUE {
        const float value = wide(x[at + c]) * line[c] + line[channels + c];
        y[at + c] = narrow(value > line[2 * channels + c] ? value : line[2 * channels + c]);
    }
}

static float passed(long channels, long c, float x, float slope, const float *line) {
    return x * line[c] + line[channels + c] > line[2 * channels + c] ? slope : 0;
}

/* Adds up the slopes that pass the floor, and their products with x. */
void slope_moments(long rows, long channels, const uint16_t *x, const uint16_t *slopes,
                   const float *line, float *sums) {
    EACH_VALUE {
        const float slope = passed(channels, c, wide(x[at + c]), wide(slopes[at + c]), line);
        sums[c] += slope;
        sums[channels + c] += slope * wide(x[at + c]);
    }
}

/* `shared` holds the factor of x and the constant that come through the batch's statistics. */
void backward(long rows, long channels, const uint16_t *x, const uint16_t *slopes,
              const float *line, const float *shared, uint16_t *result) {
    EACH_VALUE {
        const float value = wide(x[at + c]);
        const float slope = passed(channels, c, value, wide(slopes[at + c]), line);
        result[at + c] = narrow(slope * line[c] + value * shared[c] + shared[channels + c]);
    }
}
