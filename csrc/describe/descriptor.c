/* Loads the built-in descriptor, and projects its features to a unit vector. */
#include "describe/descriptor.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FORMAT_VERSION 1
#define MAX_DIMENSION 512
#define INTERVAL_SECONDS 0.2f /* closer frames are near copies, and add no evidence */

/* A square root evens out contrast between lit and shaded skin; the lift tames noise near black. */
static void fill_tones(int16_t *tones) {
    for (int i = 0; i < DESCRIPTOR_TONES; i++) tones[i] = (int16_t)(63 * sqrtf((float)(i + 16)));
}

static int all_within(const float *values, size_t count, float low, float high) {
    for (size_t i = 0; values && i < count; i++)
        if (values[i] < low || values[i] > high) return 0;
    return values != NULL;
}

static int read_views(faceaa_descriptor *descriptor) {
    size_t size_count, warp_count, tap_count;
    const int32_t *sizes = faceaa_pack_find(&descriptor->pack, "views", FACEAA_I32, &size_count);
    const float *warps = faceaa_pack_find(&descriptor->pack, "warps", FACEAA_F32, &warp_count);
    const int16_t *taps = faceaa_pack_find(&descriptor->pack, "filters", FACEAA_I16, &tap_count);
    if (!size_count || size_count % 3 || size_count > 3 * DESCRIPTOR_MAX_VIEWS) return 0;
    for (size_t i = 0; i < tap_count; i++)
        if (abs(taps[i]) > DESCRIPTOR_MAX_TAP) return 0;

    for (; size_count; size_count -= 3, sizes += 3) {
        const int columns = sizes[0], rows = sizes[1], side = sizes[2];
        if (columns < 1 || columns > DESCRIPTOR_MAX_COLUMNS || rows < 1 ||
            rows > DESCRIPTOR_MAX_ROWS || side < 2 || side > DESCRIPTOR_MAX_FILTER_SIDE || side % 2)
            return 0;
        const size_t own_warps = (size_t)((1 + 2 * FACEAA_LANDMARK_COUNT) * 2 *
                                          descriptor_nodes(columns) * descriptor_nodes(rows));
        const size_t own_taps = (size_t)(side * side * DESCRIPTOR_FILTERS);
        if (own_warps > warp_count || own_taps > tap_count) return 0;
        descriptor->views[descriptor->view_count++] =
            (faceaa_descriptor_view){columns, rows, side, warps, taps};
        descriptor->feature_count += columns * rows * DESCRIPTOR_CHANNELS;
        warps += own_warps, warp_count -= own_warps;
        taps += own_taps, tap_count -= own_taps;
    }
    return !warp_count && !tap_count && descriptor->feature_count <= DESCRIPTOR_MAX_FEATURES;
}

static int read_projection(faceaa_descriptor *descriptor) {
    const faceaa_pack *pack = &descriptor->pack;
    const size_t feature_count = (size_t)descriptor->feature_count;
    size_t dimension, cohort_values;
    descriptor->scales = faceaa_pack_find(pack, "scales", FACEAA_F32, &dimension);
    descriptor->cohort = faceaa_pack_find(pack, "cohort", FACEAA_F32, &cohort_values);
    if (!dimension || dimension % 4 || dimension > MAX_DIMENSION || cohort_values % dimension)
        return 0;
    descriptor->dimension = (int32_t)dimension;
    descriptor->cohort_count = (int32_t)(cohort_values / dimension);
    descriptor->mean = faceaa_pack_exact(pack, "mean", FACEAA_F32, feature_count);
    descriptor->projection =
        faceaa_pack_exact(pack, "projection", FACEAA_I8, dimension * feature_count);
    descriptor->calibration = faceaa_pack_exact(pack, "calibration", FACEAA_F32, 2);
    return descriptor->projection && descriptor->calibration && descriptor->calibration[1] > 0 &&
           all_within(descriptor->mean, feature_count, 0, DESCRIPTOR_FEATURE_SCALE) &&
           all_within(descriptor->scales, dimension, 0, 1) &&
           all_within(descriptor->cohort, cohort_values, -1, 1);
}

faceaa_status faceaa_descriptor_load(const void *bytes, size_t size,
                                     faceaa_descriptor **descriptor) {
    *descriptor = NULL;
    faceaa_descriptor *loaded = calloc(1, sizeof *loaded);
    if (!loaded) return FACEAA_ERROR_MEMORY;
    faceaa_status status =
        faceaa_pack_open(&loaded->pack, bytes, size, "descriptor", FORMAT_VERSION);
    const float *shape =
        faceaa_pack_exact(&loaded->pack, "shape", FACEAA_F32, 2 * FACEAA_LANDMARK_COUNT);
    if (!status && !(shape && read_views(loaded) && read_projection(loaded)))
        status = FACEAA_ERROR_DAMAGED;
    if (status) {
        faceaa_descriptor_free(loaded);
        return status;
    }
    memcpy(loaded->shape, shape, sizeof loaded->shape);
    fill_tones(loaded->tones);
    *descriptor = loaded;
    return FACEAA_OK;
}

void faceaa_descriptor_free(faceaa_descriptor *descriptor) {
    if (descriptor) faceaa_pack_close(&descriptor->pack);
    free(descriptor);
}

static size_t features_bytes(const faceaa_descriptor *descriptor) {
    return sizeof(int16_t) * (size_t)descriptor->feature_count;
}

static faceaa_status describe(void *model, const faceaa_frame *frame, const faceaa_face *face,
                              void *scratch, float *vector) {
    const faceaa_descriptor *descriptor = model;
    int16_t *features = faceaa_carve(&scratch, features_bytes(descriptor));
    const faceaa_status status =
        faceaa_descriptor_features(descriptor, &frame->gray, face, scratch, features);
    if (status) return status;

    int32_t sums[MAX_DIMENSION];
    faceaa_descriptor_kernels()->project(features, descriptor->feature_count,
                                         descriptor->projection, descriptor->dimension, sums);
    float squares = 0;
    for (int i = 0; i < descriptor->dimension; i++) {
        vector[i] = (float)sums[i] * descriptor->scales[i];
        squares += vector[i] * vector[i];
    }
    if (!(squares > 0)) return FACEAA_ERROR_NO_FACE;
    for (int i = 0; i < descriptor->dimension; i++) vector[i] /= sqrtf(squares);
    return FACEAA_OK;
}

faceaa_describer faceaa_descriptor_describer(const faceaa_descriptor *descriptor) {
    return (faceaa_describer){
        .describe = describe,
        .model = (void *)descriptor,
        .scratch_bytes =
            faceaa_carved_bytes(features_bytes(descriptor)) + faceaa_descriptor_scratch_bytes(),
        .dimension = descriptor->dimension,
        .fingerprint = descriptor->pack.checksum,
        .interval_seconds = INTERVAL_SECONDS,
        .calibration = {descriptor->calibration[0], descriptor->calibration[1]},
        .cohort = descriptor->cohort_count ? descriptor->cohort : NULL,
        .cohort_count = descriptor->cohort_count,
    };
}
