/* Gallery, rule and schedule together: observations in, decisions out. A session and a replay
 * both decide by this, and by nothing else. */
#ifndef FACEAA_JUDGE_H
#define FACEAA_JUDGE_H

#include "lock/schedule.h"

typedef struct {
    faceaa_gallery gallery;
    faceaa_rule rule;
    int vouched;
    int person; /* who was graded last */
} faceaa_judge;

/* The clocks start at the next time that is given. Learned looks are kept. */
void faceaa_judge_reset(faceaa_judge *judge, const faceaa_session_settings *settings, int vouched);
void faceaa_judge_advance(faceaa_judge *judge, double time);
/* `vector` is NULL where the face was not described. It is ignored unless the schedule wants it.
 * Returns the slot of a look that this view has put on probation, or -1. */
int faceaa_judge_observe(faceaa_judge *judge, const faceaa_observation *seen, const float *vector,
                         faceaa_decision *decision);

#endif
