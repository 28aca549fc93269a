#include "describe/chip.h"

#include <math.h>
#include <string.h>

/* Landmarks that span less than a hundredth of the chip, in image pixels, hold no face. */
#define MIN_PIXELS_PER_CHIP_PIXEL 0.01f
#define ADDED_DEVIATION 2 /* grey levels, as in the training of the built-in network */

int faceaa_anchors_read(faceaa_anchors *anchors, const faceaa_pack *pack) {
    size_t count;
    const float *points = faceaa_pack_find(pack, "anchors", FACEAA_F32, &count);
    if (count % 2 || count < 4 || count > 2 * FACEAA_LANDMARK_COUNT) return 0;
    memcpy(anchors->points, points, count * sizeof(float));
    anchors->count = (int32_t)count / 2;
    anchors->weights =
        faceaa_pack_exact(pack, "anchor_weights", FACEAA_F32, count / 2 * FACEAA_LANDMARK_COUNT);
    return anchors->weights != NULL;
}

static int is_in_view(const faceaa_face *face, const faceaa_image *gray) {
    for (int i = 0; i < FACEAA_LANDMARK_COUNT; i++) {
        const faceaa_point point = face->landmarks[i];
        if (point.x >= 0 && point.y >= 0 && point.x < (float)gray->width &&
            point.y < (float)gray->height)
            return 1;
    }
    return 0;
}

faceaa_status faceaa_chip_place(const faceaa_anchors *anchors, const faceaa_frame *frame,
                                const faceaa_face *face, faceaa_similarity *map) {
    const faceaa_status status = face ? faceaa_check_frame(frame) : FACEAA_ERROR_ARGUMENT;
    if (status) return status;
    faceaa_point found[FACEAA_LANDMARK_COUNT] = {{0, 0}};
    const float *weight = anchors->weights;
    for (int anchor = 0; anchor < anchors->count; anchor++)
        for (int i = 0; i < FACEAA_LANDMARK_COUNT; i++, weight++) {
            found[anchor].x += *weight * face->landmarks[i].x;
            found[anchor].y += *weight * face->landmarks[i].y;
        }
    /* The error is measured in the chip, as in the training of the ArcFace family. */
    *map = faceaa_similarity_inverse(faceaa_similarity_fit(found, anchors->points, anchors->count));
    const float scale = faceaa_similarity_scale(*map);
    const int has_extent = isfinite(scale) && scale >= MIN_PIXELS_PER_CHIP_PIXEL;
    return has_extent && is_in_view(face, &frame->gray) ? FACEAA_OK : FACEAA_ERROR_NO_FACE;
}

faceaa_tone faceaa_chip_tone(const faceaa_image *chip) {
    const int left = chip->width / 4, top = chip->height / 4;
    const int width = chip->width - 2 * left, height = chip->height - 2 * top;
    int64_t sum = 0, squares = 0;
    for (int y = top; y < top + height; y++) {
        const uint8_t *row = chip->pixels + y * chip->stride + chip->channels / 2;
        for (int x = left; x < left + width; x++) {
            sum += row[x * chip->channels];
            squares += row[x * chip->channels] * row[x * chip->channels];
        }
    }
    const int64_t count = width * height;
    const float variance = (float)(squares * count - sum * sum) / (float)(count * count);
    return (faceaa_tone){(float)sum / (float)count, sqrtf(variance) + ADDED_DEVIATION};
}

void faceaa_chip_retone(uint8_t *chip, const faceaa_image *shape, float from, float gain,
                        float to) {
    uint8_t levels[256];
    for (int i = 0; i < 256; i++)
        levels[i] = (uint8_t)clamp_float(((float)i - from) * gain + to + 0.5f, 0, 255);
    for (const uint8_t *end = chip + shape->stride * shape->height; chip < end; chip++)
        *chip = levels[*chip];
}
