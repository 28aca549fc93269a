#include "kernels/crops.h"

#include <math.h>

#include "kernels/resize.h"

enum {
    HOLISTIC_SIDE = 20,
    EDGE_PIXELS = 5,    /* of the frame, between a landmark and the box */
    CONTEXT_PIXELS = 5, /* of the crop, around each part's landmarks */
    MAX_BOX_SIDE = 4 * FACEAA_MAX_SIDE
};

typedef struct {
    int first, last; /* landmarks */
    int rows, columns;
} face_part;

static const face_part MEEN_PARTS[] = {
    {FACEAA_MOUTH_LEFT, FACEAA_MOUTH_INNER_BOTTOM, 7, 14},
    {FACEAA_LEFT_EYE_OUTER, FACEAA_LEFT_EYE_BOTTOM, 9, 11},
    {FACEAA_RIGHT_EYE_OUTER, FACEAA_RIGHT_EYE_BOTTOM, 9, 11},
    {FACEAA_NOSE_BRIDGE, FACEAA_NOSE_RIGHT, 8, 13},
};

/* A resized box, and the table that equalises it. */
typedef struct {
    uint8_t *pixels;
    uint8_t table[256];
} resized_box;

static size_t pixel_bytes(int side) { return (size_t)side * (size_t)side + CROPS_PADDING; }

size_t faceaa_crop_scratch_bytes(int side) {
    side = clamp_int(side, 1, FACEAA_CROP_MAX_SIDE);
    return faceaa_carved_bytes(pixel_bytes(side)) + resize_scratch_bytes(side);
}

/* As OpenCV's equalizeHist: the darkest value present goes to 0, and a flat picture stays. */
static void fill_table(const uint32_t histogram[256], uint32_t total, uint8_t table[256]) {
    int darkest = 0;
    while (!histogram[darkest]) darkest++;
    const uint32_t brighter = total - histogram[darkest];
    const float scale = brighter ? 255.0f / (float)brighter : 0;
    uint32_t sum = 0;
    for (int value = 0; value < 256; value++) {
        if (value > darkest) sum += histogram[value];
        table[value] = (uint8_t)(brighter ? (int)rintf((float)sum * scale) : darkest);
    }
}

static int overlaps(int start, int length, int limit) {
    return length >= 1 && length <= MAX_BOX_SIDE && start < limit && start > -length;
}

static faceaa_status resize_box(const faceaa_image *gray, faceaa_box box, int side, void *scratch,
                                resized_box *out) {
    const faceaa_status status = faceaa_check_gray_bytes(gray);
    if (status) return status;
    if (!scratch || side < 1 || side > FACEAA_CROP_MAX_SIDE ||
        !overlaps(box.x, box.width, gray->width) || !overlaps(box.y, box.height, gray->height))
        return FACEAA_ERROR_ARGUMENT;
    uint32_t histogram[256];
    out->pixels = faceaa_carve(&scratch, pixel_bytes(side));
    faceaa_crops_kernels()->resize(gray, box, side, scratch, out->pixels, histogram);
    fill_table(histogram, (uint32_t)(side * side), out->table);
    return FACEAA_OK;
}

faceaa_status faceaa_equalized_crop(const faceaa_image *gray, faceaa_box box, int side,
                                    void *scratch, uint8_t *crop) {
    resized_box resized;
    const faceaa_status status =
        crop ? resize_box(gray, box, side, scratch, &resized) : FACEAA_ERROR_ARGUMENT;
    if (!status)
        faceaa_crops_kernels()->translate(resized.table, resized.pixels, side * side, crop);
    return status;
}

faceaa_status faceaa_holistic_pixels(const faceaa_image *gray, faceaa_box box, void *scratch,
                                     uint8_t values[FACEAA_PIXEL_FEATURES]) {
    if (!values) return FACEAA_ERROR_ARGUMENT;
    resized_box resized;
    const faceaa_status status = resize_box(gray, box, FACEAA_CROP_SIDE, scratch, &resized);
    if (status) return status;
    const faceaa_box whole = {0, 0, FACEAA_CROP_SIDE, FACEAA_CROP_SIDE};
    faceaa_crops_kernels()->shrink(resized.table, resized.pixels, whole, HOLISTIC_SIDE,
                                   HOLISTIC_SIDE, values);
    return FACEAA_OK;
}

/* The pixel of the crop that holds this coordinate of the frame, or the nearest one. */
static int crop_pixel(float coordinate, int start, int length) {
    const float position = (coordinate + 0.5f - (float)start) * FACEAA_CROP_SIDE / (float)length;
    return (int)clamp_float(position, 0, FACEAA_CROP_SIDE - 1);
}

static faceaa_box region_of(const faceaa_face *face, face_part part) {
    int left = FACEAA_CROP_SIDE, top = FACEAA_CROP_SIDE, right = 0, bottom = 0;
    for (int i = part.first; i <= part.last; i++) {
        const int x = crop_pixel(face->landmarks[i].x, face->box.x, face->box.width);
        const int y = crop_pixel(face->landmarks[i].y, face->box.y, face->box.height);
        left = min_int(left, max_int(x - CONTEXT_PIXELS, 0));
        top = min_int(top, max_int(y - CONTEXT_PIXELS, 0));
        right = max_int(right, min_int(x + 1 + CONTEXT_PIXELS, FACEAA_CROP_SIDE));
        bottom = max_int(bottom, min_int(y + 1 + CONTEXT_PIXELS, FACEAA_CROP_SIDE));
    }
    return (faceaa_box){left, top, right - left, bottom - top};
}

faceaa_status faceaa_meen_pixels(const faceaa_image *gray, const faceaa_face *face, void *scratch,
                                 uint8_t values[FACEAA_PIXEL_FEATURES]) {
    if (!face || !values) return FACEAA_ERROR_ARGUMENT;
    resized_box resized;
    const faceaa_status status = resize_box(gray, face->box, FACEAA_CROP_SIDE, scratch, &resized);
    for (size_t i = 0; !status && i < sizeof MEEN_PARTS / sizeof *MEEN_PARTS; i++) {
        const face_part part = MEEN_PARTS[i];
        faceaa_crops_kernels()->shrink(resized.table, resized.pixels, region_of(face, part),
                                       part.columns, part.rows, values);
        values += part.rows * part.columns;
    }
    return status;
}

/* Measured from the box's outermost pixels. */
static int clears_edges(float coordinate, int start, int length) {
    const double inside = (double)coordinate - start;
    return inside >= EDGE_PIXELS && inside <= length - 1.0 - EDGE_PIXELS;
}

int faceaa_passes_edge_rule(const faceaa_face *face) {
    int passes = face != NULL;
    for (int i = FACEAA_LEFT_EYE_OUTER; passes && i <= FACEAA_MOUTH_INNER_BOTTOM; i++)
        passes = clears_edges(face->landmarks[i].x, face->box.x, face->box.width) &&
                 clears_edges(face->landmarks[i].y, face->box.y, face->box.height);
    return passes;
}

/* Flat values become the constant unit vector, which scores zero against every face. */
static void normalize(const uint8_t *values, float *vector) {
    enum { COUNT = FACEAA_PIXEL_FEATURES };
    int32_t sum = 0, squares = 0;
    for (int i = 0; i < COUNT; i++) sum += values[i], squares += values[i] * values[i];
    const double length = sqrt(((double)squares * COUNT - (double)sum * sum) * COUNT);
    const float scale = length ? (float)(1 / length) : 0, flat = length ? 0 : 1.0f / HOLISTIC_SIDE;
    for (int i = 0; i < COUNT; i++) vector[i] = (float)(values[i] * COUNT - sum) * scale + flat;
}

typedef struct {
    int uses_landmarks;
    uint32_t fingerprint;
    faceaa_calibration calibration; /* from training/calibrate_pixels.py */
} pixel_model;

static const pixel_model HOLISTIC = {0, 0x484f4c01, {0.370f, 2.11f}},
                         MEEN = {1, 0x4d454501, {0.528f, 3.77f}};

static faceaa_status describe(void *model, const faceaa_frame *frame, const faceaa_face *face,
                              void *scratch, float *vector, float *clarity) {
    if (!frame || !face || !vector) return FACEAA_ERROR_ARGUMENT;
    if (clarity) *clarity = 1;
    uint8_t values[FACEAA_PIXEL_FEATURES];
    const faceaa_status status =
        ((const pixel_model *)model)->uses_landmarks
            ? faceaa_meen_pixels(&frame->gray, face, scratch, values)
            : faceaa_holistic_pixels(&frame->gray, face->box, scratch, values);
    if (!status) normalize(values, vector);
    return status;
}

/* Raw pixels match a room and a lamp as readily as a face. With this much off their evidence, even
 * a perfect match verifies nobody. */
#define PIXEL_HANDICAP 2.5f

static faceaa_describer describer_of(const pixel_model *model) {
    return (faceaa_describer){
        .describe = describe,
        .model = (void *)model,
        .scratch_bytes = faceaa_crop_scratch_bytes(FACEAA_CROP_SIDE),
        .dimension = FACEAA_PIXEL_FEATURES,
        .fingerprint = model->fingerprint,
        .calibration = {model->calibration.even_score + PIXEL_HANDICAP / model->calibration.slope,
                        model->calibration.slope}};
}

faceaa_describer faceaa_holistic_describer(void) { return describer_of(&HOLISTIC); }
faceaa_describer faceaa_meen_describer(void) { return describer_of(&MEEN); }
