/* From a face's vector to evidence: a natural-log likelihood ratio, owner against stranger. */
#ifndef FACEAA_VERIFIER_H
#define FACEAA_VERIFIER_H

#include "base/base.h"

/* Borrows the enrolled vectors and the describer's cohort. */
typedef struct {
    faceaa_describer describer;
    const float *vectors;
    int32_t count;
    float mean[FACEAA_MAX_DIMENSION];
    float usual_crowding, owner_crowding;
} faceaa_verifier;

void faceaa_verifier_init(faceaa_verifier *verifier, const faceaa_describer *describer,
                          const float *vectors, int count);
/* Turns it to another person, which is far cheaper than making it anew. */
void faceaa_verifier_enrol(faceaa_verifier *verifier, const float *vectors, int count);
float faceaa_verifier_evidence(const faceaa_verifier *verifier, const float *vector);

/* How much more than is usual this face resembles the cohort. */
float faceaa_verifier_crowding(const faceaa_verifier *verifier, const float *vector);
/* The evidence of a face whose crowding is known. That is the costly part, and is the same for
 * every owner. */
float faceaa_verifier_evidence_given(const faceaa_verifier *verifier, const float *vector,
                                     float its_crowding);

float faceaa_dot(const float *a, const float *b, int dimension);
void faceaa_normalise(float *vector, int dimension);
/* Whether it is finite and of unit length. */
int faceaa_is_unit(const float *vector, int dimension);

static inline float faceaa_calibrated(const faceaa_describer *describer, float score) {
    return describer->calibration.slope * (score - describer->calibration.even_score);
}

#endif
