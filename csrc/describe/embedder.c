#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/pack.h"
#include "base/patch.h"

#define NEWEST_VERSION 1
#define MIN_SIDE 8
#define MAX_COHORT 4096
#define MAX_INTERVAL_SECONDS 2 /* any longer, and a stranger's first seconds would go unjudged */
/* Landmarks that span less than a hundredth of the chip, in image pixels, hold no face. */
#define MIN_PIXELS_PER_CHIP_PIXEL 0.01f

enum { ORDER_GRAY, ORDER_RGB, ORDER_BGR };
enum { LAYOUT_NCHW, LAYOUT_NHWC };
enum { INPUT_WIDTH, INPUT_HEIGHT, INPUT_ORDER, INPUT_LAYOUT, INPUT_COUNT };

struct faceaa_embedder {
    faceaa_pack pack;
    faceaa_describer describer;
    faceaa_run_network run;
    void *context;
    int width, height, channels, order, layout, anchor_count;
    const float *pixel_mean, *pixel_scale;       /* for each of the network's channels */
    faceaa_point anchors[FACEAA_LANDMARK_COUNT]; /* in the chip */
    const float *anchor_weights; /* each anchor on the face, as a weighted sum of the landmarks */
    const float *mean;           /* of the network's unit outputs over many people, or NULL */
};

/* From chip pixels to frame pixels. */
static faceaa_similarity align(const faceaa_embedder *self, const faceaa_face *face) {
    faceaa_point found[FACEAA_LANDMARK_COUNT] = {{0, 0}};
    const float *weight = self->anchor_weights;
    for (int anchor = 0; anchor < self->anchor_count; anchor++)
        for (int i = 0; i < FACEAA_LANDMARK_COUNT; i++, weight++) {
            found[anchor].x += *weight * face->landmarks[i].x;
            found[anchor].y += *weight * face->landmarks[i].y;
        }
    /* The error is measured in the chip, as in the training of the ArcFace family. */
    return faceaa_similarity_inverse(
        faceaa_similarity_fit(found, self->anchors, self->anchor_count));
}

/* The chip is grey or BGR; a grey one fills every channel. */
static void fill_tensor(const faceaa_embedder *self, const uint8_t *chip, int chip_channels,
                        float *tensor) {
    const int count = self->width * self->height, planar = self->layout == LAYOUT_NCHW;
    const int step = planar ? 1 : self->channels;
    for (int c = 0; c < self->channels; c++) {
        const uint8_t *in = chip + (chip_channels == 1 ? 0 : self->order == ORDER_RGB ? 2 - c : c);
        float *out = tensor + (planar ? c * count : c);
        const float mean = self->pixel_mean[c], scale = self->pixel_scale[c];
        for (int i = 0; i < count; i++)
            out[i * step] = ((float)in[i * chip_channels] - mean) * scale;
    }
}

static double length_of(const float *vector, int dimension) {
    double squares = 0;
    for (int i = 0; i < dimension; i++) squares += (double)vector[i] * vector[i];
    return sqrt(squares);
}

/* Whether the vector had a direction. */
static int normalise(float *vector, int dimension) {
    const double length = length_of(vector, dimension);
    if (!isfinite(length) || length == 0) return 0;
    for (int i = 0; i < dimension; i++) vector[i] = (float)(vector[i] / length);
    return 1;
}

static int embed(const faceaa_embedder *self, const float *tensor, float *vector) {
    const int dimension = self->describer.dimension;
    const int64_t planar[4] = {1, self->channels, self->height, self->width};
    const int64_t interleaved[4] = {1, self->height, self->width, self->channels};
    /* A callback that writes nothing must not leave the last face's vector standing. */
    memset(vector, 0, dimension * sizeof(float));
    if (self->run(self->context, tensor, self->layout == LAYOUT_NCHW ? planar : interleaved, vector,
                  dimension) ||
        !normalise(vector, dimension))
        return 0;
    if (!self->mean) return 1;
    for (int i = 0; i < dimension; i++) vector[i] -= self->mean[i];
    return normalise(vector, dimension);
}

static faceaa_status describe(void *model, const faceaa_frame *frame, const faceaa_face *face,
                              void *scratch, float *vector) {
    const faceaa_embedder *self = model;
    const faceaa_status status = faceaa_check_frame(frame);
    if (status) return status;
    const faceaa_similarity map = align(self, face);
    const float scale = faceaa_similarity_scale(map);
    if (!isfinite(scale) || scale < MIN_PIXELS_PER_CHIP_PIXEL) return FACEAA_ERROR_NO_FACE;

    const faceaa_image *image =
        self->channels == 3 && frame->colour.pixels ? &frame->colour : &frame->gray;
    const size_t values = (size_t)self->width * self->height * self->channels;
    uint8_t *chip = faceaa_carve(&scratch, values);
    float *tensor = faceaa_carve(&scratch, values * sizeof(float));
    faceaa_sample_patch(image, map, chip, self->width, self->height, scratch);
    fill_tensor(self, chip, image->channels, tensor);
    return embed(self, tensor, vector) ? FACEAA_OK : FACEAA_ERROR_CALLBACK;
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

    size_t count;
    const float *anchors = faceaa_pack_find(&self->pack, "anchors", FACEAA_F32, &count);
    if (count % 2 || count < 4 || count > 2 * FACEAA_LANDMARK_COUNT) return 0;
    memcpy(self->anchors, anchors, count * sizeof(float));
    self->anchor_count = (int)count / 2;
    self->anchor_weights = faceaa_pack_exact(&self->pack, "anchor_weights", FACEAA_F32,
                                             count / 2 * FACEAA_LANDMARK_COUNT);
    return self->pixel_mean && self->pixel_scale && self->anchor_weights;
}

static int read_output(faceaa_embedder *self) {
    faceaa_describer *describer = &self->describer;
    const int32_t *dimension = faceaa_pack_exact(&self->pack, "dimension", FACEAA_I32, 1);
    const float *interval = faceaa_pack_exact(&self->pack, "interval_seconds", FACEAA_F32, 1);
    const float *calibration = faceaa_pack_exact(&self->pack, "calibration", FACEAA_F32, 2);
    if (!dimension || !within(*dimension, 2, FACEAA_MAX_DIMENSION) || !interval || *interval < 0 ||
        *interval > MAX_INTERVAL_SECONDS || !calibration || fabsf(calibration[0]) > 1 ||
        calibration[1] < 0)
        return 0;
    describer->dimension = *dimension;
    describer->interval_seconds = *interval;
    describer->calibration = (faceaa_calibration){calibration[0], calibration[1]};

    size_t count;
    const float *mean = faceaa_pack_find(&self->pack, "mean", FACEAA_F32, &count);
    /* A longer mean would drown the face, and make everybody alike. */
    if (count && (count != (size_t)*dimension || length_of(mean, *dimension) > 1)) return 0;
    self->mean = count ? mean : NULL;

    const float *cohort = faceaa_pack_find(&self->pack, "cohort", FACEAA_F32, &count);
    if (count % *dimension || count / *dimension > MAX_COHORT) return 0;
    for (size_t start = 0; start < count; start += *dimension)
        if (fabs(length_of(cohort + start, *dimension) - 1) > 0.01) return 0;
    describer->cohort = count ? cohort : NULL;
    describer->cohort_count = (int32_t)(count / *dimension);
    return 1;
}

static faceaa_status load(faceaa_embedder *self, const void *description, size_t description_size,
                          const void *network, size_t network_size) {
    const faceaa_status status =
        faceaa_pack_open(&self->pack, description, description_size, "embedder", NEWEST_VERSION);
    if (status) return status;
    const int32_t *checksum = faceaa_pack_exact(&self->pack, "network_checksum", FACEAA_I32, 1);
    if (!checksum || !read_input(self) || !read_output(self)) return FACEAA_ERROR_DAMAGED;
    if ((uint32_t)*checksum != faceaa_crc32(0, network, network_size)) return FACEAA_ERROR_MISMATCH;

    const size_t values = (size_t)self->width * self->height * self->channels;
    self->describer.describe = describe;
    self->describer.model = self;
    self->describer.scratch_bytes =
        faceaa_carved_bytes(values) + faceaa_carved_bytes(values * sizeof(float)) +
        faceaa_patch_scratch_bytes(self->width, self->height, self->channels);
    self->describer.wants_colour = self->channels == 3;
    self->describer.fingerprint = self->pack.checksum; /* the pack holds the network's checksum */
    return FACEAA_OK;
}

faceaa_status faceaa_embedder_open(faceaa_embedder **embedder, const void *description,
                                   size_t description_size, const void *network,
                                   size_t network_size, faceaa_run_network run, void *context) {
    if (!embedder) return FACEAA_ERROR_ARGUMENT;
    *embedder = NULL;
    if (!description || !network || !run) return FACEAA_ERROR_ARGUMENT;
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
    faceaa_pack_close(&embedder->pack);
    free(embedder);
}

faceaa_describer faceaa_embedder_describer(faceaa_embedder *embedder) {
    return embedder->describer;
}
