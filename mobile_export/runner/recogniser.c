#include "recogniser.h"

#include <math.h>
#include <stdlib.h>

faceaa_status faceaa_pixel_features(faceaa_features features, const faceaa_image *gray,
                                    const faceaa_face *face, faceaa_buffer *scratch,
                                    float values[FACEAA_PIXEL_FEATURES]) {
    uint8_t pixels[FACEAA_PIXEL_FEATURES];
    faceaa_status status = faceaa_reserve(scratch, faceaa_crop_scratch_bytes(FACEAA_CROP_SIDE));
    if (!status)
        status = features == FEATURES_MEEN
                     ? faceaa_meen_pixels(gray, face, scratch->bytes, pixels)
                     : faceaa_holistic_pixels(gray, face->box, scratch->bytes, pixels);
    for (int index = 0; !status && index < FACEAA_PIXEL_FEATURES; index++)
        values[index] = pixels[index];
    return status;
}

/* The paper's way: a scan at HaarDetector's defaults, landmarks in the largest box, and the edge
 * rule. */
static faceaa_status paper_features(faceaa_recogniser *self, const faceaa_bundle *bundle,
                                    const faceaa_image *gray, float *features) {
    const double window = bundle->recogniser.min_window;
    const int32_t least =
        (int32_t)rint(window > 1 ? window : window * min_int(gray->width, gray->height));
    const faceaa_scan_settings settings = {
        .min_window = least, .scale_factor = 1.1, .min_neighbors = 3, .min_deviation = 10};
    faceaa_box box;
    faceaa_face face;
    int count = 0;
    faceaa_status status =
        faceaa_reserve(&self->scratch, faceaa_scan_scratch_bytes(bundle->cascade, gray->width,
                                                                 gray->height, &settings) +
                                           faceaa_landmarker_scratch_bytes(bundle->landmarker));
    if (!status)
        status = faceaa_scan(bundle->cascade, gray, &settings, self->scratch.bytes, &box, NULL, 1,
                             &count);
    if (!status)
        status = count
                     ? faceaa_face_in_box(bundle->landmarker, gray, box, self->scratch.bytes, &face)
                     : FACEAA_ERROR_NO_FACE;
    if (!status && !faceaa_passes_edge_rule(&face)) status = FACEAA_ERROR_NO_FACE;
    return status ? status
                  : faceaa_pixel_features(bundle->recogniser.features, gray, &face, &self->scratch,
                                          features);
}

static faceaa_status described_features(faceaa_recogniser *self, const faceaa_bundle *bundle,
                                        const faceaa_frame *frame, float *features) {
    const faceaa_describer describer = faceaa_bundle_describer(bundle, bundle->recogniser.features);
    faceaa_sighting sighting;
    faceaa_status status = faceaa_reserve(&self->scratch, describer.scratch_bytes);
    if (!status && !self->tracker)
        status = faceaa_tracker_create(bundle->cascade, bundle->landmarker,
                                       bundle->recogniser.min_window, &self->tracker);
    if (!status) status = faceaa_tracker_find(self->tracker, &frame->gray, &sighting);
    if (!status && !sighting.found) status = FACEAA_ERROR_NO_FACE;
    return status ? status
                  : describer.describe(describer.model, frame, &sighting.face, self->scratch.bytes,
                                       features, NULL);
}

faceaa_status faceaa_recognise(faceaa_recogniser *self, const faceaa_bundle *bundle,
                               const faceaa_frame *frame, int32_t *person, float *scores) {
    const faceaa_recogniser_model *model = &bundle->recogniser;
    float features[FACEAA_MAX_DIMENSION];
    faceaa_status status =
        faceaa_reserve(&self->scores, (size_t)model->person_count * sizeof(float));
    if (!scores) scores = (float *)self->scores.bytes;
    if (!status)
        status = model->features == FEATURES_HOLISTIC || model->features == FEATURES_MEEN
                     ? paper_features(self, bundle, &frame->gray, features)
                     : described_features(self, bundle, frame, features);
    if (!status)
        status = faceaa_graph_score(model->graph, features, (size_t)model->dimension, scores,
                                    (size_t)model->person_count);
    if (status) return status;
    int32_t best = 0;
    for (int32_t index = 1; index < model->person_count; index++)
        if (scores[index] > scores[best]) best = index;
    *person = scores[best] >= model->threshold ? best : -1;
    return FACEAA_OK;
}

void faceaa_recogniser_close(faceaa_recogniser *self) {
    faceaa_tracker_free(self->tracker);
    free(self->scratch.bytes);
    free(self->scores.bytes);
}
