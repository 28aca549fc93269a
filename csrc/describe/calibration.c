#include "describe/calibration.h"

#include <math.h>
#include <stdlib.h>

#include "describe/verifier.h"

enum { MAX_AXES = 256 };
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

/* Packs of version 1 hold unit vectors of floats. */
static const int8_t *cohort_of_version_1(const faceaa_pack *pack, size_t dimension,
                                         faceaa_whitening *whitening, size_t *count) {
    const float *rows;
    const int32_t members = read_rows(pack, "cohort", dimension, MAX_COHORT, 0.99, 1.01, &rows);
    if (members < 0) return NULL;
    *count = (size_t)members * dimension;
    int8_t *levels = whitening->own_cohort = malloc(*count + 1);
    for (size_t start = 0; levels && start < *count; start += dimension) {
        float largest = 0;
        for (size_t i = start; i < start + dimension; i++) largest = fmaxf(largest, fabsf(rows[i]));
        for (size_t i = start; i < start + dimension; i++)
            levels[i] = (int8_t)lrintf(rows[i] * (127 / largest));
    }
    return levels;
}

static int read_cohort(const faceaa_pack *pack, faceaa_describer *describer,
                       faceaa_whitening *whitening) {
    const size_t dimension = (size_t)describer->dimension;
    size_t count;
    const int8_t *levels = faceaa_pack_find(pack, "cohort", FACEAA_I8, &count);
    if (pack->version == 1 && !(levels = cohort_of_version_1(pack, dimension, whitening, &count)))
        return 0;
    if (count % dimension || count / dimension > MAX_COHORT) return 0;
    describer->cohort = count ? levels : NULL;
    describer->cohort_count = (int32_t)(count / dimension);
    describer->cohort_steps = whitening->cohort_steps;
    for (int member = 0; member < describer->cohort_count; member++, levels += dimension) {
        int32_t squares = 0;
        for (size_t i = 0; i < dimension; i++) squares += levels[i] * levels[i];
        if (!squares) return 0;
        whitening->cohort_steps[member] = 1 / sqrtf((float)squares);
    }
    return 1;
}

void faceaa_whitening_close(faceaa_whitening *whitening) { free(whitening->own_cohort); }

int faceaa_calibration_read(const faceaa_pack *pack, faceaa_describer *describer,
                            faceaa_whitening *whitening) {
    const size_t dimension = (size_t)describer->dimension;
    const float *line = faceaa_pack_exact(pack, "calibration", FACEAA_F32, 2);
    if (!line || fabsf(line[0]) > 1 || line[1] < 0) return 0;
    describer->calibration = (faceaa_calibration){line[0], line[1]};
    if (pack->version == 1 && line[1] > 0)
        describer->calibration.even_score += NEUTRAL_EVIDENCE_OF_VERSION_1 / line[1];

    /* A longer mean or axis would drown the face, and make everybody alike. */
    whitening->axis_count = read_rows(pack, "axes", dimension, MAX_AXES, 0, 1, &whitening->axes);
    return read_cohort(pack, describer, whitening) && whitening->axis_count >= 0 &&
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
