/* What makes a network's outputs comparable: its stored calibration. */
#ifndef FACEAA_CALIBRATION_H
#define FACEAA_CALIBRATION_H

#include "base/pack.h"

enum { MAX_COHORT = 4096 };

/* Takes out what many faces have in common. It starts as zeros, and borrows from the pack. */
typedef struct {
    const float *mean; /* of the network's unit outputs over many people, or NULL */
    const float *axes; /* along which strangers are alike; the longer, the more is taken out */
    int32_t axis_count;
    float cohort_steps[MAX_COHORT]; /* which the describer borrows */
    int8_t *own_cohort;             /* converted from a pack of version 1, or NULL */
} faceaa_whitening;

/* Fills the whitening, and the line and cohort of a describer whose dimension is set. Returns
 * whether they are sound. */
int faceaa_calibration_read(const faceaa_pack *pack, faceaa_describer *describer,
                            faceaa_whitening *whitening);
void faceaa_whitening_close(faceaa_whitening *whitening);
/* Makes a network's output a whitened unit vector. Returns whether it had a direction. */
int faceaa_whiten(const faceaa_whitening *whitening, float *vector, int dimension);

#endif
