/* Turns the pixels of a fresh frame into an observation. It knows nobody, and decides nothing. */
#ifndef FACEAA_OBSERVER_H
#define FACEAA_OBSERVER_H

#include "lock/feed.h"
#include "lock/rule.h"

/* A frame, whose luma may be a view of its colour, and whose colour may be yet to be made. */
typedef struct {
    faceaa_frame frame;
    faceaa_color_maker color_maker; /* `make` is NULL where there is no more to be had */
} faceaa_picture_at_hand;

/* Fills in the luma of a frame that has colour alone, and checks the frame. */
faceaa_status faceaa_picture_prepare(faceaa_picture_at_hand *picture);

typedef struct {
    faceaa_describer describer;
    faceaa_session_settings settings;
    faceaa_tracker *tracker;
    faceaa_life *life;           /* or NULL */
    faceaa_spoof *spoof;         /* borrowed, or NULL */
    const faceaa_screen *screen; /* NULL where there is no screen check */
    faceaa_screen_scratch screen_scratch;
    void *scratch;
    uint8_t *whole_luma; /* of a BGR frame, for a describer that cannot read a view */
    size_t whole_luma_bytes;
    faceaa_frame_memory memory;
    faceaa_feed feed;
    /* The describer gets a turn once in each of its intervals, whether or not the schedule uses it.
     * So the frames that can be described do not depend on the owner or the threshold. */
    double turn_time;

    faceaa_sighting sighting; /* of the last lit frame, but `dark` is of the last fresh one */
    float vector[FACEAA_MAX_DIMENSION];
} faceaa_observer;

/* `observer` starts as zeros. Close it even if this fails. */
faceaa_status faceaa_observer_open(faceaa_observer *observer, const faceaa_models *models,
                                   const faceaa_session_settings *settings,
                                   const faceaa_life_model *life, faceaa_spoof *spoof);
void faceaa_observer_close(faceaa_observer *observer);
void faceaa_observer_reset(faceaa_observer *observer);

/* Passes a frame through the feed. `gray` is NULL for one that is unusable. */
faceaa_observation faceaa_observer_receive(faceaa_observer *observer, const faceaa_image *gray,
                                           double time, double now);
/* Completes the observation of a fresh frame, looking for what the schedule of `rule` wants; for
 * everything, if that is NULL. `*vector` is NULL unless the face was described. */
faceaa_status faceaa_observer_inspect(faceaa_observer *observer, faceaa_picture_at_hand *picture,
                                      const faceaa_rule *rule, faceaa_observation *seen,
                                      const float **vector);

#endif
