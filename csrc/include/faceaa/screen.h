/* The screen check: whether one colour frame shows a live face, or a print or a screen. Its network
 * is Minivision's MiniFASNetV2. A session weighs the scores over time, and docs/screen-check.md
 * gives that rule. */
#ifndef FACEAA_SCREEN_H
#define FACEAA_SCREEN_H

#include "base.h"

#define FACEAA_SCREEN_SIDE 80
/* On live photos and webcam frames drained of colour, the network fails below about 1 level. */
#define FACEAA_SCREEN_LEAST_COLOR_LEVELS 1.5f

typedef struct faceaa_screen faceaa_screen;

/* Reads minifasnet.engine, which `faceaa models pull minifasnet` writes. The bytes are copied.
 * After a failure *screen is NULL. Any number of threads and sessions may share it. */
faceaa_status faceaa_screen_load(const void *bytes, size_t size, faceaa_screen **screen);
void faceaa_screen_free(faceaa_screen *screen);

/* Allocate it: it is larger than the stack of a thread on iOS. */
typedef struct {
    uint8_t crop[FACEAA_SCREEN_SIDE * FACEAA_SCREEN_SIDE * 3]; /* what the network was shown */
    uint8_t maps[560 << 10];
} faceaa_screen_scratch;

typedef struct {
    /* How much colour varies apart from brightness. A tint, as in infrared or sepia, is none. */
    float color_levels;
    float score; /* the log odds of a live face; 0, and no judgement, with too little colour */
} faceaa_screen_reading;

/* Reads the surroundings of a face, whose box may overhang the image. An image with no pixels has
 * no colour. After an error the reading is zeros. With no `screen` the score stays 0. */
faceaa_status faceaa_screen_read(const faceaa_screen *screen, const faceaa_image *color,
                                 faceaa_box box, faceaa_screen_scratch *scratch,
                                 faceaa_screen_reading *reading);

#endif
