/* A session hands each frame to the observer, and each observation to the judge. */
#include "lock/session.h"

#include <math.h>
#include <stdlib.h>

#include "lock/settings.h"

faceaa_status faceaa_session_create(const faceaa_models *models, const faceaa_template *owner,
                                    const faceaa_session_settings *settings,
                                    const faceaa_life_model *life, faceaa_spoof *spoof,
                                    faceaa_session **session) {
    *session = NULL;
    if (!models || !settings || !faceaa_settings_are_sound(settings)) return FACEAA_ERROR_ARGUMENT;
    const float slope = models->describer.calibration.slope;
    if (!(isfinite(slope) && slope > 0)) return FACEAA_ERROR_ARGUMENT;
    faceaa_session *made = calloc(1, sizeof *made);
    if (!made) return FACEAA_ERROR_MEMORY;
    made->models = *models;
    made->look_crops = calloc(LOOK_SLOTS, sizeof *made->look_crops);
    faceaa_status status =
        made->look_crops ? faceaa_session_add_owner(made, owner) : FACEAA_ERROR_MEMORY;
    if (!status) status = faceaa_observer_open(&made->observer, models, settings, life, spoof);
    if (status) {
        faceaa_session_free(made);
        return status;
    }
    made->models.features = made->owners[0]->features; /* the caller's string need not last */
    faceaa_session_reset(made);
    *session = made;
    return FACEAA_OK;
}

faceaa_status faceaa_session_add_owner(faceaa_session *session, const faceaa_template *owner) {
    faceaa_gallery *gallery = &session->judge.gallery;
    faceaa_template *derived = NULL;
    faceaa_status status = faceaa_template_derive(owner, &session->models, &derived);
    if (!status)
        status = faceaa_gallery_add_owner(gallery, &session->models.describer, derived->vectors,
                                          derived->count, faceaa_median_face_size(derived));
    if (status)
        faceaa_template_free(derived);
    else
        session->owners[gallery->owner_count - 1] = derived;
    return status;
}

void faceaa_session_add_screen(faceaa_session *session, const faceaa_screen *screen) {
    if (faceaa_settings_want_screen(&session->observer.settings)) session->observer.screen = screen;
}

void faceaa_session_free(faceaa_session *session) {
    if (!session) return;
    for (int index = 0; index < FACEAA_MAX_OWNERS; index++)
        faceaa_template_free(session->owners[index]);
    faceaa_observer_close(&session->observer);
    free(session->look_crops);
    free(session);
}

static void reset(faceaa_session *session, int vouched) {
    faceaa_observer_reset(&session->observer);
    faceaa_judge_reset(&session->judge, &session->observer.settings, vouched);
}

void faceaa_session_reset(faceaa_session *session) { reset(session, 0); }
void faceaa_session_reset_vouched(faceaa_session *session) { reset(session, 1); }

/* Adds to a decision what only the observer knows. */
static void report_checks(const faceaa_observer *observer, faceaa_decision *decision) {
    if (!observer->spoof) return;
    decision->checked |= FACEAA_CHECKED_SPOOF;
    decision->suspicion = fmaxf(decision->suspicion, faceaa_spoof_suspicion(observer->spoof));
    if (observer->sighting.found && !decision->reason)
        decision->next_frame_time =
            fmin(decision->next_frame_time, faceaa_spoof_next_frame_time(observer->spoof));
}

faceaa_status faceaa_session_observe(faceaa_session *session, faceaa_picture_at_hand *picture,
                                     double time, faceaa_decision *decision,
                                     faceaa_observation *seen, const float **vector) {
    faceaa_observer *observer = &session->observer;
    faceaa_judge *judge = &session->judge;
    const faceaa_frame *frame = &picture->frame;
    faceaa_status status = faceaa_picture_prepare(picture);
    *seen = faceaa_observer_receive(observer, status ? NULL : &frame->gray, time, judge->rule.now);
    *vector = NULL;
    faceaa_judge_advance(judge, seen->time);
    if (judge->rule.reason) seen->view = VIEW_NOTHING;
    if (seen->view == VIEW_EMPTY)
        status = faceaa_observer_inspect(observer, picture, &judge->rule, seen, vector);

    const faceaa_sighting *sighting = &observer->sighting;
    const int slot = faceaa_judge_observe(judge, seen, *vector, decision);
    if (slot >= 0) faceaa_crop_cut(session->look_crops + slot, frame, sighting, observer->scratch);
    report_checks(observer, decision);
    if (!status && sighting->found && (seen->view == VIEW_FACE || seen->view == VIEW_REPEATED)) {
        decision->has_face = 1;
        decision->face = sighting->face;
        decision->other_count = sighting->other_count;
    }
    return status;
}

static faceaa_status update(faceaa_session *session, faceaa_picture_at_hand picture, double time,
                            faceaa_decision *decision) {
    faceaa_observation seen;
    const float *vector;
    return faceaa_session_observe(session, &picture, time, decision, &seen, &vector);
}

faceaa_status faceaa_session_update(faceaa_session *session, const faceaa_frame *frame, double time,
                                    faceaa_decision *decision) {
    faceaa_picture_at_hand picture = {0};
    if (frame) picture.frame = *frame;
    return update(session, picture, time, decision);
}

faceaa_status faceaa_session_update_lazily(faceaa_session *session, const faceaa_image *gray,
                                           faceaa_color_maker color, double time,
                                           faceaa_decision *decision) {
    faceaa_picture_at_hand picture = {.color_maker = color};
    if (gray) picture.frame.gray = *gray;
    return update(session, picture, time, decision);
}

void faceaa_session_tick(faceaa_session *session, double time, faceaa_decision *decision) {
    const faceaa_observation nothing = {.time = time, .view = VIEW_NOTHING};
    faceaa_judge_observe(&session->judge, &nothing, NULL, decision);
    report_checks(&session->observer, decision);
}

faceaa_status faceaa_session_learned_template_of(const faceaa_session *session, int32_t person,
                                                 faceaa_template **owner) {
    const faceaa_gallery *gallery = &session->judge.gallery;
    const faceaa_looks *looks = &gallery->looks;
    *owner = NULL;
    if (person < 0 || person >= gallery->owner_count) return FACEAA_ERROR_ARGUMENT;
    const faceaa_template *enrolled = session->owners[person];
    const int room = min_int(enrolled->count + faceaa_look_count(looks), FACEAA_MAX_CROPS);
    const faceaa_status status = faceaa_template_create(&session->models, room, owner);
    if (status) return status;
    for (int index = 0; index < enrolled->count; index++)
        faceaa_template_append(*owner, enrolled->crops + index,
                               faceaa_template_vector(enrolled, index));
    for (int age = 0; age < faceaa_look_count(looks) && (*owner)->count < room; age++) {
        const int slot = faceaa_look_slot(looks, age);
        if (looks->owners[slot] == person)
            faceaa_template_append(*owner, session->look_crops + slot, looks->vectors[slot]);
    }
    return FACEAA_OK;
}

faceaa_status faceaa_session_learned_template(const faceaa_session *session,
                                              faceaa_template **owner) {
    return faceaa_session_learned_template_of(session, 0, owner);
}
