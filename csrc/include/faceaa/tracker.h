/* Finding a face, placing its landmarks, and following it from frame to frame. */
#ifndef FACEAA_TRACKER_H
#define FACEAA_TRACKER_H

#include "base.h"
#include "haar.h"

#define FACEAA_DEFAULT_MIN_WINDOW 0.25f
#define FACEAA_MAX_OTHER_FACES 7
/* Within a track, so that a camera at 1 fps still makes one. */
#define FACEAA_LONGEST_GAP_SECONDS 1.1

typedef struct faceaa_landmarker faceaa_landmarker;

faceaa_status faceaa_landmarker_load(const void *bytes, size_t size,
                                     faceaa_landmarker **landmarker);
void faceaa_landmarker_free(faceaa_landmarker *landmarker);

/* What one frame showed. */
typedef struct {
    int32_t found; /* whether there is a dominant face, which the next fields describe */
    faceaa_face face;
    float size;       /* of its box, as a share of the frame's shorter side */
    float visible;    /* the share of its box inside the frame */
    float turn;       /* how far its landmarks are from a frontal face's, in eye distances */
    float brightness; /* its mean grey level */
    float likeness;   /* its correlation with the same face in the frame before; 0 on a new track */
    int32_t wide;     /* only the wider search has found it: it is tilted, cut, dark or small */
    int32_t dark;     /* no face, as the light has just dropped: an infrared camera's unlit frame */
    int32_t other_count; /* the other faces at the last search, largest first */
    faceaa_box others[FACEAA_MAX_OTHER_FACES];
} faceaa_sighting;

typedef struct faceaa_tracker faceaa_tracker;

/* Borrows both models. `min_window` is the smallest face of the ordinary search: up to 1 it is a
 * share of the frame's shorter side, and above 1 it is pixels. */
faceaa_status faceaa_tracker_create(const faceaa_cascade *cascade,
                                    const faceaa_landmarker *landmarker, float min_window,
                                    faceaa_tracker **tracker);
void faceaa_tracker_free(faceaa_tracker *tracker);
void faceaa_tracker_reset(faceaa_tracker *tracker);

/* Follows the largest face. Allocates only when the frame's size changes. Here and in a photo, the
 * image may be BGR: its luma is then worked out only where the tracker looks. */
faceaa_status faceaa_tracker_update(faceaa_tracker *tracker, const faceaa_image *image, double time,
                                    faceaa_sighting *sighting);
/* The main face of a photo, which is large and central. Resets the tracker. */
faceaa_status faceaa_tracker_find(faceaa_tracker *tracker, const faceaa_image *image,
                                  faceaa_sighting *sighting);
/* The landmarks of the face in a box that some detector gave. The face keeps that box. */
faceaa_status faceaa_face_in_box(const faceaa_landmarker *landmarker, const faceaa_image *gray,
                                 faceaa_box box, void *scratch, faceaa_face *face);
size_t faceaa_landmarker_scratch_bytes(const faceaa_landmarker *landmarker);

#endif
