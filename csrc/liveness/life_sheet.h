/* Compares two views of a whole face with what a sheet of paper could have shown. */
#ifndef FACEAA_LIFE_SHEET_H
#define FACEAA_LIFE_SHEET_H

#include "base/base.h"

enum { PORTRAIT_WIDTH = 72, PORTRAIT_HEIGHT = 84 };

/* The face from brow to chin, with its eyes at fixed places. */
typedef struct {
    uint8_t pixels[PORTRAIT_WIDTH * PORTRAIT_HEIGHT];
    faceaa_point landmarks[FACEAA_LANDMARK_COUNT]; /* in its own pixels */
    /* How far the nose tip is to the right of the line from between the eyes to the middle of the
     * mouth, in eye distances. No affine warp changes it. */
    float nose_offset;
    float length; /* from the eyes down to the mouth, in eye distances */
} faceaa_portrait;

size_t faceaa_portrait_scratch_bytes(void);
/* Returns 0 if the landmarks are not laid out as a face's are. */
int faceaa_portrait_take(const faceaa_image *gray, const faceaa_face *face,
                         faceaa_portrait *portrait, void *scratch);

/* The quarters meet at the nose tip, so a straight crease misses at least one of them. */
enum { PORTRAIT_QUARTERS = 4 };
/* The share of a quarter's variance that no flat picture explains, however moved, lit or blurred.
 */
float faceaa_portrait_unexplained(const faceaa_portrait *before, const faceaa_portrait *after,
                                  int quarter, void *scratch);

/* Whether the corners of the eyes are lost behind dark glasses. */
int faceaa_portrait_hides_eyes(const faceaa_portrait *portrait);

/* How far a part has moved against the brows, nose and cheeks, in eye distances. */
typedef struct {
    float sideways; /* as a whole */
    float any;      /* across plus down, whole or not */
} faceaa_slip;
typedef struct {
    faceaa_slip eyes, mouth; /* the eyes go by their corners */
} faceaa_slips;
faceaa_slips faceaa_portrait_slips(const faceaa_portrait *before, const faceaa_portrait *after,
                                   void *scratch);

#endif
