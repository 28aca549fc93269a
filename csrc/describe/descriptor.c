/* The built-in features: a grey chip through the network that data/descriptor.md describes. */
#include <math.h>
#include <stdlib.h>

#include "base/engine.h"
#include "describe/calibration.h"
#include "describe/chip.h"
#include "describe/verifier.h"

#define FORMAT_VERSION 2
#define INTERVAL_SECONDS 0.2f   /* closer frames are near copies, and add no evidence */
#define LEVELS_PER_DEVIATION 32 /* of the chips that the network was trained on */

struct faceaa_descriptor {
    faceaa_pack pack;
    faceaa_engine engine;
    faceaa_anchors anchors;
    faceaa_whitening whitening;
    faceaa_describer describer;
    const float *clear_lengths; /* of the network's output, at a clarity of 0 and of 1 */
};

static faceaa_status describe(void *model, const faceaa_frame *frame, const faceaa_face *face,
                              void *scratch, float *vector, float *clarity) {
    const faceaa_descriptor *self = model;
    faceaa_similarity map;
    const faceaa_status status = faceaa_chip_place(&self->anchors, frame, face, &map);
    if (status) return status;
    const int side = self->engine.width, dimension = self->describer.dimension;
    uint8_t *chip = faceaa_carve(&scratch, (size_t)side * side);
    faceaa_sample_patch(&frame->gray, map, chip, side, side, scratch);
    const faceaa_image image = {chip, side, side, side, 1};
    const faceaa_tone tone = faceaa_chip_tone(&image);
    faceaa_chip_retone(chip, &image, tone.mean, LEVELS_PER_DEVIATION / tone.deviation,
                       self->engine.input_zeros[0]);
    faceaa_engine_run(&self->engine, chip, scratch, vector);

    /* Training makes the output shrink as far as the network is unsure of it. */
    const float length = sqrtf(faceaa_dot(vector, vector, dimension));
    const float poor = self->clear_lengths[0], clear = self->clear_lengths[1];
    if (clarity) *clarity = clamp_float((length - poor) / (clear - poor), 0, 1);
    return faceaa_whiten(&self->whitening, vector, dimension) ? FACEAA_OK : FACEAA_ERROR_NO_FACE;
}

static faceaa_status load(faceaa_descriptor *self, const void *bytes, size_t size) {
    faceaa_status status = faceaa_pack_open(&self->pack, bytes, size, "descriptor", FORMAT_VERSION);
    if (!status) status = faceaa_engine_load(&self->engine, &self->pack);
    if (status) return status;
    const faceaa_engine *engine = &self->engine;
    self->describer = (faceaa_describer){
        .describe = describe,
        .model = self,
        .scratch_bytes = faceaa_carved_bytes((size_t)engine->width * engine->height) +
                         faceaa_patch_scratch_bytes(engine->width, engine->height, 1) +
                         faceaa_engine_scratch_bytes(engine),
        .dimension = engine->output_count,
        .fingerprint = self->pack.checksum,
        .interval_seconds = INTERVAL_SECONDS,
        .samples_patches = 1};
    self->clear_lengths = faceaa_pack_exact(&self->pack, "clear_lengths", FACEAA_F32, 2);
    const int is_sound = engine->width == engine->height && engine->channels == 1 &&
                         self->clear_lengths && self->clear_lengths[0] < self->clear_lengths[1] &&
                         faceaa_anchors_read(&self->anchors, &self->pack) &&
                         faceaa_calibration_read(&self->pack, &self->describer, &self->whitening) &&
                         self->describer.calibration.slope > 0;
    return is_sound ? FACEAA_OK : FACEAA_ERROR_DAMAGED;
}

faceaa_status faceaa_descriptor_load(const void *bytes, size_t size,
                                     faceaa_descriptor **descriptor) {
    *descriptor = NULL;
    faceaa_descriptor *loaded = calloc(1, sizeof *loaded);
    const faceaa_status status = loaded ? load(loaded, bytes, size) : FACEAA_ERROR_MEMORY;
    if (status)
        faceaa_descriptor_free(loaded);
    else
        *descriptor = loaded;
    return status;
}

void faceaa_descriptor_free(faceaa_descriptor *descriptor) {
    if (!descriptor) return;
    faceaa_whitening_close(&descriptor->whitening);
    faceaa_engine_close(&descriptor->engine);
    faceaa_pack_close(&descriptor->pack);
    free(descriptor);
}

faceaa_describer faceaa_descriptor_describer(const faceaa_descriptor *descriptor) {
    return descriptor->describer;
}
