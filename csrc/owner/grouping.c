#include "owner/grouping.h"

#include <math.h>

#include "describe/verifier.h"
#include "lock/policy.h"

/* As in the verifier: the mean evens out noise, and the best pair allows for a rare look. */
float faceaa_group_evidence(const faceaa_grouping *groups, int one, int other) {
    float best = -INFINITY, sum = 0, pairs = 0;
    for (int a = one; a < groups->count; a++)
        for (int b = other; groups->leader[a] == one && b < groups->count; b++) {
            if (groups->leader[b] != other) continue;
            best = fmaxf(best, groups->evidence[a][b]);
            sum += groups->evidence[a][b];
            pairs++;
        }
    return (best + sum / pairs) / 2;
}

void faceaa_group_join(faceaa_grouping *groups, int into, int from) {
    for (int index = from; index < groups->count; index++)
        if (groups->leader[index] == from) groups->leader[index] = into;
}

static void compare_crops(faceaa_grouping *groups, const faceaa_template *crops,
                          const faceaa_describer *describer) {
    faceaa_verifier verifier;
    float crowding[GROUPING_ROOM];
    faceaa_verifier_init(&verifier, describer, crops->vectors, 1);
    for (int a = 0; a < crops->count; a++) {
        const float *vector = faceaa_template_vector(crops, a);
        crowding[a] = faceaa_verifier_crowding(&verifier, vector);
        for (int b = 0; b < a; b++) {
            const float score =
                faceaa_dot(vector, faceaa_template_vector(crops, b), crops->dimension);
            groups->evidence[a][b] = groups->evidence[b][a] =
                faceaa_calibrated(describer, score - (crowding[a] + crowding[b]) / 2);
        }
    }
}

/* Joins groups, the best match first, while a session would verify one as the other. */
void faceaa_group_crops(faceaa_grouping *groups, const faceaa_template *crops,
                        const faceaa_describer *describer, const int *unclear, int known,
                        int apart) {
    groups->count = crops->count;
    for (int index = 0; index < crops->count; index++)
        groups->leader[index] = index < known ? 0 : index;
    if (crops->count > 1) compare_crops(groups, crops, describer);
    /* A blur or a covering that two faces share makes them alike, whoever they are. */
    for (int a = 0; a < known; a++)
        for (int b = known; unclear[a] && b < crops->count; b++)
            if (unclear[b])
                groups->evidence[a][b] = groups->evidence[b][a] = fminf(groups->evidence[a][b], 0);
    for (;;) {
        int into = -1, from = -1;
        float best = DOUBTFUL_EVIDENCE;
        for (int a = apart ? known : 0; a < crops->count; a++)
            for (int b = a + 1; groups->leader[a] == a && b < crops->count; b++) {
                if (groups->leader[b] != b) continue;
                const float evidence = faceaa_group_evidence(groups, a, b);
                if (evidence > best) best = evidence, into = a, from = b;
            }
        if (into < 0) return;
        faceaa_group_join(groups, into, from);
    }
}
