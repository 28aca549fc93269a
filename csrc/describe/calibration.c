#include "describe/calibration.h"

#include <math.h>

#include "describe/verifier.h"

enum { MAX_COHORT = 4096, MAX_AXES = 256 };
/* In packs of version 1 a face counted for the owner from this evidence on, and not from 0. */
#define NEUTRAL_EVIDENCE_OF_VERSION_1 2.5f

/* In doubles, as a network's outputs may be of any size. */
static double length_of(const float *vector, int dimension) {
    double squares = 0;
    for (int i = 0; i < dimension; i++) squares += (double)vector[i] * vector[i];
    return sqrt(squares);
}

/* Finds an array of vectors, and gives their number. It is -1 unless each is of such a length. */
static int32_t read_rows(const faceaa_pack *pack, const char *name, size_t dimension, size_t most,
                         double shortest, double longest, const float **rows) {
    size_t count;
    *rows = faceaa_pack_find(pack, name, FACEAA_F32, &count);
    if (!count) *rows = NULL;
    if (count % dimension || count / dimension > most) return -1;
    for (size_t start = 0; start < count; start += dimension) {
        const double length = length_of(*rows + start, (int)dimension);
        if (length < shortest || length > longest) return -1;
    }
    return (int32_t)(count / dimension);
}

int faceaa_calibration_read(const faceaa_pack *pack, faceaa_describer *describer,
                            faceaa_whitening *whitening) {
    const size_t dimension = (size_t)describer->dimension;
    const float *line = faceaa_pack_exact(pack, "calibration", FACEAA_F32, 2);
    if (!line || fabsf(line[0]) > 1 || line[1] < 0) return 0;
    describer->calibration = (faceaa_calibration){line[0], line[1]};
    if (pack->version == 1 && line[1] > 0)
        describer->calibration.even_score += NEUTRAL_EVIDENCE_OF_VERSION_1 / line[1];

    describer->cohort_count =
        read_rows(pack, "cohort", dimension, MAX_COHORT, 0.99, 1.01, &describer->cohort);
    /* A longer mean or axis would drown the face, and make everybody alike. */
    whitening->axis_count = read_rows(pack, "axes", dimension, MAX_AXES, 0, 1, &whitening->axes);
    return describer->cohort_count >= 0 && whitening->axis_count >= 0 &&
           read_rows(pack, "mean", dimension, 1, 0, 1, &whitening->mean) >= 0;
}

static int normalise(float *vector, int dimension) {
    const double length = length_of(vector, dimension);
    if (!isfinite(length) || length == 0) return 0;
    for (int i = 0; i < dimension; i++) vector[i] = (float)(vector[i] / length);
    return 1;
}

int faceaa_whiten(const faceaa_whitening *whitening, float *vector, int dimension) {
    if (!normalise(vector, dimension)) return 0;
    if (!whitening->mean) return 1;
    for (int i = 0; i < dimension; i++) vector[i] -= whitening->mean[i];
    /* The axes are at right angles, so each can be taken out by itself. */
    const float *axis = whitening->axes;
    for (int index = 0; index < whitening->axis_count; index++, axis += dimension) {
        const float share = faceaa_dot(vector, axis, dimension);
        for (int i = 0; i < dimension; i++) vector[i] -= share * axis[i];
    }
    return normalise(vector, dimension);
}
