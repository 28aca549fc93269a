/* All that the lock knows of one moment. Its decisions are a pure function of these, and of the
 * vectors that go with them. */
#ifndef FACEAA_OBSERVATION_H
#define FACEAA_OBSERVATION_H

#include "base/base.h"

typedef enum {
    VIEW_NOTHING,  /* time has passed: a tick, or a frame that is unusable or unlit */
    VIEW_UNTIMED,  /* a frame whose timestamp runs backwards, or is no number */
    VIEW_REPEATED, /* a frame that has been seen before */
    VIEW_EMPTY,    /* a fresh frame with no face */
    VIEW_FACE      /* a fresh frame with a face, which the fields after `view` describe */
} faceaa_view;

typedef struct {
    double time;
    int32_t view;
    float likeness;       /* to the same track's face in the frame before; 0 starts a new track */
    float quality;        /* from 0 to 1 */
    float distant_size;   /* of a face found under the smallest window; 0 for any other */
    uint32_t signs;       /* of life */
    int32_t spoof;        /* a faceaa_spoof_verdict; live where there is no spoof model */
    int32_t lacks_frames; /* the spoof model gets too few frames a second */
    faceaa_screen_reading screen; /* of a face that was described; zeros with no screen check */
} faceaa_observation;

#endif
