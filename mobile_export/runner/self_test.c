/* Computes again what phone/golden.py recorded on the desktop, perhaps in an earlier release.
 *
 * Stored models were trained on the features of a given face, so those must not differ. Where the
 * face is found may differ a little. The lock rule is left out: it may change, and has no kernels.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "problem.h"
#include "recogniser.h"
#include "owner/template.h"

#define GOLDEN "golden.bin"
#define GOLDEN_ROTATION 90     /* the frames are stored sideways, as a phone's sensor gives them */
#define STILL_SECONDS 0.5f     /* the portrait blinks only after this */
#define PLACE_TOLERANCE 0.15f  /* of the face's width */
#define VECTOR_TOLERANCE 0.01f /* ONNX Runtime's kernels differ between processors */
#define SCREEN_TOLERANCE 1e-4f /* of the log odds; expf differs between C libraries */

enum { LANDMARK_VALUES = 2 * FACEAA_LANDMARK_COUNT };
enum { STATE, REASON, BOX_X, BOX_Y, BOX_WIDTH, BOX_HEIGHT, EVIDENCE, DEADLINE, DECISION_VALUES };

typedef struct {
    const faceaa_bundle *bundle;
    faceaa_problem *problem;
    const uint8_t *frames;
    const float *times, *decisions;
    size_t frame_count;
    int32_t width, height;
    faceaa_buffer picture, scratch, values;
    faceaa_face face; /* the desktop's, in the first frame */
} trial;

static faceaa_status compare(const trial *test, const char *what, const float *found,
                             const float *expected, size_t count, float tolerance) {
    for (size_t index = 0; index < count; index++) {
        if (fabsf(found[index] - expected[index]) <= tolerance) continue;
        char cause[96];
        snprintf(cause, sizeof cause, "%.9g here, but %.9g on the desktop", found[index],
                 expected[index]);
        return blame(test->problem, what, FACEAA_ERROR_MISMATCH, cause);
    }
    return FACEAA_OK;
}

static const float *floats(const trial *test, const char *name, size_t count) {
    return faceaa_pack_exact(&test->bundle->golden, name, FACEAA_F32, count);
}

static faceaa_status expect(const trial *test, const char *name, const float *found, size_t count,
                            float tolerance) {
    const float *expected = floats(test, name, count);
    return expected ? compare(test, name, found, expected, count, tolerance) : FACEAA_ERROR_DAMAGED;
}

static faceaa_status read_clip(trial *test) {
    const faceaa_pack *golden = &test->bundle->golden;
    const int32_t *size = faceaa_pack_exact(golden, "size", FACEAA_I32, 2);
    size_t bytes;
    test->frames = faceaa_pack_find(golden, "frames", FACEAA_U8, &bytes);
    test->times = faceaa_pack_find(golden, "times", FACEAA_F32, &test->frame_count);
    if (!size || !test->frame_count ||
        faceaa_check_image(&(faceaa_image){test->frames, size[0], size[0], size[1], 1}, 1) ||
        (uint64_t)test->frame_count * size[0] * size[1] != bytes)
        return FACEAA_ERROR_DAMAGED;
    test->width = size[0];
    test->height = size[1];

    const float *landmarks = floats(test, "landmarks", LANDMARK_VALUES);
    if (!landmarks ||
        !(test->decisions = floats(test, "decisions", test->frame_count * DECISION_VALUES)))
        return FACEAA_ERROR_DAMAGED;
    const float *box = test->decisions + BOX_X, side = (float)min_int(size[0], size[1]);
    if (!(fminf(box[0], box[1]) >= 0 && box[2] >= 1 && fmaxf(box[0], box[1]) + box[2] <= side))
        return FACEAA_ERROR_DAMAGED;
    test->face.box =
        (faceaa_box){(int32_t)box[0], (int32_t)box[1], (int32_t)box[2], (int32_t)box[2]};
    memcpy(test->face.landmarks, landmarks, sizeof test->face.landmarks);
    return FACEAA_OK;
}

static faceaa_status frame_at(trial *test, size_t index, faceaa_frame *frame) {
    const faceaa_camera_frame camera = {.luma = {test->frames + index * test->width * test->height,
                                                 test->width, test->width, test->height, 8, 0,
                                                 GOLDEN_ROTATION, 0}};
    return faceaa_picture(&camera, 0, &test->picture, frame);
}

static faceaa_status check_place(const trial *test, size_t index, const faceaa_face *face) {
    const float *expected = test->decisions + index * DECISION_VALUES,
                tolerance = PLACE_TOLERANCE * expected[BOX_WIDTH];
    if (!tolerance) return FACEAA_OK; /* the desktop had locked, and looked no more */
    const float box[] = {face->box.x, face->box.y, face->box.width, face->box.height};
    const faceaa_status status = compare(test, "box", box, expected + BOX_X, 4, tolerance);
    if (status || index) return status;
    float landmarks[LANDMARK_VALUES];
    memcpy(landmarks, face->landmarks, sizeof landmarks);
    return expect(test, "landmarks", landmarks, LANDMARK_VALUES, tolerance);
}

static faceaa_status check_tracking_and_life(trial *test) {
    const faceaa_bundle *bundle = test->bundle;
    faceaa_tracker *tracker = NULL;
    faceaa_life *life = NULL;
    float sign_time = INFINITY;
    int desktop_saw_life = 0;
    faceaa_status status = faceaa_tracker_create(bundle->cascade, bundle->landmarker,
                                                 FACEAA_DEFAULT_MIN_WINDOW, &tracker);
    if (!status) status = faceaa_life_create(bundle->life, &life);
    for (size_t index = 0; !status && index < test->frame_count; index++) {
        const float time = test->times[index];
        faceaa_frame frame;
        faceaa_sighting sighting;
        status = frame_at(test, index, &frame);
        if (!status) status = faceaa_tracker_update(tracker, &frame.gray, time, &sighting);
        if (!status) status = check_place(test, index, &sighting.face);
        if (!status && sighting.found && isinf(sign_time) &&
            faceaa_life_update(life, &frame.gray, &sighting.face, time))
            sign_time = time;
        desktop_saw_life |= test->decisions[index * DECISION_VALUES + STATE] == FACEAA_STATE_OWNER;
    }
    faceaa_life_free(life);
    faceaa_tracker_free(tracker);
    if (status) return status;
    if (sign_time < STILL_SECONDS)
        return blame(test->problem, "life", FACEAA_ERROR_MISMATCH, "seen here in a still face");
    if (desktop_saw_life && isinf(sign_time))
        return blame(test->problem, "life", FACEAA_ERROR_MISMATCH, "a blink was missed here");
    return FACEAA_OK;
}

/* As enrolment makes it. */
static faceaa_status check_vector(trial *test) {
    const faceaa_describer *describer = &test->bundle->models.describer;
    float vector[FACEAA_MAX_DIMENSION];
    faceaa_frame frame;
    faceaa_status status = frame_at(test, 0, &frame);
    if (!status) status = faceaa_reserve(&test->scratch, faceaa_template_scratch_bytes(describer));
    if (!status) status = faceaa_reserve(&test->values, sizeof(faceaa_crop));
    if (status) return status;
    faceaa_crop *crop = (faceaa_crop *)test->values.bytes;
    faceaa_crop_cut(crop, &frame, &(faceaa_sighting){.face = test->face}, test->scratch.bytes);
    status = blame(test->problem, "vector",
                   faceaa_crop_describe(crop, describer, test->scratch.bytes, vector, NULL), NULL);
    return status ? status
                  : expect(test, "vector", vector, (size_t)describer->dimension, VECTOR_TOLERANCE);
}

static faceaa_status check_pixels(trial *test, const char *name, faceaa_features features) {
    float values[FACEAA_PIXEL_FEATURES];
    faceaa_frame frame;
    faceaa_status status = frame_at(test, 0, &frame);
    if (!status)
        status = faceaa_pixel_features(features, &frame.gray, &test->face, &test->scratch, values);
    return status ? status : expect(test, name, values, FACEAA_PIXEL_FEATURES, 0);
}

static faceaa_status check_histogram(trial *test) {
    enum { SIDE = FACEAA_LBP_CROP_SIDE, WINDOW = 3 };
    uint8_t crops[WINDOW * SIDE * SIDE];
    faceaa_lbp_settings settings;
    faceaa_lbp *lbp = NULL;
    faceaa_box box = test->face.box;
    const void *stored = faceaa_pack_exact(&test->bundle->golden, "lbp", FACEAA_I32,
                                           sizeof settings / sizeof(int32_t));
    if (!stored || test->frame_count < WINDOW ||
        !faceaa_lbp_fit_box(&box, test->height, test->width))
        return FACEAA_ERROR_DAMAGED;
    memcpy(&settings, stored, sizeof settings);
    faceaa_status status = faceaa_lbp_create(&settings, SIDE, SIDE, &lbp);
    if (status) return status;
    const size_t dimension = (size_t)faceaa_lbp_dimension(lbp);
    status = 2 * faceaa_lbp_reach(lbp) + 1 == WINDOW
                 ? faceaa_reserve(&test->scratch, faceaa_lbp_scratch_bytes(lbp))
                 : FACEAA_ERROR_DAMAGED;
    if (!status) status = faceaa_reserve(&test->values, dimension * sizeof(float));
    for (size_t index = 0; !status && index < WINDOW; index++) {
        faceaa_frame frame;
        if (!(status = frame_at(test, index, &frame)))
            faceaa_lbp_crop(&frame.gray, box, crops + index * SIDE * SIDE);
    }
    if (!status)
        faceaa_lbp_describe(lbp, crops, WINDOW, test->scratch.bytes, (float *)test->values.bytes,
                            NULL);
    faceaa_lbp_free(lbp);
    return status ? status : expect(test, "histogram", (float *)test->values.bytes, dimension, 0);
}

static faceaa_status check_screen(trial *test) {
    const faceaa_bundle *bundle = test->bundle;
    if (!bundle->screen) return FACEAA_OK;
    size_t bytes;
    const uint8_t *pixels = faceaa_pack_find(&bundle->golden, "screen_frame", FACEAA_U8, &bytes);
    const int32_t *place = faceaa_pack_exact(&bundle->golden, "screen_place", FACEAA_I32, 6);
    if (!pixels || !place) return FACEAA_ERROR_DAMAGED;
    const faceaa_image color = {pixels, 3 * (ptrdiff_t)place[0], place[0], place[1], 3};
    if (faceaa_check_image(&color, 3) || (size_t)color.stride * color.height != bytes)
        return FACEAA_ERROR_DAMAGED;
    faceaa_status status = faceaa_reserve(&test->scratch, sizeof(faceaa_screen_scratch));
    if (status) return status;
    const faceaa_box box = {place[2], place[3], place[4], place[5]};
    faceaa_screen_reading reading;
    status = faceaa_screen_read(bundle->screen, &color, box,
                                (faceaa_screen_scratch *)test->scratch.bytes, &reading);
    return status ? blame(test->problem, "screen.engine", status, NULL)
                  : expect(test, "screen_score", &reading.score, 1, SCREEN_TOLERANCE);
}

/* `width` is the number of scores for each input. */
static faceaa_status check_graph(trial *test, const faceaa_graph *graph, const char *name,
                                 size_t width) {
    if (!graph) return FACEAA_OK;
    char array[FACEAA_PACK_NAME_BYTES];
    size_t input_count, score_count;
    snprintf(array, sizeof array, "%s_inputs", name);
    const float *inputs = faceaa_pack_find(&test->bundle->golden, array, FACEAA_F32, &input_count);
    snprintf(array, sizeof array, "%s_margin", name);
    const float *margin = floats(test, array, 1);
    snprintf(array, sizeof array, "%s_scores", name);
    const float *expected =
        faceaa_pack_find(&test->bundle->golden, array, FACEAA_F32, &score_count);
    const size_t rows = score_count / width;
    if (!margin || !rows || score_count % width || !input_count || input_count % rows)
        return FACEAA_ERROR_DAMAGED;
    const size_t dimension = input_count / rows;
    faceaa_status status = faceaa_reserve(&test->values, width * sizeof(float));
    float *scores = (float *)test->values.bytes;
    for (size_t row = 0; !status && row < rows; row++) {
        status = blame(
            test->problem, array,
            faceaa_graph_score(graph, inputs + row * dimension, dimension, scores, width), NULL);
        if (!status) status = compare(test, array, scores, expected + row * width, width, *margin);
    }
    return status;
}

faceaa_status faceaa_bundle_self_test(const faceaa_bundle *bundle, faceaa_problem *problem) {
    trial test = {.bundle = bundle, .problem = problem};
    faceaa_status status = read_clip(&test);
    if (!status) status = check_tracking_and_life(&test);
    if (!status) status = check_vector(&test);
    if (!status) status = check_pixels(&test, "holistic", FEATURES_HOLISTIC);
    if (!status) status = check_pixels(&test, "meen", FEATURES_MEEN);
    if (!status) status = check_histogram(&test);
    if (!status) status = check_screen(&test);
    if (!status) status = check_graph(&test, bundle->spoof_graph, "spoof", 1);
    if (!status)
        status = check_graph(&test, bundle->recogniser.graph, "model",
                             (size_t)bundle->recogniser.person_count);
    free(test.picture.bytes);
    free(test.scratch.bytes);
    free(test.values.bytes);
    return blame(problem, GOLDEN, status, NULL);
}
