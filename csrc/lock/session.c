/* Turns frames into the lock rule's events, and spends as little on each frame as the rule allows.
 */
#include <math.h>
#include <stdlib.h>

#include "lock/chain.h"
#include "lock/frozen.h"
#include "lock/looks.h"
#include "lock/quality.h"
#include "lock/trust.h"
#include "describe/verifier.h"

#define SURE_SECONDS 0.5 /* between identity checks while the owner is beyond doubt */
#define SURE_MARGIN 1.5f /* of evidence above neutral */
#define SWAPPED_LIKENESS                                                                           \
    0.75f /* a face less like the last frame's is not the owner until it is checked */
#define MOST_SPARE_CHECKS                                                                          \
    6.0f /* for abrupt changes, outside the describer's interval; one comes back in two intervals  \
          */
#define TIMING_SLACK 0.004      /* so that frames which come at exactly a wanted interval meet it */
#define LIFE_REST_SECONDS 3.0   /* after a sign; the next is not needed for ten times as long */
#define LIFE_FRAME_SECONDS 0.06 /* a blink can be over in 0.1 s */
#define CALM_FRAME_SECONDS 0.18 /* the tracker keeps up at 5 fps */
#define NEAR_ENROLLED_SIZE 0.7f
#define LEAST_WEIGHT 0.25f /* of a poor view: a stranger who keeps turned away is still caught */

struct faceaa_session {
    faceaa_models models;
    faceaa_template *owner;
    faceaa_tracker *tracker;
    faceaa_life *life;
    faceaa_spoof *spoof;
    faceaa_verifier verifier;
    faceaa_looks looks;
    faceaa_chain chain;
    faceaa_trust trust;
    float enrolled_size;
    void *scratch;

    faceaa_sighting sighting;
    faceaa_seen_frames seen;
    uint32_t track;
    int track_verified, check_wanted;
    unsigned pending_signs, accepted_signs; /* pending ones wait for the next identity check */
    float spare_checks;
    double check_time, sign_time, life_resumes;
};

static int positive(float value) { return isfinite(value) && value > 0; }

static float median_size(const faceaa_template *owner) {
    float median = INFINITY;
    for (int a = 0; a < owner->count; a++) {
        int no_larger = 0;
        for (int b = 0; b < owner->count; b++)
            no_larger += owner->crops[b].size <= owner->crops[a].size;
        if (2 * no_larger > owner->count) median = fminf(median, owner->crops[a].size);
    }
    return median;
}

faceaa_status faceaa_session_create(const faceaa_models *models, const faceaa_template *owner,
                                    const faceaa_session_settings *settings,
                                    const faceaa_life_model *life, faceaa_spoof *spoof,
                                    faceaa_session **session) {
    *session = NULL;
    if (!models || !settings || !positive(settings->absent_seconds) ||
        !positive(settings->first_life_seconds) || !positive(settings->life_seconds) ||
        !isfinite(settings->threshold) || (settings->liveness && !life) ||
        !positive(models->describer.calibration.slope))
        return FACEAA_ERROR_ARGUMENT;
    faceaa_session *made = calloc(1, sizeof *made);
    if (!made) return FACEAA_ERROR_MEMORY;
    faceaa_status status = faceaa_template_derive(owner, models, &made->owner);
    if (!status)
        status = faceaa_tracker_create(models->cascade, models->landmarker, settings->min_window,
                                       &made->tracker);
    if (!status) status = faceaa_looks_init(&made->looks, models, settings->threshold);
    if (!status && settings->liveness) status = faceaa_life_create(life, &made->life);
    if (!status && !(made->scratch = malloc(faceaa_template_scratch_bytes(&models->describer))))
        status = FACEAA_ERROR_MEMORY;
    if (status) {
        faceaa_session_free(made);
        return status;
    }
    made->models = *models;
    made->models.features = made->owner->features;
    made->spoof = spoof;
    made->enrolled_size = median_size(made->owner);
    made->trust.settings = *settings;
    faceaa_verifier_init(&made->verifier, &models->describer, made->owner->vectors,
                         made->owner->count);
    faceaa_session_reset(made);
    *session = made;
    return FACEAA_OK;
}

void faceaa_session_free(faceaa_session *session) {
    if (!session) return;
    faceaa_template_free(session->owner);
    faceaa_template_free(session->looks.learned);
    faceaa_tracker_free(session->tracker);
    if (session->life) faceaa_life_free(session->life);
    free(session->scratch);
    free(session);
}

static void forget_track(faceaa_session *session) {
    session->track_verified = 0;
    session->pending_signs = 0;
    session->check_wanted = 1;
    faceaa_looks_interrupt(&session->looks);
}

void faceaa_session_reset(faceaa_session *session) {
    const faceaa_session_settings settings = session->trust.settings;
    faceaa_trust_start(&session->trust, &settings);
    faceaa_tracker_reset(session->tracker);
    if (session->life) faceaa_life_reset(session->life);
    if (session->spoof) faceaa_spoof_reset(session->spoof);
    forget_track(session);
    session->sighting.found = 0;
    session->spare_checks = MOST_SPARE_CHECKS;
    session->seen = (faceaa_seen_frames){0};
    session->chain.count = 0;
    session->check_time = session->life_resumes = -INFINITY;
}

static int is_sure(const faceaa_session *session) {
    const faceaa_trust *trust = &session->trust;
    return trust->identified && trust->against == 0 &&
           trust->evidence - trust->settings.threshold >= TRUST_NEUTRAL_EVIDENCE + SURE_MARGIN;
}

static int check_is_allowed(const faceaa_session *session, double time) {
    return time - session->check_time + TIMING_SLACK >= session->models.describer.interval_seconds;
}

static int check_is_due(const faceaa_session *session, double time) {
    return check_is_allowed(session, time) &&
           (session->check_wanted || !is_sure(session) ||
            time - session->check_time + TIMING_SLACK >= SURE_SECONDS);
}

int faceaa_session_wants_colour(const faceaa_session *session, double time) {
    return session->models.describer.wants_colour && !session->trust.reason &&
           check_is_due(session, time);
}

/* A small face that only the wider search found may be the owner's, far behind someone who is not
 * found. */
static int size_can_vouch(const faceaa_session *session) {
    const faceaa_sighting *sighting = &session->sighting;
    return !sighting->wide || session->track_verified ||
           !faceaa_is_distant(sighting, session->trust.settings.min_window) ||
           sighting->size >= NEAR_ENROLLED_SIZE * session->enrolled_size;
}

static faceaa_status check_identity(faceaa_session *session, const faceaa_frame *frame, double time,
                                    int can_vouch) {
    const faceaa_describer *describer = &session->models.describer;
    const faceaa_sighting *sighting = &session->sighting;
    faceaa_trust *trust = &session->trust;
    float vector[FACEAA_MAX_DIMENSION];
    const float intervals =
        (float)fmin(time - session->check_time, 100) / describer->interval_seconds;
    session->spare_checks =
        clamp_float(session->spare_checks + intervals / 2 - !check_is_allowed(session, time), -1,
                    MOST_SPARE_CHECKS);
    session->check_time = time;
    session->check_wanted = 0;
    const faceaa_status status =
        describer->describe(describer->model, frame, &sighting->face, session->scratch, vector);
    if (status || !faceaa_is_unit(vector, describer->dimension)) return status;

    const float quality = faceaa_quality(sighting), threshold = trust->settings.threshold;
    const float enrolled = faceaa_verifier_evidence(&session->verifier, vector) - threshold;
    const float evidence = faceaa_looks_evidence(&session->looks, vector, enrolled);
    can_vouch = can_vouch && size_can_vouch(session);
    const float link = faceaa_chain_evidence(&session->chain, describer, vector, time) - threshold;
    const int for_owner = faceaa_trust_weigh(trust, evidence + threshold, link,
                                             fmaxf(quality, LEAST_WEIGHT), can_vouch);
    if (for_owner && (link >= CHAIN_LINK_EVIDENCE || trust->identified))
        faceaa_chain_add(&session->chain, vector, describer->dimension, time);
    session->track_verified |= trust->identified;

    /* A sign counts only between two checks that found the owner on this track. */
    if (session->pending_signs && trust->identified && for_owner) {
        faceaa_trust_sign_of_life(trust, session->sign_time);
        session->accepted_signs = session->pending_signs;
        session->life_resumes = time + fmin(LIFE_REST_SECONDS, trust->settings.life_seconds / 10);
        session->looks.saw_life = 1;
    }
    session->pending_signs = 0;

    if (!trust->identified)
        faceaa_looks_interrupt(&session->looks);
    else if (trust->settings.learn && can_vouch && quality == 1)
        faceaa_looks_observe(&session->looks, frame, sighting, vector, enrolled, time,
                             session->scratch);
    return FACEAA_OK;
}

static void watch_for_life(faceaa_session *session, const faceaa_image *gray, double time) {
    const unsigned signs = faceaa_life_update(session->life, gray, &session->sighting.face, time);
    if (!signs || !session->trust.identified) return;
    session->pending_signs |= signs;
    session->sign_time = time;
    session->check_wanted = 1;
}

static faceaa_status look_at(faceaa_session *session, const faceaa_frame *frame, double time) {
    faceaa_trust *trust = &session->trust;
    faceaa_sighting *sighting = &session->sighting;
    const faceaa_image *gray = &frame->gray;
    const int repeated = faceaa_frame_is_repeated(&session->seen, gray);
    const int announced = check_is_due(session, time);

    faceaa_status status = faceaa_tracker_update(session->tracker, gray, time, sighting);
    if (status || sighting->dark) return status;
    const int new_track = sighting->found && sighting->face.track != session->track;
    if (new_track || !sighting->found) forget_track(session);
    if (sighting->found) session->track = sighting->face.track;
    /* Before a real camera, one person replaces another either out of view or beside them. */
    if (!sighting->found || (new_track && sighting->other_count)) session->chain.count = 0;
    faceaa_trust_view(trust,
                      !sighting->found ? VIEW_EMPTY
                      : repeated       ? VIEW_FROZEN
                                       : VIEW_FACE,
                      new_track);

    faceaa_spoof_verdict verdict = FACEAA_SPOOF_LIVE;
    if (session->spoof)
        status = faceaa_spoof_update(session->spoof, gray, sighting->found ? &sighting->face : NULL,
                                     time, &verdict);
    if (verdict == FACEAA_SPOOF_ATTACK) faceaa_trust_lock(trust, FACEAA_REASON_SPOOF);
    if (status || trust->reason || !sighting->found) return status;

    if (session->life && !repeated && time >= session->life_resumes)
        watch_for_life(session, gray, time);
    const int changed = sighting->likeness < CHAIN_CHANGED_LIKENESS;
    session->check_wanted |= changed;
    if (sighting->likeness < SWAPPED_LIKENESS) faceaa_trust_doubt(trust);
    if (repeated && time - trust->fresh_time < SURE_SECONDS)
        return FACEAA_OK; /* a fresh frame may follow */
    /* The host was asked for colour only if the check was due before this frame was seen. */
    const int due = session->models.describer.wants_colour
                        ? announced
                        : check_is_due(session, time) || (changed && session->spare_checks >= 1);
    if (!due) return FACEAA_OK;
    return check_identity(session, frame, time, !repeated && verdict == FACEAA_SPOOF_LIVE);
}

static double next_frame_time(const faceaa_session *session) {
    const double last = session->trust.frame_time;
    if (session->trust.reason || !isfinite(last) || !session->sighting.found)
        return session->trust.now;
    double next = last + (is_sure(session) ? CALM_FRAME_SECONDS : LIFE_FRAME_SECONDS);
    if (session->life) next = fmin(next, fmax(last + LIFE_FRAME_SECONDS, session->life_resumes));
    if (session->spoof) next = fmin(next, faceaa_spoof_next_frame_time(session->spoof));
    return next;
}

static void decide(const faceaa_session *session, faceaa_decision *decision) {
    faceaa_trust_decide(&session->trust, decision);
    decision->next_frame_time = next_frame_time(session);
    decision->checked = FACEAA_CHECKED_IDENTITY | (session->life ? FACEAA_CHECKED_LIFE : 0) |
                        (session->spoof ? FACEAA_CHECKED_SPOOF : 0);
    if (session->spoof)
        decision->suspicion = fmaxf(decision->suspicion, faceaa_spoof_suspicion(session->spoof));
}

faceaa_status faceaa_session_update(faceaa_session *session, const faceaa_frame *frame, double time,
                                    faceaa_decision *decision) {
    faceaa_status status = faceaa_check_frame(frame);
    const int polled = !status && time == session->trust.frame_time &&
                       faceaa_frame_digest(&frame->gray) == session->seen.last;
    if (polled) faceaa_trust_same_frame(&session->trust);
    const int looked = !polled && faceaa_trust_admit(&session->trust, time) && !status;
    session->accepted_signs = 0;
    if (looked) {
        status = look_at(session, frame, time);
        faceaa_trust_advance(&session->trust,
                             time); /* a frame from before a tick may set a deadline that is past */
    }
    decide(session, decision);
    if (looked && !status && session->sighting.found) {
        decision->has_face = 1;
        decision->face = session->sighting.face;
        decision->other_count = session->sighting.other_count;
        decision->signs = session->accepted_signs;
    }
    return status;
}

void faceaa_session_tick(faceaa_session *session, double time, faceaa_decision *decision) {
    faceaa_trust_advance(&session->trust, time);
    decide(session, decision);
}

faceaa_status faceaa_session_learned_template(const faceaa_session *session,
                                              faceaa_template **owner) {
    const faceaa_template *parts[] = {session->owner, session->looks.learned};
    const int count = min_int(parts[0]->count + parts[1]->count, FACEAA_MAX_CROPS);
    const faceaa_status status = faceaa_template_create(&session->models, count, owner);
    for (int part = 0; !status && part < 2; part++)
        for (int index = 0; index < parts[part]->count && (*owner)->count < count; index++)
            faceaa_template_append(*owner, parts[part]->crops + index,
                                   faceaa_template_vector(parts[part], index));
    return status;
}
