#include "lock/looks.h"

#include <math.h>
#include <string.h>

#include "lock/trust.h"
#include "describe/verifier.h"

/* A look is learned after a run in which the enrolled template alone vouched for the face, the
 * face showed life, and the score held steady. A fade into another face slides instead: over 30 s,
 * by over 0.1 between the first part of a run and the last. */
#define PART_SECONDS 3.0
#define STEADY_SCORE 0.035f
#define AUTHORISING_EVIDENCE (TRUST_NEUTRAL_EVIDENCE + 0.5f)
/* Where the enrolled template is this sure, there is nothing to learn. */
#define AMPLE_EVIDENCE (TRUST_NEUTRAL_EVIDENCE + 6)
/* A look helps only a face that it matches far better than a template would have to, and that the
 * enrolled template does not rule out. */
#define LOOK_HANDICAP 3.0f
#define LEAST_HELPED_EVIDENCE -3.0f

faceaa_status faceaa_looks_init(faceaa_looks *looks, const faceaa_models *models, float threshold) {
    *looks = (faceaa_looks){.describer = models->describer};
    looks->describer.calibration.even_score += threshold / models->describer.calibration.slope;
    return faceaa_template_create(models, MOST_LOOKS, &looks->learned);
}

void faceaa_looks_interrupt(faceaa_looks *looks) {
    memset(looks->counts, 0, sizeof looks->counts);
    looks->saw_life = 0;
}

static float nearest_look(const faceaa_looks *looks, const float *vector) {
    const faceaa_template *learned = looks->learned;
    float nearest = -1;
    for (int index = 0; index < learned->count; index++)
        nearest = fmaxf(nearest, faceaa_dot(vector, faceaa_template_vector(learned, index),
                                            learned->dimension));
    return faceaa_calibrated(&looks->describer, nearest) - LOOK_HANDICAP;
}

float faceaa_looks_evidence(const faceaa_looks *looks, const float *vector, float evidence) {
    return evidence > LEAST_HELPED_EVIDENCE ? fmaxf(nearest_look(looks, vector), evidence)
                                            : evidence;
}

/* Whether the finished run, and the frame that ends it, lie on one plateau. */
static int run_was_steady(const faceaa_looks *looks, float evidence) {
    const float allowed = STEADY_SCORE * looks->describer.calibration.slope;
    float low = INFINITY, high = -INFINITY;
    for (int part = 0; part < STEADY_PARTS; part++) {
        if (!looks->counts[part]) return 0;
        const float median =
            looks->sorted_evidence[part][looks->counts[part] / 2]; /* a blink dips it */
        low = fminf(low, median);
        high = fmaxf(high, median);
    }
    return high - low <= allowed && fminf(low, evidence) >= AUTHORISING_EVIDENCE &&
           evidence >= low - allowed && high < AMPLE_EVIDENCE;
}

void faceaa_looks_observe(faceaa_looks *looks, const faceaa_frame *frame,
                          const faceaa_sighting *sighting, const float *vector, float evidence,
                          double time, void *scratch) {
    if (!looks->counts[0]) looks->run_start = time;
    const double part = (time - looks->run_start) / PART_SECONDS;
    if (part < STEADY_PARTS) {
        if (looks->counts[(int)part] == PART_CHECKS) return;
        float *sorted = looks->sorted_evidence[(int)part];
        int at = looks->counts[(int)part]++;
        for (; at > 0 && sorted[at - 1] > evidence; at--) sorted[at] = sorted[at - 1];
        sorted[at] = evidence;
        return;
    }
    faceaa_template *learned = looks->learned;
    if (looks->saw_life && run_was_steady(looks, evidence) &&
        nearest_look(looks, vector) < AMPLE_EVIDENCE - LOOK_HANDICAP) {
        const int slot =
            learned->count < MOST_LOOKS ? learned->count++ : looks->oldest++ % MOST_LOOKS;
        faceaa_crop_cut(learned->crops + slot, frame, sighting, scratch);
        memcpy(faceaa_template_vector(learned, slot), vector, learned->dimension * sizeof *vector);
    }
    faceaa_looks_interrupt(looks);
}
