#include "liveness/life_change.h"

#include <math.h>

#include "base/patch.h"

/* The eye distance in patch pixels. An eye's patch reaches the brow and the side of the nose;
 * the mouth's reaches the nostrils and the chin. */
#define EYE_PATCH_SCALE 36.0f
#define MOUTH_PATCH_SCALE 24.0f

/* In patch pixels. The first-order fit absorbs a shift up to the first; the second is several
 * times the landmarks' jitter. */
#define SETTLED_SHIFT 0.35f
#define LONGEST_SHIFT 2.0f
enum { MOST_SAMPLINGS = 3 };

/* The middle of a patch, where lids, irises and lips are. */
enum { MIDDLE_TOP = 11, MIDDLE_ROWS = 10, MIDDLE_LEFT = 8, MIDDLE_COLUMNS = 16 };
/* The root mean square of the unexplained change there must pass these shares of the patch's
 * deviation, and of the change around it. Lips pull the cheeks and the chin along. */
#define LEAST_CHANGE 0.1f
static const float LEAST_CONCENTRATION[LIFE_PARTS] = {1.1f, 1.1f, 1.0f};

typedef struct {
    faceaa_life_plane planes[LIFE_PLANES], now, residual, standardised[2];
    uint8_t patch[LIFE_AREA];
    double factor[LIFE_PLANES][LIFE_PLANES];
} workspace;

size_t faceaa_life_scratch_bytes(void) {
    return faceaa_carved_bytes(sizeof(workspace)) +
           faceaa_patch_scratch_bytes(LIFE_SIDE, LIFE_SIDE, 1);
}

static faceaa_point between(const faceaa_face *face, int first, int second) {
    const faceaa_point a = face->landmarks[first], b = face->landmarks[second];
    return (faceaa_point){(a.x + b.x) / 2, (a.y + b.y) / 2};
}

/* Only corners place a patch, as they stay put while lids and lips move. */
static faceaa_similarity placement(const faceaa_face *face, faceaa_life_part part) {
    const faceaa_point centres[LIFE_PARTS] = {
        between(face, FACEAA_LEFT_EYE_OUTER, FACEAA_LEFT_EYE_INNER),
        between(face, FACEAA_RIGHT_EYE_OUTER, FACEAA_RIGHT_EYE_INNER),
        between(face, FACEAA_MOUTH_LEFT, FACEAA_MOUTH_RIGHT)};
    const float scale = part == LIFE_MOUTH ? MOUTH_PATCH_SCALE : EYE_PATCH_SCALE;
    faceaa_similarity map = {(centres[LIFE_RIGHT_EYE].x - centres[LIFE_LEFT_EYE].x) / scale,
                             (centres[LIFE_RIGHT_EYE].y - centres[LIFE_LEFT_EYE].y) / scale,
                             centres[part].x, centres[part].y};
    const float half = (LIFE_SIDE - 1) / 2.0f;
    const faceaa_point corner = faceaa_similarity_apply(map, (faceaa_point){-half, -half});
    return (faceaa_similarity){map.a, map.b, corner.x, corner.y};
}

void faceaa_life_sample(const faceaa_image *gray, const faceaa_face *face, faceaa_life_part part,
                        uint8_t *patch, void *scratch) {
    faceaa_sample_patch(gray, placement(face, part), patch, LIFE_SIDE, LIFE_SIDE, scratch);
}

/* The Cholesky factor of the planes' dot products, with reciprocals on its diagonal. A slight
 * ridge keeps it positive for any patch. */
static void factorise(workspace *work) {
    for (int row = 0; row < LIFE_PLANES; row++) {
        int32_t sums[LIFE_PLANES];
        faceaa_life_kernels()->dots(work->planes[row], (const int16_t *)work->planes, row + 1,
                                    sums);
        for (int column = 0; column <= row; column++) {
            double value = column < row ? sums[column] : sums[row] * 1.0001 + LIFE_AREA;
            for (int k = 0; k < column; k++)
                value -= work->factor[row][k] * work->factor[column][k];
            work->factor[row][column] =
                column < row ? value * work->factor[column][column] : 1 / sqrt(value);
        }
    }
}

/* The weights of the planes that best explain work->now. */
static void fit(const workspace *work, float *weights) {
    int32_t sums[LIFE_PLANES];
    double values[LIFE_PLANES];
    faceaa_life_kernels()->dots(work->now, (const int16_t *)work->planes, LIFE_PLANES, sums);
    for (int row = 0; row < LIFE_PLANES; row++) {
        double value = sums[row];
        for (int k = 0; k < row; k++) value -= work->factor[row][k] * values[k];
        values[row] = value * work->factor[row][row];
    }
    for (int row = LIFE_PLANES - 1; row >= 0; row--) {
        for (int k = row + 1; k < LIFE_PLANES; k++) values[row] -= work->factor[k][row] * values[k];
        weights[row] = (float)(values[row] *= work->factor[row][row]);
    }
}

/* Moves the patch until it lies on the earlier one, and leaves what the planes cannot explain. */
static void register_patch(workspace *work, const faceaa_image *gray, faceaa_similarity map,
                           void *scratch) {
    float weights[LIFE_PLANES];
    for (int sampling = 0; sampling < MOST_SAMPLINGS; sampling++) {
        faceaa_sample_patch(gray, map, work->patch, LIFE_SIDE, LIFE_SIDE, scratch);
        faceaa_life_kernels()->centre(work->patch, work->now);
        fit(work, weights);
        /* The gradients span two pixels. A low gain is more often a poor fit than a fade. */
        const float scale = -2 / clamp_float(weights[LIFE_GAIN], 0.7f, 4);
        const faceaa_point shift = {
            clamp_float(weights[LIFE_SHIFT_X] * scale, -LONGEST_SHIFT, LONGEST_SHIFT),
            clamp_float(weights[LIFE_SHIFT_Y] * scale, -LONGEST_SHIFT, LONGEST_SHIFT)};
        if (shift.x * shift.x + shift.y * shift.y < SETTLED_SHIFT * SETTLED_SHIFT) break;
        const faceaa_point corner = faceaa_similarity_apply(map, shift);
        map.x0 = corner.x, map.y0 = corner.y;
    }
    faceaa_life_kernels()->subtract(work->now, (const int16_t *)work->planes, weights,
                                    work->residual);
}

int faceaa_life_change(const uint8_t *before, const faceaa_image *gray, const faceaa_face *face,
                       faceaa_life_part part, int16_t *input, void *scratch) {
    workspace *work = faceaa_carve(&scratch, sizeof *work);
    faceaa_life_kernels()->expand(before, work->planes);
    factorise(work);
    register_patch(work, gray, placement(face, part), scratch);

    int32_t whole, middle = 0;
    faceaa_life_kernels()->dots(work->residual, work->residual, 1, &whole);
    for (int y = MIDDLE_TOP; y < MIDDLE_TOP + MIDDLE_ROWS; y++)
        for (int x = MIDDLE_LEFT; x < MIDDLE_LEFT + MIDDLE_COLUMNS; x++)
            middle += work->residual[y * LIFE_SIDE + x] * work->residual[y * LIFE_SIDE + x];
    const int inner_area = (LIFE_SIDE - 2) * (LIFE_SIDE - 2),
              middle_area = MIDDLE_ROWS * MIDDLE_COLUMNS;
    const float change = sqrtf((float)middle / (float)middle_area);
    const float around = sqrtf((float)(whole - middle) / (float)(inner_area - middle_area));
    if (change <= LEAST_CONCENTRATION[part] * around) return 0;
    float mean;
    const float deviation = faceaa_standardise(before, LIFE_SIDE, work->standardised[0], &mean);
    const float least = LEAST_CHANGE * LIFE_RESIDUAL_UNIT * (deviation + 1);
    if (change <= least) return 0;

    faceaa_standardise(work->patch, LIFE_SIDE, work->standardised[1], &mean);
    const int32_t scale = (int32_t)(256 * NETWORK_INPUT_UNIT / (change + least / 2));
    for (int at = 0; at < LIFE_AREA; at++, input += LIFE_CHANNELS) {
        input[0] = work->standardised[0][at];
        input[1] = work->standardised[1][at];
        input[2] =
            (int16_t)clamp_int(work->residual[at] * scale / 256, -NETWORK_LIMIT, NETWORK_LIMIT);
    }
    return 1;
}
