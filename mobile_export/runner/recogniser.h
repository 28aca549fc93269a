/* Finds and describes a face as `faceaa train` did, and runs the exported recogniser on it. */
#ifndef FACEAA_RECOGNISER_H
#define FACEAA_RECOGNISER_H

#include "bundle.h"
#include "picture.h"

/* Starts as zeros. */
typedef struct {
    faceaa_tracker *tracker;
    faceaa_buffer scratch, scores;
} faceaa_recogniser;

/* The bundle must have a recogniser whose features are known. `scores` may be NULL. */
faceaa_status faceaa_recognise(faceaa_recogniser *self, const faceaa_bundle *bundle,
                               const faceaa_frame *frame, int32_t *person, float *scores);
void faceaa_recogniser_close(faceaa_recogniser *self);

/* Holistic or MEEN pixels as recognisers take them: from 0 to 255. */
faceaa_status faceaa_pixel_features(faceaa_features features, const faceaa_image *gray,
                                    const faceaa_face *face, faceaa_buffer *scratch,
                                    float values[FACEAA_PIXEL_FEATURES]);

#endif
