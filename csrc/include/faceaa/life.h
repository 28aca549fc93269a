/* Signs of life that a picture cannot give. docs/liveness.md says what counts and what does not. */
#ifndef FACEAA_LIFE_H
#define FACEAA_LIFE_H

#include "base.h"

enum {
    FACEAA_SIGN_BLINK = 1, /* both eyes shut and opened again */
    FACEAA_SIGN_MOUTH = 2, /* the lips took three different shapes */
    FACEAA_SIGN_GAZE = 4,  /* both irises, or both lids, took three different positions */
    FACEAA_SIGN_TURN = 8   /* the head turned aside, in three dimensions */
};

typedef struct faceaa_life_model faceaa_life_model;
typedef struct faceaa_life faceaa_life;

/* From the bytes of life.bin, which are copied. */
faceaa_status faceaa_life_model_load(const void *bytes, size_t size, faceaa_life_model **model);
void faceaa_life_model_free(faceaa_life_model *model);

/* The model must outlive the check. */
faceaa_status faceaa_life_create(const faceaa_life_model *model, faceaa_life **life);
void faceaa_life_free(faceaa_life *life);
/* Drops any sign under way. What speaks against the face is kept: a part that slid, and the time
 * for which the mouth alone has given signs. */
void faceaa_life_reset(faceaa_life *life);
/* Drops that too. */
void faceaa_life_restart(faceaa_life *life);

/* Returns the signs that this frame completes, or 0. Call it on each frame with a face.
 * No sign spans a reset, a step back in time or a gap of over a second. Only a turn spans a change
 * of track, and only if the face looks the same across it. A turn is reported for as long as both
 * of its ends are within 3 s. An unsound image or time gives 0. */
unsigned faceaa_life_update(faceaa_life *life, const faceaa_image *gray, const faceaa_face *face,
                            double time);

#endif
