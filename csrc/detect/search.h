/* Looking for faces. The Haar scanner proposes, on a small copy of the frame, and the landmark
 * network decides. Each pass looks for one kind of face, so that a caller can spread them over
 * time. */
#ifndef FACEAA_SEARCH_H
#define FACEAA_SEARCH_H

#include "detect/landmarks.h"

typedef enum {
    SEARCH_UPRIGHT, /* the ordinary search; the rest are the wider one */
    SEARCH_SHADOWS, /* dark or back-lit, or overhanging the frame a little */
    SEARCH_LEFT_ROLL,
    SEARCH_RIGHT_ROLL,
    SEARCH_PROBES, /* the network alone, on a grid: turned faces and those cut by the edge */
    SEARCH_SMALL,  /* under the smallest window */
    SEARCH_PASS_COUNT
} faceaa_search_pass;

typedef struct {
    const faceaa_cascade *cascade;
    const faceaa_landmarker *landmarker;
    float min_window;
    int32_t width, height; /* the frame that the memory is sized for */
    uint8_t *picture;
    void *scratch;
} faceaa_search;

typedef struct {
    int count;
    faceaa_estimate faces[FACEAA_MAX_OTHER_FACES + 1];
    int wide[FACEAA_MAX_OTHER_FACES + 1]; /* the ordinary search has not found it */
    int near_misses; /* things that were turned down, but might pass under other noise */
} faceaa_findings;

/* The side of the smallest face of the ordinary search, in pixels. */
float faceaa_search_window(const faceaa_search *search, const faceaa_image *gray);

/* Sizes the memory for this frame, if the last one's size differed. */
faceaa_status faceaa_search_prepare(faceaa_search *search, const faceaa_image *gray);
void faceaa_search_release(faceaa_search *search);

/* Adds the faces that are not among the findings yet, looking for none under `smallest` pixels. */
void faceaa_search_run(faceaa_search *search, const faceaa_image *gray, faceaa_search_pass pass,
                       float smallest, faceaa_findings *findings);

/* The same for the probes, which take the longest, and so can be run by halves. */
enum { PROBES_FIRST_HALF = 1, PROBES_SECOND_HALF = 2 };
void faceaa_search_probe(faceaa_search *search, const faceaa_image *gray, float smallest,
                         unsigned halves, faceaa_findings *findings);

/* Whether the face is large enough, upright enough and far enough inside the frame to be of use. */
int faceaa_is_usable(const faceaa_estimate *estimate, const faceaa_image *gray);
/* How much a box is the subject of a photo: its side, which counts half at the photo's edge. */
float faceaa_prominence(faceaa_box box, const faceaa_image *gray);

#endif
