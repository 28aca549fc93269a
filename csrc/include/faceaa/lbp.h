/* Local binary patterns on three orthogonal planes. docs/lbp-top.md gives the conventions. */
#ifndef FACEAA_LBP_H
#define FACEAA_LBP_H

#include "base.h"

#define FACEAA_LBP_MAX_RADIUS 32
#define FACEAA_LBP_MAX_RADII 16
#define FACEAA_LBP_CROP_SIDE 64
#define FACEAA_LBP_MIN_FACE 51 /* pixels a side; the paper drops smaller faces */

enum { FACEAA_LBP_XY, FACEAA_LBP_XT, FACEAA_LBP_YT, FACEAA_LBP_PLANES };
enum { FACEAA_LBP_PLAIN, FACEAA_LBP_U2, FACEAA_LBP_RIU2, FACEAA_LBP_RI, FACEAA_LBP_MAPPINGS };

typedef struct {
    int32_t points[FACEAA_LBP_PLANES]; /* 4, 8, 16 (circular only), or 0 to leave the plane out */
    int32_t mapping[FACEAA_LBP_PLANES];
    int32_t circular[FACEAA_LBP_PLANES];
    int32_t radius_x, radius_y;
    int32_t radius_count; /* 0 describes still frames, with the XY plane alone */
    int32_t radii_t[FACEAA_LBP_MAX_RADII];
} faceaa_lbp_settings;

/* An immutable operator for frames of one size. */
typedef struct faceaa_lbp faceaa_lbp;

faceaa_status faceaa_lbp_create(const faceaa_lbp_settings *settings, int32_t width, int32_t height,
                                faceaa_lbp **lbp);
void faceaa_lbp_free(faceaa_lbp *lbp);

int32_t faceaa_lbp_dimension(const faceaa_lbp *lbp);
/* A window is this many frames on each side of its centre frame. */
int32_t faceaa_lbp_reach(const faceaa_lbp *lbp);
size_t faceaa_lbp_scratch_bytes(const faceaa_lbp *lbp);

/* Writes frame_count - 2 * reach vectors for a contiguous (t, y, x) volume. Unless it is NULL,
 * `bins` also gets every pixel's bin: for each centre frame, XY, then XT and YT for each radius. */
void faceaa_lbp_describe(const faceaa_lbp *lbp, const uint8_t *volume, size_t frame_count,
                         void *scratch, float *features, uint16_t *bins);

/* Cuts `box` down to the frame. Returns 0 if what is left is too small a face to describe. */
int faceaa_lbp_fit_box(faceaa_box *box, int32_t width, int32_t height);
/* Resizes a box that lies inside the image to FACEAA_LBP_CROP_SIDE squared pixels. */
void faceaa_lbp_crop(const faceaa_image *gray, faceaa_box box, uint8_t *crop);

typedef enum { FACEAA_LBP_SKIP, FACEAA_LBP_TAKE, FACEAA_LBP_GAP } faceaa_lbp_step;

/* Thins a stream to `frame_rate`: what to do with a frame, given the seconds since the last one
 * taken into the window and since the last one seen. After a gap the window starts afresh. */
faceaa_lbp_step faceaa_lbp_next_step(double frame_rate, double since_taken, double since_seen);

#include "spoof.h"

#endif
