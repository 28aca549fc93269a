/* Follows the whole face for a few seconds: whether it turns, and whether its parts are its own. */
#ifndef FACEAA_LIFE_HEAD_H
#define FACEAA_LIFE_HEAD_H

#include "liveness/life_sheet.h"

enum { HEAD_PORTRAITS = 16 }; /* 3 s, at one every 0.2 s */

typedef struct {
    faceaa_portrait portraits[HEAD_PORTRAITS]; /* a ring */
    int newest, count;
    int unbroken;     /* how many of the newest were taken since the last interruption */
    double flat_time; /* when a seeming turn last proved to be paper */
} faceaa_head;

void faceaa_head_forget(faceaa_head *head);
/* The portraits so far can still refuse a sign, but can no longer be part of one. */
void faceaa_head_interrupt(faceaa_head *head);

/* Whether this is the face of the newest portrait, moved a little. */
int faceaa_head_continues(const faceaa_head *head, const faceaa_portrait *now, void *scratch);

/* Keeps this view. Returns whether it completes a turn in three dimensions. */
int faceaa_head_follow(faceaa_head *head, const faceaa_portrait *now, double time, void *scratch);

/* How the eyes, or the mouth, have moved against the face over the kept views. */
typedef struct {
    int is_loose; /* it slid sideways while the rest of the face held together */
    int is_alone; /* the other part stayed as rigid as paper */
} faceaa_part_motion;
faceaa_part_motion faceaa_head_part_motion(const faceaa_head *head, const faceaa_portrait *now,
                                           int of_eyes, void *scratch);

#endif
