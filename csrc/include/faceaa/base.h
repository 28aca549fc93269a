/* Types that every part of the core shares. */
#ifndef FACEAA_BASE_H
#define FACEAA_BASE_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
    FACEAA_OK = 0,
    FACEAA_ERROR_ARGUMENT, /* a setting or an image is out of range */
    FACEAA_ERROR_MEMORY,
    FACEAA_ERROR_KIND,     /* the bytes are not this kind of file */
    FACEAA_ERROR_DAMAGED,  /* cut short, altered or inconsistent */
    FACEAA_ERROR_NEWER,    /* written by a later release */
    FACEAA_ERROR_LIMIT,    /* past a stated limit */
    FACEAA_ERROR_MISMATCH, /* parts that were not made for each other */
    FACEAA_ERROR_CALLBACK, /* a plugged-in model failed */
    FACEAA_ERROR_NO_FACE,
    FACEAA_ERROR_TWO_PEOPLE,
    FACEAA_ERROR_FILE /* a file could not be read or written */
} faceaa_status;

const char *faceaa_status_text(faceaa_status status);

/* The best instruction set is chosen at first use, no higher than the FACEAA_ISA environment
 * variable: avx512, avxvnni, avx2, sse2, dotprod, neon or plain. All give the same results. */
const char *faceaa_instruction_set(void);
/* The index-th set that this machine runs, from plain upwards, or NULL past the last. */
const char *faceaa_available_instruction_set(int index);
/* Call it only while no other thread is inside the core. */
faceaa_status faceaa_use_instruction_set(const char *name);

#define FACEAA_MAX_SIDE 16384
#define FACEAA_MAX_PIXELS (1 << 27)

/* Borrowed 8-bit pixels. Nothing past (height - 1) * stride + width * channels is read. */
typedef struct {
    const uint8_t *pixels;
    ptrdiff_t stride; /* bytes from one row to the next */
    int32_t width, height;
    int32_t channels; /* 1 for full-range luma, 3 for BGR */
} faceaa_image;

/* An upright frame. color.pixels is NULL where there is none; otherwise the sizes agree. A session
 * also takes colour alone, with gray.pixels NULL, and works out the luma only where it looks. */
typedef struct {
    faceaa_image gray, color;
} faceaa_frame;

typedef struct {
    int32_t x, y, width, height;
} faceaa_box;

/* The centre of the top left pixel is (0, 0). */
typedef struct {
    float x, y;
} faceaa_point;

/* Left and right are those of the picture. */
enum {
    FACEAA_LEFT_EYE_OUTER,
    FACEAA_LEFT_EYE_TOP,
    FACEAA_LEFT_EYE_INNER,
    FACEAA_LEFT_EYE_BOTTOM,
    FACEAA_RIGHT_EYE_OUTER,
    FACEAA_RIGHT_EYE_TOP,
    FACEAA_RIGHT_EYE_INNER,
    FACEAA_RIGHT_EYE_BOTTOM,
    FACEAA_NOSE_BRIDGE,
    FACEAA_NOSE_TIP,
    FACEAA_NOSE_LEFT,
    FACEAA_NOSE_BASE,
    FACEAA_NOSE_RIGHT,
    FACEAA_MOUTH_LEFT,
    FACEAA_MOUTH_TOP,
    FACEAA_MOUTH_RIGHT,
    FACEAA_MOUTH_BOTTOM,
    FACEAA_MOUTH_INNER_TOP,
    FACEAA_MOUTH_INNER_BOTTOM,
    FACEAA_LEFT_BROW_OUTER,
    FACEAA_LEFT_BROW_MIDDLE,
    FACEAA_LEFT_BROW_INNER,
    FACEAA_RIGHT_BROW_OUTER,
    FACEAA_RIGHT_BROW_MIDDLE,
    FACEAA_RIGHT_BROW_INNER,
    FACEAA_LANDMARK_COUNT
};

typedef struct {
    faceaa_box box; /* square, framed as the Haar scanner frames a face; may overhang the frame */
    faceaa_point landmarks[FACEAA_LANDMARK_COUNT];
    float confidence; /* that this is a face, from 0 to 1 */
    uint32_t track;   /* stays the same for as long as the face is followed without a break */
} faceaa_face;

/* Maps a score to a natural-log likelihood ratio, owner against stranger:
 * slope * (score - even_score). */
typedef struct {
    float even_score, slope;
} faceaa_calibration;

#define FACEAA_MAX_DIMENSION 2048

/* Turns a face into a unit vector, to be compared by dot product. It borrows its model.
 * Unless `clarity` is NULL it also stores how well the face could be seen: 1 for a clear view, and
 * down to 0 for one that is covered, blurred or dark. */
typedef struct {
    faceaa_status (*describe)(void *model, const faceaa_frame *frame, const faceaa_face *face,
                              void *scratch, float *vector, float *clarity);
    void *model;
    size_t scratch_bytes;
    int32_t dimension;
    int32_t wants_color;
    uint32_t fingerprint;           /* changes whenever the vectors would */
    float interval_seconds;         /* the least time between two calls in a session */
    faceaa_calibration calibration; /* of the dot product of two single photos */
    const int8_t *cohort;           /* up to 4,096 vectors of other people, or NULL */
    const float *cohort_steps;      /* which make each of them a unit vector */
    int32_t cohort_count;
    /* The core's own describers set this if they read luma only by sampling patches. Any other
     * leaves it 0, and a session then converts a BGR frame whole for it. */
    int32_t samples_patches;
} faceaa_describer;

#endif
