/* Calls the public functions with any sizes, strides, boxes, settings and times, on buffers that
 * end with their last pixel, and checks what must hold of a session whatever it is given. */
#include <math.h>

#include "fuzzing.h"

static float any_float(span *input) {
    const uint32_t bits = take(input, 4);
    float value;
    return *(float *)memcpy(&value, &bits, 4);
}

/* Mostly sensible, sometimes anything. */
static float setting(span *input, float usual) {
    return take(input, 1) < 240 ? usual : any_float(input);
}
static int32_t number(span *input, int range) {
    return take(input, 1) < 240 ? (int32_t)(take(input, 2) % range) : (int32_t)take(input, 4);
}

/* Part of the portrait, at any zoom and brightness. */
static faceaa_image picture(span *input, int channels, int width, int height) {
    const int stride = width * channels + take(input, 1) % 40;
    const int left = take(input, 1), top = take(input, 1), step = 256 + (int8_t)take(input, 1) * 2;
    const int gain = 256 - take(input, 1);
    uint8_t *pixels = calloc((size_t)(height - 1) * stride + width * channels, 1);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width * channels; x++)
            pixels[y * stride + x] = portrait.pixels[(top + y * step / 256) % 256 * 256 +
                                                     (left + x / channels * step / 256) % 256] *
                                         gain >>
                                     8;
    return (faceaa_image){pixels, stride, width, height, channels};
}

static void use_on_a_face(span *input, const faceaa_frame *frame) {
    faceaa_face face = {
        .box = {number(input, 200), number(input, 200), number(input, 300), number(input, 300)}};
    const faceaa_describer describers[] = {models.describer, faceaa_holistic_describer(),
                                           faceaa_meen_describer()};
    const faceaa_describer *describer = describers + take(input, 1) % 3;
    void *scratch = malloc(faceaa_landmarker_scratch_bytes(models.landmarker));
    faceaa_face_in_box(models.landmarker, &frame->gray, face.box, scratch, &face);
    free(scratch);
    faceaa_point *point = face.landmarks + take(input, 1) % FACEAA_LANDMARK_COUNT;
    point->x = setting(input, point->x);
    float vector[FACEAA_MAX_DIMENSION];
    scratch = malloc(describer->scratch_bytes);
    describer->describe(describer->model, frame, &face, scratch, vector, &(float){0});
    free(scratch);
    faceaa_passes_edge_rule(&face);
}

static void use_upright(span *input, const faceaa_frame *frame) {
    const faceaa_image *gray = &frame->gray;
    const faceaa_luma_plane plane = {gray->pixels,
                                     gray->stride,
                                     gray->width,
                                     gray->height,
                                     8,
                                     take(input, 1) & 1,
                                     90 * (take(input, 1) % 5),
                                     take(input, 1) & 1};
    const size_t size = (size_t)gray->width * gray->height;
    uint8_t *buffer = malloc(size);
    faceaa_image upright;
    faceaa_upright(&plane, buffer, size, &upright);
    faceaa_luma(&frame->color, buffer, size, &upright);
    free(buffer);
}

static void use_scan(span *input, const faceaa_image *gray) {
    const faceaa_scan_settings settings = {40 + number(input, 100) % 100000, number(input, 300),
                                           setting(input, 1.4f), number(input, 4),
                                           setting(input, 10)};
    if (settings.scale_factor > 1 && settings.scale_factor < 1.1) return; /* only slow */
    void *scratch =
        malloc(faceaa_scan_scratch_bytes(models.cascade, gray->width, gray->height, &settings));
    faceaa_box boxes[3];
    int32_t neighbours[3];
    int count;
    faceaa_scan(models.cascade, gray, &settings, scratch, boxes, neighbours, 3, &count);
    free(scratch);
}

static faceaa_status any_score(void *score, const float *features, int32_t dimension,
                               float *result) {
    *result = *(float *)score + features[dimension - 1];
    return FACEAA_OK;
}

static faceaa_spoof *any_spoof_check(span *input, float *score) {
    faceaa_spoof_settings settings = {.frame_rate = setting(input, 10),
                                      .threshold = setting(input, 0),
                                      .score_scale = setting(input, 1)};
    settings.lbp = (faceaa_lbp_settings){.radius_x = 1 + take(input, 1) % 40,
                                         .radius_y = 1 + take(input, 1) % 3,
                                         .radius_count = 1,
                                         .radii_t = {1 + take(input, 1) % 2}};
    for (int plane = 0; plane < FACEAA_LBP_PLANES; plane++) {
        settings.lbp.points[plane] = 4 * (take(input, 1) % 5);
        settings.lbp.mapping[plane] = take(input, 1) % 5;
        settings.lbp.circular[plane] = take(input, 1) & 1;
    }
    faceaa_lbp *lbp;
    if (faceaa_lbp_create(&settings.lbp, FACEAA_LBP_CROP_SIDE, FACEAA_LBP_CROP_SIDE, &lbp))
        return NULL;
    settings.dimension = faceaa_lbp_dimension(lbp);
    faceaa_lbp_free(lbp);
    faceaa_spoof *check;
    return faceaa_spoof_create(&settings, any_score, score, &check) ? NULL : check;
}

static void finish(faceaa_enrolment *enrolment) {
    faceaa_template *made;
    faceaa_enrolment_report report;
    if (!faceaa_enrolment_finish(enrolment, &made, &report))
        REQUIRE(faceaa_template_summarise(made).crop_count > 0);
    faceaa_template_free(made);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    span rest = {bytes, size}, *input = &rest;
    const char *set = faceaa_available_instruction_set(1 + take(input, 1) % 3);
    if (set) faceaa_use_instruction_set(set);
    faceaa_session_settings settings = faceaa_session_defaults();
    settings.absent_seconds = setting(input, 10);
    settings.threshold = setting(input, 0);
    settings.min_window = setting(input, 0.45f);
    settings.liveness = take(input, 1) & 1;
    float score = setting(input, 1);
    faceaa_spoof *spoof = take(input, 1) & 1 ? any_spoof_check(input, &score) : NULL;
    faceaa_session *session = NULL;
    faceaa_enrolment *enrolment = NULL;
    const int ready =
        !faceaa_session_create(&models, owner, &settings, life_model, spoof, &session) &&
        !faceaa_enrolment_create(&models, settings.min_window, take(input, 1) & 1 ? owner : NULL,
                                 &enrolment);

    int width = 200, height = 200, locked = 0;
    double time = 0;
    for (int step = 0; ready && step < 12 && input->size; step++) {
        const uint32_t choice = take(input, 1);
        if (choice & 0x80) width = 1 + take(input, 2) % 300, height = 1 + take(input, 2) % 300;
        faceaa_frame frame = {.gray = picture(input, 1, width, height)};
        if (choice & 0x40) frame.color = picture(input, 3, width, height);
        const double now =
            take(input, 1) < 240 ? time += take(input, 1) / 100.0 + 0.1 : any_float(input);
        faceaa_decision decision;
        faceaa_sighting sighting;
        switch (choice % 16) {
        case 8: use_on_a_face(input, &frame); break;
        case 9: use_upright(input, &frame); break;
        case 10: use_scan(input, &frame.gray); break;
        case 11:
            (choice & 0x20 ? faceaa_session_reset_vouched : faceaa_session_reset)(session);
            locked = 0;
            break;
        case 12: finish(enrolment); break;
        case 13:
        case 14:
            faceaa_enrolment_add(enrolment, &frame, (faceaa_place){number(input, 3), now},
                                 choice & 1, &sighting);
            break;
        default:
            if (choice % 16 == 15)
                faceaa_session_tick(session, now, &decision);
            else
                faceaa_session_update(session, &frame, now, &decision);
            REQUIRE(decision.deadline <= decision.time + settings.absent_seconds);
            REQUIRE(decision.state == FACEAA_STATE_LOCKED ||
                    (!locked && decision.time < decision.deadline));
            REQUIRE(decision.pending && (!decision.reason || decision.pending == decision.reason));
            REQUIRE(decision.suspicion >= 0 && decision.suspicion <= 1);
            locked = decision.state == FACEAA_STATE_LOCKED;
        }
        free((void *)frame.gray.pixels);
        free((void *)frame.color.pixels);
    }
    faceaa_enrolment_free(enrolment);
    faceaa_session_free(session);
    if (spoof) faceaa_spoof_free(spoof);
    return 0;
}
