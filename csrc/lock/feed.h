/* The feed alone judges timestamps and repeated frames (invariants 5 and 6). */
#ifndef FACEAA_FEED_H
#define FACEAA_FEED_H

#include "lock/observation.h"
#include "lock/policy.h"

enum { REMEMBERED_FRAMES = REMEMBERED_SECONDS * 256 }; /* room for 240 frames a second */

/* A ring, whose two ends count frames from the start. */
typedef struct {
    uint32_t digests[REMEMBERED_FRAMES];
    double times[REMEMBERED_FRAMES];
    uint64_t first, end;
} faceaa_frame_memory;

typedef enum { FRAME_NEW, FRAME_AGAIN /* the one just before */, FRAME_OLD } faceaa_novelty;

/* Whether this frame has been seen lately. It is remembered from `time`, or from `now` if later. */
faceaa_novelty faceaa_feed_recall(faceaa_frame_memory *memory, const faceaa_image *gray,
                                  double time, double now);

typedef struct {
    double stamp;         /* the timestamp of the last fresh frame */
    double stamp_arrival; /* when that frame came, by the live clock */
    double frame_seconds; /* from the fresh frame before it */
} faceaa_feed;

faceaa_feed faceaa_feed_start(void);

typedef struct {
    double stamp;   /* as the host gave it */
    double arrival; /* by the live clock; NaN in a replay */
    int is_repeated;
} faceaa_delivery;

/* Gives the observation's time and view. A fresh frame is VIEW_EMPTY until a face is found in it.
 * `now` is the latest time so far, and a frame `expiry_seconds` older than that is of no use. */
faceaa_observation faceaa_feed_judge(faceaa_feed *feed, faceaa_delivery frame, double now,
                                     double expiry_seconds);

#endif
