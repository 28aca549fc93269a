/* Where a network wants the face in its chip. */
#ifndef FACEAA_CHIP_H
#define FACEAA_CHIP_H

#include "base/pack.h"
#include "base/patch.h"

/* Borrows its weights from the pack. */
typedef struct {
    int32_t count;
    faceaa_point points[FACEAA_LANDMARK_COUNT]; /* in the chip */
    const float *weights; /* each point on the face, as a weighted sum of the landmarks */
} faceaa_anchors;

/* Whether the pack has sound ones. */
int faceaa_anchors_read(faceaa_anchors *anchors, const faceaa_pack *pack);
/* The map from chip pixels to frame pixels. Gives FACEAA_ERROR_NO_FACE if the landmarks lie on one
 * spot, or all outside the frame. */
faceaa_status faceaa_chip_place(const faceaa_anchors *anchors, const faceaa_frame *frame,
                                const faceaa_face *face, faceaa_similarity *map);

/* The levels in the middle of a chip. */
typedef struct {
    float mean;
    float deviation; /* raised a little, so that dividing by it does not blow up a flat chip */
} faceaa_tone;

/* Of a grey chip, or of the green of a colour one. */
faceaa_tone faceaa_chip_tone(const faceaa_image *chip);
/* Each level of `chip`, which has this shape, becomes (level - from) * gain + to. */
void faceaa_chip_retone(uint8_t *chip, const faceaa_image *shape, float from, float gain, float to);

#endif
