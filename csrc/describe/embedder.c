#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/engine.h"
#include "describe/calibration.h"
#include "describe/chip.h"

#define NEWEST_VERSION 2
#define MIN_SIDE 8
#define LEAST_MEAN 110 /* grey levels: a face that is well exposed */

#define MAX_INTERVAL_SECONDS 2 /* any longer, and a stranger's first seconds would go unjudged */

enum { ORDER_GRAY, ORDER_RGB, ORDER_BGR };
enum { LAYOUT_NCHW, LAYOUT_NHWC };
enum { INPUT_WIDTH, INPUT_HEIGHT, INPUT_ORDER, INPUT_LAYOUT, INPUT_COUNT };

struct faceaa_embedder {
    faceaa_pack pack;
    faceaa_describer describer;
    faceaa_engine engine; /* runs the network, unless there is a `run` */
    faceaa_run_network run;
    void *context;
    faceaa_describer judge; /* gives the clarity, if it has a `describe` */
    int width, height, channels, order, layout;
    const float *pixel_mean, *pixel_scale; /* for each of the network's channels */
    faceaa_anchors anchors;
    const float *least_deviation; /* of grey levels, or NULL to leave the chip as it is */
    faceaa_whitening whitening;
};

/* Gives a dim or washed-out chip the brightness and contrast of the photos that networks are
 * trained on. Left as they are, such chips all look alike to them. */
static void lift(const faceaa_embedder *self, uint8_t *chip, int channels, float least_deviation) {
    const faceaa_image image = {chip, (ptrdiff_t)self->width * channels, self->width, self->height,
                                channels};
    const faceaa_tone tone = faceaa_chip_tone(&image);
    faceaa_chip_retone(chip, &image, tone.mean, fmaxf(least_deviation / tone.deviation, 1),
                       fmaxf(tone.mean, LEAST_MEAN));
}

static size_t value_count(const faceaa_embedder *self) {
    return (size_t)self->width * self->height * self->channels;
}

/* The chip is grey or BGR; a grey one fills every channel of the network. */
static int chip_channel(const faceaa_embedder *self, int chip_channels, int channel) {
    return chip_channels == 1 ? 0 : self->order == ORDER_RGB ? 2 - channel : channel;
}

static void fill_tensor(const faceaa_embedder *self, const uint8_t *chip, int chip_channels,
                        float *tensor) {
    const int count = self->width * self->height, planar = self->layout == LAYOUT_NCHW;
    const int step = planar ? 1 : self->channels;
    for (int c = 0; c < self->channels; c++) {
        const uint8_t *in = chip + chip_channel(self, chip_channels, c);
        float *out = tensor + (planar ? c * count : c);
        const float mean = self->pixel_mean[c], scale = self->pixel_scale[c];
        for (int i = 0; i < count; i++)
            out[i * step] = ((float)in[i * chip_channels] - mean) * scale;
    }
}

static int run_callback(const faceaa_embedder *self, const uint8_t *chip, int chip_channels,
                        void *scratch, float *vector) {
    float *tensor = faceaa_carve(&scratch, value_count(self) * sizeof(float));
    fill_tensor(self, chip, chip_channels, tensor);
    const int dimension = self->describer.dimension;
    const int64_t planar[4] = {1, self->channels, self->height, self->width};
    const int64_t interleaved[4] = {1, self->height, self->width, self->channels};
    /* A callback that writes nothing must not leave the last face's vector standing. */
    memset(vector, 0, dimension * sizeof(float));
    const int64_t *shape = self->layout == LAYOUT_NCHW ? planar : interleaved;
    return !self->run(self->context, tensor, shape, vector, dimension);
}

/* The conversion has taken the pixels' mean and scale into the first layer. */
static int run_engine(const faceaa_embedder *self, const uint8_t *chip, int chip_channels,
                      void *scratch, float *vector) {
    uint8_t *levels = faceaa_carve(&scratch, value_count(self));
    const int count = self->width * self->height, channels = self->channels;
    for (int c = 0; c < channels; c++) {
        const uint8_t *in = chip + chip_channel(self, chip_channels, c);
        for (int i = 0; i < count; i++) levels[i * channels + c] = in[i * chip_channels];
    }
    faceaa_engine_run(&self->engine, levels, scratch, vector);
    return 1;
}

static faceaa_status describe(void *model, const faceaa_frame *frame, const faceaa_face *face,
                              void *scratch, float *vector, float *clarity) {
    const faceaa_embedder *self = model;
    faceaa_similarity map;
    faceaa_status status = faceaa_chip_place(&self->anchors, frame, face, &map);
    if (clarity) *clarity = 1;
    if (!status && clarity && self->judge.describe) {
        float unused[FACEAA_MAX_DIMENSION];
        status = self->judge.describe(self->judge.model, frame, face, scratch, unused, clarity);
    }
    if (status) return status;

    const faceaa_image *image =
        self->channels == 3 && frame->color.pixels ? &frame->color : &frame->gray;
    uint8_t *chip = faceaa_carve(&scratch, value_count(self));
    faceaa_sample_patch(image, map, chip, self->width, self->height, scratch);
    if (self->least_deviation) lift(self, chip, image->channels, *self->least_deviation);
    const int ran =
        (self->run ? run_callback : run_engine)(self, chip, image->channels, scratch, vector);
    return ran && faceaa_whiten(&self->whitening, vector, self->describer.dimension)
               ? FACEAA_OK
               : FACEAA_ERROR_CALLBACK;
}

static int within(int32_t value, int32_t low, int32_t high) {
    return value >= low && value <= high;
}

static int read_input(faceaa_embedder *self) {
    const int32_t *input = faceaa_pack_exact(&self->pack, "input", FACEAA_I32, INPUT_COUNT);
    if (!input || !within(input[INPUT_WIDTH], MIN_SIDE, FACEAA_MAX_PATCH_SIDE) ||
        !within(input[INPUT_HEIGHT], MIN_SIDE, FACEAA_MAX_PATCH_SIDE) ||
        !within(input[INPUT_ORDER], ORDER_GRAY, ORDER_BGR) ||
        !within(input[INPUT_LAYOUT], LAYOUT_NCHW, LAYOUT_NHWC))
        return 0;
    self->width = input[INPUT_WIDTH];
    self->height = input[INPUT_HEIGHT];
    self->order = input[INPUT_ORDER];
    self->layout = input[INPUT_LAYOUT];
    self->channels = self->order == ORDER_GRAY ? 1 : 3;
    self->pixel_mean = faceaa_pack_exact(&self->pack, "pixel_mean", FACEAA_F32, self->channels);
    self->pixel_scale = faceaa_pack_exact(&self->pack, "pixel_scale", FACEAA_F32, self->channels);
    self->least_deviation = faceaa_pack_exact(&self->pack, "least_deviation", FACEAA_F32, 1);
    return self->pixel_mean && self->pixel_scale &&
           faceaa_anchors_read(&self->anchors, &self->pack);
}

static int read_output(faceaa_embedder *self) {
    faceaa_describer *describer = &self->describer;
    const int32_t *dimension = faceaa_pack_exact(&self->pack, "dimension", FACEAA_I32, 1);
    const float *interval = faceaa_pack_exact(&self->pack, "interval_seconds", FACEAA_F32, 1);

    if (!dimension || !within(*dimension, 2, FACEAA_MAX_DIMENSION) || !interval || *interval < 0 ||
        *interval > MAX_INTERVAL_SECONDS)
        return 0;
    describer->dimension = *dimension;
    describer->interval_seconds = *interval;

    return faceaa_calibration_read(&self->pack, describer, &self->whitening);
}

static faceaa_status open_engine(faceaa_embedder *self, const void *network, size_t size) {
    const faceaa_engine *engine = &self->engine;
    const faceaa_status status = faceaa_engine_open(&self->engine, network, size);
    if (status) return status;
    const int fits = engine->width == self->width && engine->height == self->height &&
                     engine->channels == self->channels &&
                     engine->output_count == self->describer.dimension;
    return fits ? FACEAA_OK : FACEAA_ERROR_MISMATCH;
}

static faceaa_status load(faceaa_embedder *self, const void *description, size_t description_size,
                          const void *network, size_t network_size) {
    faceaa_status status =
        faceaa_pack_open(&self->pack, description, description_size, "embedder", NEWEST_VERSION);
    if (status) return status;
    const int32_t *checksum = faceaa_pack_exact(&self->pack, "network_checksum", FACEAA_I32, 1);
    if (!checksum || !read_input(self) || !read_output(self)) return FACEAA_ERROR_DAMAGED;
    if ((uint32_t)*checksum != faceaa_crc32(0, network, network_size)) return FACEAA_ERROR_MISMATCH;
    if (!self->run && (status = open_engine(self, network, network_size))) return status;

    const size_t values = value_count(self);
    self->describer.describe = describe;
    self->describer.model = self;
    self->describer.scratch_bytes =
        faceaa_carved_bytes(values) + faceaa_carved_bytes(values * sizeof(float)) +
        (self->run ? 0 : faceaa_engine_scratch_bytes(&self->engine)) +
        faceaa_patch_scratch_bytes(self->width, self->height, self->channels);
    self->describer.wants_color = self->describer.samples_patches = self->channels == 3;
    self->describer.fingerprint = self->pack.checksum; /* the pack holds the network's checksum */
    return FACEAA_OK;
}

faceaa_status faceaa_embedder_open(faceaa_embedder **embedder, const void *description,
                                   size_t description_size, const void *network,
                                   size_t network_size, faceaa_run_network run, void *context) {
    if (!embedder) return FACEAA_ERROR_ARGUMENT;
    *embedder = NULL;
    if (!description || !network) return FACEAA_ERROR_ARGUMENT;
    faceaa_embedder *self = calloc(1, sizeof(*self));
    if (!self) return FACEAA_ERROR_MEMORY;
    self->run = run;
    self->context = context;
    const faceaa_status status = load(self, description, description_size, network, network_size);
    if (status)
        faceaa_embedder_close(self);
    else
        *embedder = self;
    return status;
}

void faceaa_embedder_close(faceaa_embedder *embedder) {
    if (!embedder) return;
    faceaa_whitening_close(&embedder->whitening);
    faceaa_engine_close(&embedder->engine);
    faceaa_pack_close(&embedder->pack);
    free(embedder);
}

void faceaa_embedder_judge_by(faceaa_embedder *embedder, faceaa_describer judge) {
    embedder->judge = judge;
    embedder->describer.samples_patches &= judge.samples_patches;
    embedder->describer.scratch_bytes += judge.scratch_bytes;
}

faceaa_describer faceaa_embedder_describer(faceaa_embedder *embedder) {
    return embedder->describer;
}
