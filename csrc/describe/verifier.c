#include "describe/verifier.h"

#include <math.h>
#include <string.h>

/* Some faces resemble many others: a dim or blurred one, or one of a kind that training saw little
 * of. Crowding is the mean of the best scores within the cohort. Whatever the owner and the probe
 * have of it above the usual comes off their score (adaptive symmetric normalisation). */
enum { NEAREST = 24, CROWDING_SAMPLE = 48 };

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

static float pair_score(const faceaa_verifier *verifier, const float *vector, const float *other) {
    return vector == other ? -1 : faceaa_dot(vector, other, verifier->describer.dimension);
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

static float crowding(const faceaa_verifier *verifier, const float *subject,
                      float (*score)(const faceaa_verifier *, const float *, const float *)) {
    const faceaa_describer *describer = &verifier->describer;
    if (describer->cohort_count < CROWDING_SAMPLE) return 0;
    float best[NEAREST], sum = 0;
    for (int i = 0; i < NEAREST; i++) best[i] = -1;
    for (int member = 0; member < describer->cohort_count; member++) {
        const float value =
            score(verifier, describer->cohort + (size_t)member * describer->dimension, subject);
        if (value <= best[NEAREST - 1]) continue;
        int at = NEAREST - 1;
        for (; at > 0 && best[at - 1] < value; at--) best[at] = best[at - 1];
        best[at] = value;
    }
    for (int i = 0; i < NEAREST; i++) sum += best[i];
    return sum / NEAREST;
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
    verifier->owner_crowding = crowding(verifier, verifier->mean, owner_score);
}

void faceaa_verifier_init(faceaa_verifier *verifier, const faceaa_describer *describer,
                          const float *vectors, int count) {
    const int dimension = describer->dimension;
    verifier->describer = *describer;
    verifier->usual_crowding = 0;
    faceaa_verifier_enrol(verifier, vectors, count);
    for (int sample = 0; describer->cohort_count >= CROWDING_SAMPLE && sample < CROWDING_SAMPLE;
         sample++) {
        const size_t member = (size_t)sample * describer->cohort_count / CROWDING_SAMPLE;
        verifier->usual_crowding +=
            crowding(verifier, describer->cohort + member * dimension, pair_score) /
            CROWDING_SAMPLE;
    }
}

float faceaa_verifier_crowding(const faceaa_verifier *verifier, const float *vector) {
    return crowding(verifier, vector, pair_score) - verifier->usual_crowding;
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
