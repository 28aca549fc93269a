/* How an eye or the mouth has changed between two frames, beyond what a picture of it could. */
#ifndef FACEAA_LIFE_CHANGE_H
#define FACEAA_LIFE_CHANGE_H

#include "kernels/life.h"
#include "base/network.h"

typedef enum { LIFE_LEFT_EYE, LIFE_RIGHT_EYE, LIFE_MOUTH, LIFE_PARTS } faceaa_life_part;

/* The network's outputs, as log-odds. Left and right are those of the picture. */
enum {
    LIFE_LID_FELL,
    LIFE_LID_ROSE,
    LIFE_IRIS_WENT_LEFT,
    LIFE_IRIS_WENT_RIGHT,
    LIFE_EYE_SHUT,
    LIFE_EYE_OPENED,
    LIFE_LIPS_MOVED,
    LIFE_PART_LENT, /* it shows through a hole in a picture, or below its edge */
    LIFE_OUTPUTS
};

#define LIFE_CHANNELS 3 /* of the network's input: before, now, and the unexplained change */

struct faceaa_life_model {
    faceaa_pack pack;
    faceaa_network network;
    const float *thresholds; /* one for each output */
};

size_t faceaa_life_scratch_bytes(void);
/* Fills LIFE_AREA pixels. */
void faceaa_life_sample(const faceaa_image *gray, const faceaa_face *face, faceaa_life_part part,
                        uint8_t *patch, void *scratch);
/* Registers the part with an earlier patch of it, and fills the network's input. Returns 0, and
 * fills nothing, unless unexplained change gathers in the middle of the patch. */
int faceaa_life_change(const uint8_t *before, const faceaa_image *gray, const faceaa_face *face,
                       faceaa_life_part part, int16_t *input, void *scratch);

#endif
