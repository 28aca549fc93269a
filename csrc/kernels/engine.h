#ifndef FACEAA_KERNELS_ENGINE_H
#define FACEAA_KERNELS_ENGINE_H

#include "base/base.h"
#include "vector/dispatch.h"

#define ENGINE_GROUP 16        /* weights lie in groups of this many output channels */
#define ENGINE_LARGEST_MAP 256 /* pixels a side */

typedef enum {
    ENGINE_MIX,    /* each output pixel weighs a run of input bytes of its own */
    ENGINE_FILTER, /* each channel by itself, under a padded filter of 3 by 3 pixels */
    ENGINE_POOL,   /* each channel by itself, under one filter as large as the map */
    ENGINE_KIND_COUNT
} faceaa_engine_kind;

/* Maps are bytes in (height, width, channels). A sum starts at its bias. An output is
 * sum * scale + kept * kept_scale, rounded to even, plus its zero, and held between 0 and 255. So a
 * zero of 0 is a rectifier. A negative sum takes its negative scale, which makes a PReLU. */
typedef struct {
    faceaa_engine_kind kind;
    int32_t input_width, input_height, stride;
    int32_t width, height, channels; /* of the output */
    int32_t run;                     /* weights of each output channel */
    int32_t keeps_input;             /* for a later layer to add */
    const int8_t *weights;           /* (group, four inputs, channel in the group, 4) */
    const int32_t *biases[2];        /* for maps of unsigned bytes, and of signed ones */
    const uint8_t *input_zeros, *zeros;
    const float *scales;
    const float *negative_scales, *kept_scales; /* at most one of these is not NULL */
} faceaa_engine_layer;

typedef struct {
    const uint8_t *input;
    const uint8_t *kept; /* of the output's shape */
    uint8_t *output;
    float *values; /* if not NULL, a mix with one pixel puts sum * scale here instead */
} faceaa_engine_maps;

struct faceaa_engine_kernels {
    void (*run[ENGINE_KIND_COUNT])(const faceaa_engine_layer *layer, faceaa_engine_maps maps);
    /* The dot product of a vector with each row. Its sum wraps around if it passes 32 bits. */
    void (*dot_rows)(const int8_t *rows, int count, const int16_t *vector, int length, float *dots);
    int signed_maps; /* whether its maps hold each level less 128 */
};
FACEAA_DECLARE_DOT_KERNELS(engine)

#endif
