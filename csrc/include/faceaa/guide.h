/* Guided enrolment: which pose to ask for, and whether the face has taken it. It keeps no frames;
 * give the same ones to an enrolment. Left and right are the person's, in a frame that is not
 * mirrored. */
#ifndef FACEAA_GUIDE_H
#define FACEAA_GUIDE_H

#include "base.h"

#define FACEAA_GUIDE_PATIENCE_SECONDS 8.0

/* In the order in which they are asked for. */
typedef enum {
    FACEAA_POSE_STRAIGHT,
    FACEAA_POSE_LEFT,
    FACEAA_POSE_RIGHT,
    FACEAA_POSE_UP,
    FACEAA_POSE_DOWN,
    FACEAA_POSE_DONE /* nothing more is asked for */
} faceaa_pose;

/* The request in English, such as "Tilt your head a little up"; "" once done. */
const char *faceaa_pose_text(faceaa_pose pose);

typedef struct {
    faceaa_pose pose; /* to ask for now */
    unsigned seen;    /* 1 << pose, for each that was taken; 0 if there was never a face */
} faceaa_guidance;

typedef struct faceaa_guide faceaa_guide;

/* It waits this long for each pose, and then goes on. With no face at all it ends. */
faceaa_status faceaa_guide_create(double patience_seconds, faceaa_guide **guide);
void faceaa_guide_free(faceaa_guide *guide);
/* `face` is NULL for a frame without one, or for time that passed with no frame. */
faceaa_guidance faceaa_guide_update(faceaa_guide *guide, const faceaa_face *face, double time);

#endif
