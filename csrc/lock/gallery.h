/* The gallery holds who is trusted: the owners, their learned looks and a vouched guest. It applies
 * the threshold, and grades a face. */
#ifndef FACEAA_GALLERY_H
#define FACEAA_GALLERY_H

#include "describe/verifier.h"
#include "lock/observation.h"
#include "lock/policy.h"

typedef struct {
    float evidence; /* for the best match, before the threshold */
    /* Above 0 the face is verified, at 0 it is doubtful, and below 0 it counts against. It lies
     * within AMPLE_EVIDENCE either way. */
    float margin;
    float quality;         /* of the view; 0 for a face in the background */
    int person;            /* the best match: an owner's place, or FACEAA_GUEST */
    float enrolled_excess; /* the best template's evidence alone, less the threshold */
} faceaa_grade;

/* A ring. The slot after the newest look holds the one on probation. */
enum { LOOK_SLOTS = KEPT_VIEWS + 1 };

typedef struct {
    int learned;          /* in all, of which the last KEPT_VIEWS are kept */
    double probation_end; /* infinite while no look is on probation */
    int owners[LOOK_SLOTS];
    float vectors[LOOK_SLOTS][FACEAA_MAX_DIMENSION];
} faceaa_looks;

typedef struct {
    double admission_end; /* until then, views of the guest are taken */
    double expiry;        /* the guest is forgotten then, unless they have shown life */
    int count;
    faceaa_verifier verifier;
    float vectors[KEPT_VIEWS * FACEAA_MAX_DIMENSION];
} faceaa_guest;

/* It starts as zeros. With no owner it has nothing to compare, and takes the first value of each
 * vector for the evidence itself: that is how bare evidence is replayed. */
typedef struct {
    faceaa_describer describer;
    int owner_count;
    faceaa_verifier owners[FACEAA_MAX_OWNERS];
    float enrolled_size; /* the least among the owners' usual face sizes */
    faceaa_looks looks;
    faceaa_guest guest;
} faceaa_gallery;

/* As a share of the shorter side of the frames that were enrolled. */
float faceaa_median_face_size(const faceaa_template *owner);
/* Borrows the vectors of an owner's template. */
faceaa_status faceaa_gallery_add_owner(faceaa_gallery *gallery, const faceaa_describer *describer,
                                       const float *vectors, int count, float face_size);
/* Forgets the guest and any look on probation. If `vouched`, a guest is admitted from `time` on. */
void faceaa_gallery_restart(faceaa_gallery *gallery, const faceaa_session_settings *settings,
                            double time, int vouched);

/* Keeps this view as the guest's, if a guest is being admitted and it is theirs. */
void faceaa_gallery_admit(faceaa_gallery *gallery, const faceaa_observation *seen,
                          const float *vector, float threshold);
faceaa_grade faceaa_gallery_grade(const faceaa_gallery *gallery, const faceaa_observation *seen,
                                  const float *vector, float threshold);

/* The rule has accepted a sign of life in this face. */
void faceaa_gallery_note_life(faceaa_gallery *gallery, const faceaa_observation *seen,
                              const float *vector, float threshold);
/* Takes each check of a verified face. Returns the slot in which it has put this view on probation,
 * or -1. */
int faceaa_gallery_learn(faceaa_gallery *gallery, const faceaa_observation *seen,
                         const float *vector, faceaa_grade grade, int showed_life, float threshold);
/* The face is no longer verified, so a look on probation has failed it. */
void faceaa_gallery_interrupt(faceaa_gallery *gallery);

static inline int faceaa_look_count(const faceaa_looks *looks) {
    return min_int(looks->learned, KEPT_VIEWS);
}
/* The slot of a kept look; an age of 0 is the newest. */
static inline int faceaa_look_slot(const faceaa_looks *looks, int age) {
    return (looks->learned - 1 - age) % LOOK_SLOTS;
}

#endif
