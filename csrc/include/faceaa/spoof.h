/* A trained LBP-TOP model, run on the tracked face. docs/spoof-models.md gives the rule. */
#ifndef FACEAA_SPOOF_H
#define FACEAA_SPOOF_H

#include "lbp.h"

typedef struct {
    faceaa_lbp_settings lbp;
    float frame_rate;     /* of the footage that the model learned from */
    float threshold;      /* scores from here up count as live */
    float score_scale;    /* a score this far from the threshold is full evidence */
    const float *weights; /* of a linear model, or NULL; they are copied */
    int32_t dimension;    /* of the model's input */
    float bias;
} faceaa_spoof_settings;

/* Scores one feature vector, higher for a live face. */
typedef faceaa_status (*faceaa_spoof_scorer)(void *context, const float *features,
                                             int32_t dimension, float *score);

typedef enum {
    FACEAA_SPOOF_UNDECIDED, /* also with no face, a small face or too slow a stream: never trust it
                             */
    FACEAA_SPOOF_LIVE,      /* this track has been scoring as live, until a moment ago at least */
    FACEAA_SPOOF_ATTACK     /* holds until faceaa_spoof_reset */
} faceaa_spoof_verdict;

typedef struct faceaa_spoof faceaa_spoof;

/* A linear model needs no scorer. Any other gives FACEAA_ERROR_MISMATCH without one. */
faceaa_status faceaa_spoof_create(const faceaa_spoof_settings *settings, faceaa_spoof_scorer scorer,
                                  void *context, faceaa_spoof **check);
/* The same, from the bytes of a settings file. */
faceaa_status faceaa_spoof_load(const void *bytes, size_t size, faceaa_spoof_scorer scorer,
                                void *context, faceaa_spoof **check);
void faceaa_spoof_free(faceaa_spoof *check);
void faceaa_spoof_reset(faceaa_spoof *check);

/* `face` is NULL where there is none. A time that does not advance earns nothing. Memory is
 * allocated only for a frame larger than any before. After an error the verdict is never live. */
faceaa_status faceaa_spoof_update(faceaa_spoof *check, const faceaa_image *gray,
                                  const faceaa_face *face, double time,
                                  faceaa_spoof_verdict *verdict);

/* Frames before this time may be skipped. Inside a burst it is the last frame's time. */
double faceaa_spoof_next_frame_time(const faceaa_spoof *check);
/* Whether frames have come too far apart for a window, since one was last scored. */
int faceaa_spoof_lacks_frames(const faceaa_spoof *check);
/* From 0 to 1; the verdict is an attack at 1. */
float faceaa_spoof_suspicion(const faceaa_spoof *check);

#endif
