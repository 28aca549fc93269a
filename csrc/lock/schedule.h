/* The schedule chooses what to look at next. It reads the rule, and never writes to it. */
#ifndef FACEAA_SCHEDULE_H
#define FACEAA_SCHEDULE_H

#include "lock/rule.h"

/* Whether the face in this observation is to be checked, given that the describer may run. */
int faceaa_schedule_wants_check(const faceaa_rule *rule, const faceaa_observation *seen);
int faceaa_schedule_wants_life(const faceaa_rule *rule, double time);
/* Frames before this time may be skipped. */
double faceaa_schedule_next_frame_time(const faceaa_rule *rule);

#endif
