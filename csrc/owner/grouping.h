/* Sorts an enrolment's crops into people, by the evidence that a session would use. */
#ifndef FACEAA_GROUPING_H
#define FACEAA_GROUPING_H

#include "owner/template.h"

enum { GROUPING_ROOM = FACEAA_MAX_CROPS + 1 };

typedef struct {
    int count;
    int leader[GROUPING_ROOM];                    /* the first crop of each crop's group */
    float evidence[GROUPING_ROOM][GROUPING_ROOM]; /* that two crops show one person */
} faceaa_grouping;

/* The first `known` crops are one person, whatever the evidence. With `apart`, no other crop joins
 * them. Otherwise one may, but not because both it and a known crop are `unclear`. */
void faceaa_group_crops(faceaa_grouping *groups, const faceaa_template *crops,
                        const faceaa_describer *describer, const int *unclear, int known,
                        int apart);
/* That the groups with these leaders are one person. */
float faceaa_group_evidence(const faceaa_grouping *groups, int one, int other);
void faceaa_group_join(faceaa_grouping *groups, int into, int from);

#endif
