/* The Haar scanner. It finds the boxes that OpenCV's detectMultiScale finds. */
#ifndef FACEAA_HAAR_H
#define FACEAA_HAAR_H

#include "base.h"

#define FACEAA_CASCADE_MAX_SIDE 128 /* of the window, in pixels */
#define FACEAA_CASCADE_MAX_STAGES 256
#define FACEAA_CASCADE_MAX_NODES 65536
#define FACEAA_CASCADE_MAX_TREE_NODES 64
#define FACEAA_SCAN_MAX_WINDOWS (1 << 19) /* that pass the whole cascade in one scan */
#define FACEAA_SCAN_MIN_FACTOR 1.001
#define FACEAA_SCAN_MAX_FACTOR 16.0

typedef struct faceaa_cascade faceaa_cascade;

/* Reads a packed cascade, such as cascade.bin. The bytes are not needed afterwards. */
faceaa_status faceaa_cascade_load(const void *bytes, size_t size, faceaa_cascade **out);
void faceaa_cascade_free(faceaa_cascade *cascade);

typedef struct {
    int32_t min_window, max_window; /* in pixels; 0 for no bound */
    double scale_factor;            /* from one window size to the next */
    int32_t min_neighbors; /* a box needs more windows than this; 0 gives the raw windows */
    float min_deviation;   /* windows with no more contrast are skipped; OpenCV's is 10 */
} faceaa_scan_settings;

/* Also enough for any smaller image or larger min_window. */
size_t faceaa_scan_scratch_bytes(const faceaa_cascade *cascade, int width, int height,
                                 const faceaa_scan_settings *settings);

/* Writes `*count` boxes, at most `capacity`, largest first. `neighbours` may be NULL; otherwise it
 * gets the number of windows behind each box. */
faceaa_status faceaa_scan(const faceaa_cascade *cascade, const faceaa_image *gray,
                          const faceaa_scan_settings *settings, void *scratch, faceaa_box *boxes,
                          int32_t *neighbours, int capacity, int *count);

#endif
