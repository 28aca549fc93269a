/* The inside of a template, which enrolment and learning fill. */
#ifndef FACEAA_INTERNAL_TEMPLATE_H
#define FACEAA_INTERNAL_TEMPLATE_H

#include "base/base.h"

/* A crop spans twice the face's box, so that any later model finds what it needs in it. */
#define CROP_SIDE 256
#define CROP_PIXELS (CROP_SIDE * CROP_SIDE)

typedef struct {
    int32_t channels;
    float size; /* the face's share of the shorter side of its frame */
    faceaa_point landmarks[FACEAA_LANDMARK_COUNT];
    uint8_t pixels[3 * CROP_PIXELS];
} faceaa_crop;

struct faceaa_template {
    char features[FACEAA_MAX_FEATURES_NAME];
    uint32_t fingerprint;
    int32_t count, dimension;
    faceaa_crop *crops;
    float *vectors;
};

/* An empty template with room for `capacity` crops. */
faceaa_status faceaa_template_create(const faceaa_models *models, int capacity,
                                     faceaa_template **owner);
void faceaa_template_append(faceaa_template *owner, const faceaa_crop *crop, const float *vector);
static inline float *faceaa_template_vector(const faceaa_template *owner, int index) {
    return owner->vectors + (size_t)index * owner->dimension;
}

/* Enough for either call below. */
size_t faceaa_template_scratch_bytes(const faceaa_describer *describer);
void faceaa_crop_cut(faceaa_crop *crop, const faceaa_frame *frame, const faceaa_sighting *sighting,
                     void *scratch);
faceaa_status faceaa_crop_describe(const faceaa_crop *crop, const faceaa_describer *describer,
                                   void *scratch, float *vector, float *clarity);

#endif
