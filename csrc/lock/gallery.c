#include "lock/gallery.h"

#include <math.h>
#include <string.h>

#include "owner/template.h"

float faceaa_median_face_size(const faceaa_template *owner) {
    float median = INFINITY;
    for (int a = 0; a < owner->count; a++) {
        int no_larger = 0;
        for (int b = 0; b < owner->count; b++)
            no_larger += owner->crops[b].size <= owner->crops[a].size;
        if (2 * no_larger > owner->count) median = fminf(median, owner->crops[a].size);
    }
    return median;
}

faceaa_status faceaa_gallery_add_owner(faceaa_gallery *gallery, const faceaa_describer *describer,
                                       const float *vectors, int count, float face_size) {
    if (gallery->owner_count == FACEAA_MAX_OWNERS) return FACEAA_ERROR_LIMIT;
    if (!gallery->owner_count || face_size < gallery->enrolled_size)
        gallery->enrolled_size = face_size;
    gallery->describer = *describer;
    faceaa_verifier_init(gallery->owners + gallery->owner_count++, describer, vectors, count);
    return FACEAA_OK;
}

void faceaa_gallery_restart(faceaa_gallery *gallery, const faceaa_session_settings *settings,
                            double time, int vouched) {
    faceaa_guest *guest = &gallery->guest;
    guest->count = 0;
    guest->admission_end = vouched && gallery->owner_count ? time + VOUCHING_SECONDS : -INFINITY;
    guest->expiry = settings->liveness ? time + settings->first_life_seconds : INFINITY;
    faceaa_gallery_interrupt(gallery);
}

/* A face that is much smaller than any owner was enrolled at is in the background. */
static float quality_of(const faceaa_gallery *gallery, const faceaa_observation *seen) {
    const int is_background =
        seen->distant_size > 0 && seen->distant_size < NEAR_ENROLLED_SIZE * gallery->enrolled_size;
    return is_background ? 0 : seen->quality;
}

/* Invariant 4: a poor view is weak evidence, and none at all against. A covered face scores far
 * below its owner whoever it is, so evidence against is capped before it is scaled. */
static float margin_of(float excess, float quality) {
    const float margin = fminf(quality * fmaxf(excess, -AMPLE_EVIDENCE), AMPLE_EVIDENCE);
    return fabsf(margin) > DOUBTFUL_EVIDENCE ? margin : 0;
}

static float guest_evidence(const faceaa_guest *guest, const float *vector, double time) {
    return guest->count && time < guest->expiry ? faceaa_verifier_evidence(&guest->verifier, vector)
                                                : -INFINITY;
}

static float look_evidence(const faceaa_gallery *gallery, const float *vector, int owner) {
    const faceaa_looks *looks = &gallery->looks;
    float best = -INFINITY;
    for (int age = 0; age < faceaa_look_count(looks); age++) {
        const int slot = faceaa_look_slot(looks, age);
        if (looks->owners[slot] != owner) continue;
        const float score = faceaa_dot(vector, looks->vectors[slot], gallery->describer.dimension);
        best = fmaxf(best, faceaa_calibrated(&gallery->describer, score) - LOOK_HANDICAP);
    }
    return best;
}

void faceaa_gallery_admit(faceaa_gallery *gallery, const faceaa_observation *seen,
                          const float *vector, float threshold) {
    faceaa_guest *guest = &gallery->guest;
    if (seen->time >= guest->admission_end || guest->count == KEPT_VIEWS) return;
    if (margin_of(AMPLE_EVIDENCE, quality_of(gallery, seen)) == 0) return;
    if (guest->count && guest_evidence(guest, vector, seen->time) - threshold < AMPLE_EVIDENCE)
        return;
    const int dimension = gallery->describer.dimension;
    memcpy(guest->vectors + guest->count++ * dimension, vector, dimension * sizeof *vector);
    guest->verifier = gallery->owners[0];
    faceaa_verifier_enrol(&guest->verifier, guest->vectors, guest->count);
}

faceaa_grade faceaa_gallery_grade(const faceaa_gallery *gallery, const faceaa_observation *seen,
                                  const float *vector, float threshold) {
    faceaa_grade grade = {.evidence = gallery->owner_count ? -INFINITY : vector[0]};
    for (int owner = 0; owner < gallery->owner_count; owner++) {
        const float evidence = faceaa_verifier_evidence(gallery->owners + owner, vector);
        if (evidence <= grade.evidence) continue;
        grade.evidence = evidence;
        grade.person = owner;
    }
    grade.enrolled_excess = grade.evidence - threshold;
    /* A learned look never helps a face that the template plainly rules out. */
    if (grade.enrolled_excess > -AMPLE_EVIDENCE)
        grade.evidence = fmaxf(grade.evidence, look_evidence(gallery, vector, grade.person));

    const float quality = quality_of(gallery, seen);
    const float as_guest = guest_evidence(&gallery->guest, vector, seen->time);
    if (margin_of(grade.evidence - threshold, quality) <= 0 && as_guest > grade.evidence) {
        grade.evidence = as_guest;
        grade.person = FACEAA_GUEST;
    }
    grade.margin = margin_of(grade.evidence - threshold, quality);
    grade.quality = quality;
    return grade;
}

void faceaa_gallery_note_life(faceaa_gallery *gallery, const faceaa_observation *seen,
                              const float *vector, float threshold) {
    faceaa_guest *guest = &gallery->guest;
    if (guest_evidence(guest, vector, seen->time) - threshold > DOUBTFUL_EVIDENCE)
        guest->expiry = INFINITY;
}

/* Invariant 3: nothing is learned on a thin margin. The template alone must find a live face ample,
 * and verify it throughout the probation. At the end it must be ample still, and must not have
 * slid, as it does in a fade into another face. */
int faceaa_gallery_learn(faceaa_gallery *gallery, const faceaa_observation *seen,
                         const float *vector, faceaa_grade grade, int showed_life,
                         float threshold) {
    faceaa_looks *looks = &gallery->looks;
    const int slot = looks->learned % LOOK_SLOTS;
    const int is_ample = grade.enrolled_excess * quality_of(gallery, seen) >= AMPLE_EVIDENCE;
    /* There is something to learn only where neither the template nor a look has much to spare. */
    const int is_new = grade.enrolled_excess < AMPLE_EVIDENCE + LOOK_HANDICAP &&
                       look_evidence(gallery, vector, grade.person) - threshold < AMPLE_EVIDENCE;
    if (isfinite(looks->probation_end)) {
        const int owner = looks->owners[slot];
        const int holds =
            is_new && grade.person == owner && grade.enrolled_excess > DOUBTFUL_EVIDENCE;
        if (holds && seen->time < looks->probation_end) return -1;
        const float at_first =
            faceaa_verifier_evidence(gallery->owners + owner, looks->vectors[slot]) - threshold;
        looks->learned += holds && is_ample && grade.enrolled_excess > at_first - DOUBTFUL_EVIDENCE;
        faceaa_gallery_interrupt(gallery);
        return -1;
    }
    if (!gallery->owner_count || !showed_life || !is_ample || !is_new) return -1;
    looks->probation_end = seen->time + PROBATION_SECONDS;
    looks->owners[slot] = grade.person;
    memcpy(looks->vectors[slot], vector, gallery->describer.dimension * sizeof *vector);
    return slot;
}

void faceaa_gallery_interrupt(faceaa_gallery *gallery) { gallery->looks.probation_end = INFINITY; }
