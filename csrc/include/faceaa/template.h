/* The owner's template, and the enrolment that makes one. A template holds pictures of the face,
 * so it is as sensitive as a photo. docs/formats.md describes its bytes. */
#ifndef FACEAA_TEMPLATE_H
#define FACEAA_TEMPLATE_H

#include "base.h"
#include "tracker.h"

#define FACEAA_MAX_CROPS 40
#define FACEAA_MAX_FEATURES_NAME 1024 /* bytes, with the closing zero */

/* What tracking and recognition need. All of it is borrowed by whatever it is given to. */
typedef struct {
    const faceaa_cascade *cascade;
    const faceaa_landmarker *landmarker;
    faceaa_describer describer;
    const char *features; /* the describer's name, such as "builtin" */
} faceaa_models;

/* Immutable. */
typedef struct faceaa_template faceaa_template;

faceaa_status faceaa_template_load(const void *bytes, size_t size, faceaa_template **owner);
/* Stores the size of the file in `size`, and writes the file unless `bytes` is NULL.
 * A `capacity` under that size gives FACEAA_ERROR_ARGUMENT. */
faceaa_status faceaa_template_save(const faceaa_template *owner, void *bytes, size_t capacity,
                                   size_t *size);
void faceaa_template_free(faceaa_template *owner);

/* A copy for these models. Its crops are described again if other models described them. */
faceaa_status faceaa_template_derive(const faceaa_template *owner, const faceaa_models *models,
                                     faceaa_template **derived);

typedef struct {
    const char *features;
    uint32_t fingerprint;
    int32_t crop_count, dimension;
    const float *vectors; /* one unit vector for each crop */
} faceaa_template_summary;

faceaa_template_summary faceaa_template_summarise(const faceaa_template *owner);

enum {
    FACEAA_ADVICE_DARK = 1,
    FACEAA_ADVICE_SMALL = 2,       /* few pixels across the face */
    FACEAA_ADVICE_SHORT = 4,       /* few views of the face */
    FACEAA_ADVICE_DISTANT = 8,     /* the face is under the smallest window */
    FACEAA_ADVICE_DROPPED = 16,    /* a stray view was unlike the rest, and was left out */
    FACEAA_ADVICE_COVERED = 32,    /* most views are covered or blurred */
    FACEAA_ADVICE_OTHER_FACE = 64, /* a second face is prominent; the report says where */
    FACEAA_ADVICE_POSES = 128      /* from a guided enrolment: a pose never came */
};

/* Tells where a frame came from. The caller numbers its videos and photos from 0; crops of the
 * template that is added to have source -1. */
typedef struct {
    int32_t source;
    double time;
} faceaa_place;

typedef struct {
    unsigned advice;
    faceaa_place one, other; /* where each of two people is, or twice where both are */
} faceaa_enrolment_report;

typedef struct faceaa_enrolment faceaa_enrolment;

/* `add_to` is NULL for a new owner; it is copied. */
faceaa_status faceaa_enrolment_create(const faceaa_models *models, float min_window,
                                      const faceaa_template *add_to, faceaa_enrolment **enrolment);
void faceaa_enrolment_free(faceaa_enrolment *enrolment);

/* Takes the user's word that the new footage shows the person of `add_to`. It must still show one
 * person. */
void faceaa_enrolment_insist(faceaa_enrolment *enrolment);

/* Whether the next frame could be kept. If not, it needs no colour. */
int faceaa_enrolment_wants(const faceaa_enrolment *enrolment, faceaa_place place);
faceaa_status faceaa_enrolment_add(faceaa_enrolment *enrolment, const faceaa_frame *frame,
                                   faceaa_place place, int is_photo, faceaa_sighting *sighting);
/* Fails with FACEAA_ERROR_NO_FACE or FACEAA_ERROR_TWO_PEOPLE. More frames may be added after it. */
faceaa_status faceaa_enrolment_finish(faceaa_enrolment *enrolment, faceaa_template **owner,
                                      faceaa_enrolment_report *report);

#endif
