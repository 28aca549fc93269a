/* The last few faces that were taken for the owner. A hand, a laugh or a turn makes the owner
 * unlike the template, but only by steps, and each step is still like the one before. A swap rarely
 * is. */
#ifndef FACEAA_CHAIN_H
#define FACEAA_CHAIN_H

#include <math.h>
#include <string.h>

#include "describe/verifier.h"

/* A face less like the last frame's than this is described at once, before it changes further. */
#define CHAIN_CHANGED_LIKENESS 0.85f
#define CHAIN_SECONDS 2.0
#define CHAIN_LINK_EVIDENCE 2.5f /* two views that match this well are linked */

enum { CHAIN_LENGTH = 6 };

typedef struct {
    unsigned count;
    double times[CHAIN_LENGTH];
    float vectors[CHAIN_LENGTH][FACEAA_MAX_DIMENSION];
} faceaa_chain;

static inline void faceaa_chain_add(faceaa_chain *chain, const float *vector, int dimension,
                                    double time) {
    const unsigned slot = chain->count++ % CHAIN_LENGTH;
    chain->times[slot] = time;
    memcpy(chain->vectors[slot], vector, dimension * sizeof *vector);
}

/* The evidence that this is one of the recent faces. */
static inline float faceaa_chain_evidence(const faceaa_chain *chain,
                                          const faceaa_describer *describer, const float *vector,
                                          double time) {
    float nearest = -1;
    for (unsigned slot = 0; slot < CHAIN_LENGTH && slot < chain->count; slot++)
        if (time - chain->times[slot] <= CHAIN_SECONDS)
            nearest =
                fmaxf(nearest, faceaa_dot(vector, chain->vectors[slot], describer->dimension));
    return faceaa_calibrated(describer, nearest);
}

#endif
