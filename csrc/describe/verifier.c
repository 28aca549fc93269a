#include "describe/verifier.h"

#include <math.h>
#include <string.h>

#include "describe/calibration.h"
#include "kernels/engine.h"

/* Some faces resemble many others: a dim or blurred one, or one of a kind that training saw little
 * of. Crowding is the mean of the best scores within the cohort. Whatever the owner and the probe
 * have of it above the usual comes off their score (adaptive symmetric normalisation). */
enum { NEAREST = 24, CROWDING_SAMPLE = 48 };
#define VECTOR_UNIT 16384.0f /* of a vector in 16 bits; a sum over 2,048 products still fits 31 */

float faceaa_dot(const float *a, const float *b, int dimension) {
    enum { SUMS = 16 }; /* a fixed order of summing that any compiler can vectorise */
    float sums[SUMS] = {0}, total = 0;
    int i = 0;
    for (; i + SUMS <= dimension; i += SUMS)
        for (int lane = 0; lane < SUMS; lane++) sums[lane] += a[i + lane] * b[i + lane];
    for (; i < dimension; i++) total += a[i] * b[i];
    for (int lane = 0; lane < SUMS; lane++) total += sums[lane];
    return total;
}

void faceaa_normalise(float *vector, int dimension) {
    const float length = sqrtf(faceaa_dot(vector, vector, dimension));
    for (int i = 0; length > 0 && i < dimension; i++) vector[i] /= length;
}

int faceaa_is_unit(const float *vector, int dimension) {
    return fabsf(faceaa_dot(vector, vector, dimension) - 1) < 0.01f;
}

/* The mean evens out noise; the nearest crop allows for a look that few crops have. */
static float owner_score(const faceaa_verifier *verifier, const float *vector, const float *mean) {
    const int dimension = verifier->describer.dimension;
    float nearest = -1;
    for (int index = 0; index < verifier->count; index++)
        nearest = fmaxf(
            nearest, faceaa_dot(vector, verifier->vectors + (size_t)index * dimension, dimension));
    return (nearest + faceaa_dot(vector, mean, dimension)) / 2;
}

static int has_cohort(const faceaa_describer *describer) {
    return describer->cohort_count >= CROWDING_SAMPLE && describer->cohort_count <= MAX_COHORT;
}

/* The dot product of a unit vector with each member of the cohort. */
static void cohort_scores(const faceaa_describer *describer, const float *vector, float *scores) {
    int16_t whole[FACEAA_MAX_DIMENSION];
    for (int i = 0; i < describer->dimension; i++)
        whole[i] = (int16_t)lrintf(clamp_float(vector[i], -1, 1) * VECTOR_UNIT);
    faceaa_engine_kernels()->dot_rows(describer->cohort, describer->cohort_count, whole,
                                      describer->dimension, scores);
    for (int member = 0; member < describer->cohort_count; member++)
        scores[member] *= describer->cohort_steps[member] / VECTOR_UNIT;
}

static float mean_of_best(const float *scores, int count) {
    float best[NEAREST], sum = 0;
    for (int i = 0; i < NEAREST; i++) best[i] = -1;
    for (int member = 0; member < count; member++) {
        const float value = scores[member];
        if (value <= best[NEAREST - 1]) continue;
        int at = NEAREST - 1;
        for (; at > 0 && best[at - 1] < value; at--) best[at] = best[at - 1];
        best[at] = value;
    }
    for (int i = 0; i < NEAREST; i++) sum += best[i];
    return sum / NEAREST;
}

/* `itself` is the member of the cohort that the vector is, or -1. */
static float crowding(const faceaa_describer *describer, const float *vector, int itself) {
    if (!has_cohort(describer)) return 0;
    float scores[MAX_COHORT];
    cohort_scores(describer, vector, scores);
    if (itself >= 0) scores[itself] = -1;
    return mean_of_best(scores, describer->cohort_count);
}

/* As crowding, with each member scored as owner_score scores a face. */
static float owner_crowding(const faceaa_verifier *verifier) {
    const faceaa_describer *describer = &verifier->describer;
    const int members = describer->cohort_count;
    if (!has_cohort(describer)) return 0;
    float scores[MAX_COHORT], nearest[MAX_COHORT];
    for (int member = 0; member < members; member++) nearest[member] = -1;
    for (int index = 0; index < verifier->count; index++) {
        cohort_scores(describer, verifier->vectors + (size_t)index * describer->dimension, scores);
        for (int member = 0; member < members; member++)
            nearest[member] = scores[member] > nearest[member] ? scores[member] : nearest[member];
    }
    cohort_scores(describer, verifier->mean, scores);
    for (int member = 0; member < members; member++)
        scores[member] = (nearest[member] + scores[member]) / 2;
    return mean_of_best(scores, members);
}

void faceaa_verifier_enrol(faceaa_verifier *verifier, const float *vectors, int count) {
    const int dimension = verifier->describer.dimension;
    verifier->vectors = vectors;
    verifier->count = count;
    memset(verifier->mean, 0, sizeof verifier->mean);
    for (int index = 0; index < count; index++)
        for (int i = 0; i < dimension; i++)
            verifier->mean[i] += vectors[(size_t)index * dimension + i];
    faceaa_normalise(verifier->mean, dimension);
    verifier->owner_crowding = owner_crowding(verifier);
}

void faceaa_verifier_init(faceaa_verifier *verifier, const faceaa_describer *describer,
                          const float *vectors, int count) {
    const int dimension = describer->dimension;
    verifier->describer = *describer;
    verifier->usual_crowding = 0;
    faceaa_verifier_enrol(verifier, vectors, count);
    for (int sample = 0; has_cohort(describer) && sample < CROWDING_SAMPLE; sample++) {
        const size_t member = (size_t)sample * describer->cohort_count / CROWDING_SAMPLE;
        float vector[FACEAA_MAX_DIMENSION];
        for (int i = 0; i < dimension; i++)
            vector[i] = describer->cohort[member * dimension + i] * describer->cohort_steps[member];
        verifier->usual_crowding += crowding(describer, vector, (int)member) / CROWDING_SAMPLE;
    }
}

float faceaa_verifier_crowding(const faceaa_verifier *verifier, const float *vector) {
    return crowding(&verifier->describer, vector, -1) - verifier->usual_crowding;
}

float faceaa_verifier_evidence_given(const faceaa_verifier *verifier, const float *vector,
                                     float its_crowding) {
    const float owner_excess = verifier->owner_crowding - verifier->usual_crowding;
    const float excess = (owner_excess + its_crowding) / 2;
    return faceaa_calibrated(&verifier->describer,
                             owner_score(verifier, vector, verifier->mean) - excess);
}

float faceaa_verifier_evidence(const faceaa_verifier *verifier, const float *vector) {
    return faceaa_verifier_evidence_given(verifier, vector,
                                          faceaa_verifier_crowding(verifier, vector));
}
