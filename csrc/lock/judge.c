#include "lock/judge.h"

#include <math.h>

void faceaa_judge_reset(faceaa_judge *judge, const faceaa_session_settings *settings, int vouched) {
    judge->rule = faceaa_rule_start(settings, -INFINITY);
    judge->vouched = vouched;
}

void faceaa_judge_advance(faceaa_judge *judge, double time) {
    faceaa_rule *rule = &judge->rule;
    if (rule->now == -INFINITY) {
        *rule = faceaa_rule_start(&rule->settings, isfinite(time) ? time : 0);
        faceaa_gallery_restart(&judge->gallery, &rule->settings, rule->now, judge->vouched);
    }
    faceaa_rule_advance(rule, time);
}

int faceaa_judge_observe(faceaa_judge *judge, const faceaa_observation *seen, const float *vector,
                         faceaa_decision *decision) {
    faceaa_gallery *gallery = &judge->gallery;
    faceaa_rule *rule = &judge->rule;
    const float threshold = rule->settings.threshold;
    faceaa_judge_advance(judge, seen->time);

    const int is_checked = vector && faceaa_schedule_wants_check(rule, seen);
    faceaa_grade grade = {0};
    if (is_checked) {
        faceaa_gallery_admit(gallery, seen, vector, threshold);
        grade = faceaa_gallery_grade(gallery, seen, vector, threshold);
        judge->person = grade.person;
    }
    const unsigned signs = faceaa_rule_observe(rule, seen, is_checked ? &grade : NULL);

    int slot = -1;
    if (signs) faceaa_gallery_note_life(gallery, seen, vector, threshold);
    if (rule->face < FACE_VERIFIED || (seen->view == VIEW_FACE && seen->likeness == 0))
        faceaa_gallery_interrupt(gallery);
    else if (is_checked && rule->settings.learn)
        slot = faceaa_gallery_learn(gallery, seen, vector, grade, signs != 0, threshold);

    *decision =
        (faceaa_decision){.next_frame_time = faceaa_schedule_next_frame_time(rule), .signs = signs};
    faceaa_rule_decide(rule, decision);
    decision->person = decision->state == FACEAA_STATE_OWNER ? judge->person : FACEAA_NOBODY;
    return slot;
}
