/* The owner's new looks, learned during one session. */
#ifndef FACEAA_LOOKS_H
#define FACEAA_LOOKS_H

#include "owner/template.h"

enum { MOST_LOOKS = 6, STEADY_PARTS = 3, PART_CHECKS = 32 };

typedef struct {
    faceaa_describer describer;
    faceaa_template *learned;
    int oldest;
    /* The present run of good evidence, in parts of equal length. */
    double run_start;
    float sorted_evidence[STEADY_PARTS][PART_CHECKS];
    int counts[STEADY_PARTS], saw_life;
} faceaa_looks;

/* All evidence below has had the session's threshold taken off. */
faceaa_status faceaa_looks_init(faceaa_looks *looks, const faceaa_models *models, float threshold);
/* The track, or its good evidence, has been broken. */
void faceaa_looks_interrupt(faceaa_looks *looks);
/* Takes the enrolled template's evidence for one frame, and learns that frame if it has earned it.
 */
void faceaa_looks_observe(faceaa_looks *looks, const faceaa_frame *frame,
                          const faceaa_sighting *sighting, const float *vector, float evidence,
                          double time, void *scratch);
/* The enrolled template's evidence, raised if the vector is very close to a learned look. */
float faceaa_looks_evidence(const faceaa_looks *looks, const float *vector, float evidence);

#endif
