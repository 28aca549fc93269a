#include "lock/observer.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/luma.h"
#include "lock/quality.h"
#include "lock/schedule.h"
#include "owner/template.h"

faceaa_status faceaa_picture_prepare(faceaa_picture_at_hand *picture) {
    faceaa_frame *frame = &picture->frame;
    if (frame->gray.pixels && frame->gray.channels != 1) return FACEAA_ERROR_ARGUMENT;
    if (!frame->gray.pixels) frame->gray = faceaa_luma_view(frame->color);
    return faceaa_check_frame(frame);
}

faceaa_status faceaa_observer_open(faceaa_observer *observer, const faceaa_models *models,
                                   const faceaa_session_settings *settings,
                                   const faceaa_life_model *life, faceaa_spoof *spoof) {
    observer->describer = models->describer;
    observer->settings = *settings;
    observer->spoof = spoof;
    observer->scratch = malloc(faceaa_template_scratch_bytes(&models->describer));
    if (!observer->scratch) return FACEAA_ERROR_MEMORY;
    const faceaa_status status = faceaa_tracker_create(models->cascade, models->landmarker,
                                                       settings->min_window, &observer->tracker);
    return status || !settings->liveness ? status : faceaa_life_create(life, &observer->life);
}

void faceaa_observer_close(faceaa_observer *observer) {
    faceaa_tracker_free(observer->tracker);
    faceaa_life_free(observer->life);
    free(observer->scratch);
    free(observer->whole_luma);
}

void faceaa_observer_reset(faceaa_observer *observer) {
    faceaa_tracker_reset(observer->tracker);
    if (observer->life) faceaa_life_restart(observer->life);
    if (observer->spoof) faceaa_spoof_reset(observer->spoof);
    observer->memory.first = observer->memory.end = 0;
    observer->feed = faceaa_feed_start();
    observer->turn_time = -INFINITY;
    observer->sighting = (faceaa_sighting){0};
}

faceaa_observation faceaa_observer_receive(faceaa_observer *observer, const faceaa_image *gray,
                                           double time, double now) {
    const faceaa_novelty novelty =
        gray ? faceaa_feed_recall(&observer->memory, gray, time, now) : FRAME_OLD;
    /* An unlit frame was passed over. If it stays, the lens is covered, so it is looked at. */
    const int stays_unlit = novelty == FRAME_AGAIN && observer->sighting.dark &&
                            time - observer->feed.stamp > CALM_FRAME_SECONDS;
    const faceaa_delivery frame = {.stamp = time,
                                   .arrival = faceaa_live_seconds(),
                                   .is_repeated = novelty != FRAME_NEW && !stays_unlit};
    faceaa_observation seen =
        faceaa_feed_judge(&observer->feed, frame, now, observer->settings.absent_seconds);
    if (!gray) seen.view = VIEW_NOTHING;
    return seen;
}

static int may_describe(const faceaa_observer *observer, double time) {
    return time - observer->turn_time + TIMING_SLACK_SECONDS >=
           observer->describer.interval_seconds;
}

static faceaa_status track(faceaa_observer *observer, const faceaa_image *gray,
                           faceaa_observation *seen) {
    faceaa_sighting sighting;
    const faceaa_status status =
        faceaa_tracker_update(observer->tracker, gray, seen->time, &sighting);
    if (status || sighting.dark) {
        observer->sighting.dark = sighting.dark;
        seen->view = VIEW_NOTHING;
        return status;
    }
    observer->sighting = sighting;
    if (!sighting.found) return FACEAA_OK;
    seen->view = VIEW_FACE;
    seen->likeness = sighting.likeness;
    seen->quality = fmaxf(faceaa_quality(&sighting), LEAST_POSE_QUALITY);
    /* A face that the ordinary search found, and that has backed away since, is not distant. */
    if (sighting.wide && faceaa_is_distant(&sighting, observer->settings.min_window))
        seen->distant_size = sighting.size;
    return FACEAA_OK;
}

static faceaa_status check_spoof(faceaa_observer *observer, const faceaa_image *gray,
                                 faceaa_observation *seen) {
    faceaa_spoof_verdict verdict = FACEAA_SPOOF_LIVE;
    faceaa_status status = FACEAA_OK;
    if (observer->spoof)
        status = faceaa_spoof_update(observer->spoof, gray,
                                     seen->view == VIEW_FACE ? &observer->sighting.face : NULL,
                                     seen->time, &verdict);
    seen->spoof = verdict;
    seen->lacks_frames = observer->spoof && faceaa_spoof_lacks_frames(observer->spoof);
    return status;
}

/* Converts what the describer and the screen check will read, and nothing sooner has needed. */
static faceaa_status complete(faceaa_observer *observer, faceaa_picture_at_hand *picture) {
    faceaa_frame *frame = &picture->frame;
    const faceaa_color_maker maker = picture->color_maker;
    if (maker.make && (observer->describer.wants_color || observer->screen)) {
        faceaa_status status = maker.make(maker.context, &frame->color);
        if (!status) status = faceaa_check_frame(frame);
        return status;
    }
    if (!faceaa_is_luma_view(&frame->gray) || observer->describer.samples_patches) return FACEAA_OK;
    const size_t bytes = (size_t)frame->gray.width * frame->gray.height;
    if (bytes > observer->whole_luma_bytes) {
        free(observer->whole_luma);
        observer->whole_luma = malloc(bytes);
        observer->whole_luma_bytes = observer->whole_luma ? bytes : 0;
        if (!observer->whole_luma) return FACEAA_ERROR_MEMORY;
    }
    return faceaa_luma(&frame->color, observer->whole_luma, bytes, &frame->gray);
}

/* The screen check reads every face that is described, so none is verified behind its back. */
static faceaa_status describe(faceaa_observer *observer, faceaa_picture_at_hand *picture,
                              faceaa_observation *seen, const float **vector) {
    const faceaa_describer *describer = &observer->describer;
    const faceaa_frame *frame = &picture->frame;
    float clarity = 1;
    faceaa_status status = complete(observer, picture);
    if (!status)
        status = describer->describe(describer->model, frame, &observer->sighting.face,
                                     observer->scratch, observer->vector, &clarity);
    if (!status && observer->screen)
        status = faceaa_screen_read(observer->screen, &frame->color, observer->sighting.face.box,
                                    &observer->screen_scratch, &seen->screen);
    if (status || !faceaa_is_unit(observer->vector, describer->dimension)) {
        seen->likeness = 0; /* a face that cannot be described is not the verified one */
        return status;
    }
    seen->quality *= faceaa_ramp(clarity, CLARITY_RAMP);
    *vector = observer->vector;
    return FACEAA_OK;
}

faceaa_status faceaa_observer_inspect(faceaa_observer *observer, faceaa_picture_at_hand *picture,
                                      const faceaa_rule *rule, faceaa_observation *seen,
                                      const float **vector) {
    const faceaa_frame *frame = &picture->frame;
    *vector = NULL;
    faceaa_status status = track(observer, &frame->gray, seen);
    if (seen->view != VIEW_NOTHING) status = check_spoof(observer, &frame->gray, seen);
    if (status) seen->likeness = 0;
    if (status || seen->view != VIEW_FACE) return status;

    if (observer->life && (!rule || faceaa_schedule_wants_life(rule, seen->time)))
        seen->signs =
            faceaa_life_update(observer->life, &frame->gray, &observer->sighting.face, seen->time);
    else if (observer->life)
        faceaa_life_reset(observer->life);

    if (!may_describe(observer, seen->time)) return FACEAA_OK;
    observer->turn_time = seen->time;
    if (rule && !faceaa_schedule_wants_check(rule, seen)) return FACEAA_OK;
    return describe(observer, picture, seen, vector);
}
