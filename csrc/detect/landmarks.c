#include "detect/landmarks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/network.h"

enum {
    PATCH_PIXELS = LANDMARK_PATCH_SIDE * LANDMARK_PATCH_SIDE,
    LOG_ODDS_OUTPUT = 2 * FACEAA_LANDMARK_COUNT
};

#define EYE_DISTANCE 21.0f      /* in the mean shape, in patch pixels */
#define HOPELESS_LOG_ODDS -1.5f /* below this, another step does not turn up a face */

struct faceaa_landmarker {
    faceaa_pack pack;
    faceaa_network network;
    const faceaa_point *mean_shape;
};

faceaa_status faceaa_landmarker_load(const void *bytes, size_t size,
                                     faceaa_landmarker **landmarker) {
    faceaa_landmarker *model = calloc(1, sizeof *model);
    *landmarker = NULL;
    if (!model) return FACEAA_ERROR_MEMORY;
    faceaa_status status = faceaa_pack_open(&model->pack, bytes, size, "landmarks", 1);
    if (!status) status = faceaa_network_load(&model->network, &model->pack);
    if (!status) {
        const faceaa_network *network = &model->network;
        model->mean_shape =
            faceaa_pack_exact(&model->pack, "mean_shape", FACEAA_F32, 2 * FACEAA_LANDMARK_COUNT);
        if (!model->mean_shape || network->width != LANDMARK_PATCH_SIDE || network->channels != 1 ||
            network->height != LANDMARK_PATCH_SIDE || network->output_count <= LOG_ODDS_OUTPUT)
            status = FACEAA_ERROR_DAMAGED;
    }
    if (status)
        faceaa_landmarker_free(model);
    else
        *landmarker = model;
    return status;
}

void faceaa_landmarker_free(faceaa_landmarker *landmarker) {
    if (landmarker) faceaa_pack_close(&landmarker->pack);
    free(landmarker);
}

size_t faceaa_landmarker_scratch_bytes(const faceaa_landmarker *landmarker) {
    return faceaa_carved_bytes(PATCH_PIXELS) + faceaa_carved_bytes(PATCH_PIXELS * sizeof(int16_t)) +
           faceaa_patch_scratch_bytes(LANDMARK_PATCH_SIDE, LANDMARK_PATCH_SIDE, 1) +
           faceaa_network_scratch_bytes(&landmarker->network);
}

faceaa_similarity faceaa_pose_at(faceaa_point centre, float side, faceaa_point roll) {
    const float scale = side / LANDMARK_BOX_SIDE;
    const faceaa_similarity turned = {scale * roll.x, scale * roll.y, 0, 0};
    const faceaa_point offset = faceaa_similarity_apply(turned, LANDMARK_BOX_CENTRE);
    return (faceaa_similarity){turned.a, turned.b, centre.x - offset.x, centre.y - offset.y};
}

static float squared_distance(faceaa_point a, faceaa_point b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

static faceaa_estimate step(const faceaa_landmarker *landmarker, const faceaa_image *gray,
                            faceaa_similarity pose, void *scratch) {
    faceaa_estimate estimate;
    uint8_t *patch = faceaa_carve(&scratch, PATCH_PIXELS);
    int16_t *input = faceaa_carve(&scratch, PATCH_PIXELS * sizeof *input);
    faceaa_sample_patch(gray, pose, patch, LANDMARK_PATCH_SIDE, LANDMARK_PATCH_SIDE, scratch);
    estimate.contrast = faceaa_standardise(patch, LANDMARK_PATCH_SIDE, input, &estimate.brightness);
    const float *outputs = faceaa_network_run(&landmarker->network, input, scratch);
    estimate.log_odds = clamp_float(outputs[LOG_ODDS_OUTPUT], -100, 100);

    const faceaa_point *mean = landmarker->mean_shape;
    faceaa_point local[FACEAA_LANDMARK_COUNT];
    for (int i = 0; i < FACEAA_LANDMARK_COUNT; i++) {
        local[i] = (faceaa_point){
            clamp_float(outputs[2 * i], -LANDMARK_PATCH_SIDE, 2 * LANDMARK_PATCH_SIDE),
            clamp_float(outputs[2 * i + 1], -LANDMARK_PATCH_SIDE, 2 * LANDMARK_PATCH_SIDE)};
        estimate.points[i] = faceaa_similarity_apply(pose, local[i]);
    }
    const faceaa_similarity change = faceaa_similarity_fit(mean, local, FACEAA_LANDMARK_COUNT);
    float moved = 0, residual = 0;
    for (int i = 0; i < FACEAA_LANDMARK_COUNT; i++) {
        const faceaa_point frontal = faceaa_similarity_apply(change, mean[i]);
        moved += squared_distance(frontal, mean[i]);
        residual += squared_distance(frontal, local[i]);
    }
    estimate.moved = sqrtf(moved / FACEAA_LANDMARK_COUNT);
    estimate.turn =
        sqrtf(residual / FACEAA_LANDMARK_COUNT) / (EYE_DISTANCE * faceaa_similarity_scale(change));
    estimate.pose = faceaa_similarity_fit(mean, estimate.points, FACEAA_LANDMARK_COUNT);
    return estimate;
}

faceaa_estimate faceaa_settle(const faceaa_landmarker *landmarker, const faceaa_image *gray,
                              faceaa_similarity pose, int most_steps, float tolerance,
                              void *scratch) {
    faceaa_estimate estimate = step(landmarker, gray, pose, scratch);
    while (--most_steps > 0 && estimate.moved > tolerance && estimate.log_odds > HOPELESS_LOG_ODDS)
        estimate = step(landmarker, gray, estimate.pose, scratch);
    return estimate;
}

static float share_inside(float centre, float side, int limit) {
    return clamp_float(
        (fminf(centre + side / 2, (float)limit) - fmaxf(centre - side / 2, 0)) / side, 0, 1);
}

float faceaa_estimate_visible(const faceaa_estimate *estimate, const faceaa_image *gray) {
    const faceaa_point centre = faceaa_estimate_centre(estimate);
    const float side = faceaa_estimate_side(estimate);
    return share_inside(centre.x + 0.5f, side, gray->width) *
           share_inside(centre.y + 0.5f, side, gray->height);
}

static int32_t whole_pixels(float value) {
    return (int32_t)lrintf(clamp_float(value, -4 * FACEAA_MAX_SIDE, 4 * FACEAA_MAX_SIDE));
}

faceaa_face faceaa_estimate_face(const faceaa_estimate *estimate) {
    const faceaa_point centre = faceaa_estimate_centre(estimate);
    const int32_t side = max_int(whole_pixels(faceaa_estimate_side(estimate)), 1);
    const float reach = (float)(side - 1) / 2, odds = estimate->log_odds;
    /* A sigmoid without exp, which C libraries round differently. */
    faceaa_face face = {
        .box = {whole_pixels(centre.x - reach), whole_pixels(centre.y - reach), side, side},
        .confidence = 0.5f + 0.5f * odds / sqrtf(3 + odds * odds)};
    memcpy(face.landmarks, estimate->points, sizeof face.landmarks);
    return face;
}

faceaa_status faceaa_face_in_box(const faceaa_landmarker *landmarker, const faceaa_image *gray,
                                 faceaa_box box, void *scratch, faceaa_face *face) {
    const faceaa_status status = faceaa_check_image(gray, 1);
    if (status) return status;
    if (box.width < 1 || box.height < 1) return FACEAA_ERROR_ARGUMENT;
    const float width = (float)box.width, height = (float)box.height;
    const faceaa_point centre = {(float)box.x + (width - 1) / 2, (float)box.y + (height - 1) / 2};
    const faceaa_similarity pose =
        faceaa_pose_at(centre, (width + height) / 2, (faceaa_point){1, 0});
    const faceaa_estimate estimate = faceaa_settle(landmarker, gray, pose, 3, 0.7f, scratch);
    *face = faceaa_estimate_face(&estimate);
    face->box = box;
    return FACEAA_OK;
}
