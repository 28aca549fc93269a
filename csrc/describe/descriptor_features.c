/* From a face to the descriptor's features. Both halves are seen as a left half and averaged, so a
 * mirrored picture gives the same features, and one half stands in for the other where it is
 * hidden. */
#include <math.h>

#include "describe/descriptor.h"
#include "base/patch.h"

#define MAX_NODES ((DESCRIPTOR_MAX_COLUMNS + 3) * (DESCRIPTOR_MAX_ROWS + 3))
#define MAX_CELLS (DESCRIPTOR_MAX_COLUMNS * DESCRIPTOR_MAX_ROWS)
#define PATCH_CENTRE ((DESCRIPTOR_PATCH_SIDE - 1) / 2.0f)
#define EYES_ROW 52.0f /* of the patch; the mean shape's eyes are at y = 0 */

/* The half turned to the camera gains this share for each pixel that the nose moves, up to a
 * limit. Chosen on held-out training people. */
#define SHARE_PER_PIXEL 0.015f
#define LEAST_SHARE 0.15f

static const uint8_t mirrored[FACEAA_LANDMARK_COUNT] = {
    4, 5, 6, 7, 0, 1, 2, 3, 8, 9, 12, 11, 10, 15, 14, 13, 16, 17, 18, 22, 23, 24, 19, 20, 21};

typedef struct {
    uint8_t patch[DESCRIPTOR_PATCH_SIDE * DESCRIPTOR_PATCH_SIDE];
    int16_t view[MAX_NODES * DESCRIPTOR_CELL * DESCRIPTOR_CELL];
    int32_t cells[2][MAX_CELLS * DESCRIPTOR_CHANNELS];
    float positions[2][2 * MAX_NODES]; /* of each half's nodes in the patch: all x, then all y */
    int32_t nodes[2 * MAX_NODES];
} workspace;

size_t faceaa_descriptor_scratch_bytes(void) {
    return faceaa_carved_bytes(sizeof(workspace)) +
           faceaa_patch_scratch_bytes(DESCRIPTOR_PATCH_SIDE, DESCRIPTOR_PATCH_SIDE, 1);
}

/* `points` are the landmarks in the mean shape's frame. */
static void place_nodes(const faceaa_descriptor *descriptor, const faceaa_descriptor_view *view,
                        const faceaa_point *points, int half, float *positions, int32_t *nodes) {
    const int count = descriptor_nodes(view->columns) * descriptor_nodes(view->rows);
    const float sign = half ? -1.0f : 1.0f;
    for (int i = 0; i < 2 * count; i++) positions[i] = view->warp[i];
    for (int landmark = 0; landmark < FACEAA_LANDMARK_COUNT; landmark++) {
        const faceaa_point point = points[half ? mirrored[landmark] : landmark];
        const float x = sign * point.x - descriptor->shape[landmark].x;
        const float y = point.y - descriptor->shape[landmark].y;
        const float *by_x = view->warp + (1 + 2 * landmark) * 2 * count, *by_y = by_x + 2 * count;
        for (int i = 0; i < 2 * count; i++) positions[i] += x * by_x[i] + y * by_y[i];
    }
    for (int i = 0; i < 2 * count; i++) {
        positions[i] = i < count ? sign * positions[i] + PATCH_CENTRE : positions[i] + EYES_ROW;
        const float within = clamp_float(positions[i], 0, DESCRIPTOR_PATCH_SIDE - 1.5f);
        nodes[i] = (int32_t)(within * (1 << DESCRIPTOR_NODE_BITS) + 0.5f);
    }
}

/* 0 for a point at or past the frame's edge, rising to 1 at `full_pixels` inside it. */
static float visibility(const faceaa_image *gray, faceaa_point point, float full_pixels) {
    const float across = fminf(point.x, (float)(gray->width - 1) - point.x);
    const float down = fminf(point.y, (float)(gray->height - 1) - point.y);
    return clamp_float(fminf(across, down) / full_pixels, 0, 1);
}

static float left_share(const faceaa_point *points) {
    const float middle = (points[FACEAA_LEFT_EYE_OUTER].x + points[FACEAA_RIGHT_EYE_OUTER].x +
                          points[FACEAA_MOUTH_LEFT].x + points[FACEAA_MOUTH_RIGHT].x) /
                         4;
    return clamp_float(0.5f + SHARE_PER_PIXEL * (points[FACEAA_NOSE_TIP].x - middle), LEAST_SHARE,
                       1 - LEAST_SHARE);
}

/* Cells that neither half shows stay at 0, which is the mean face. */
static void blend_halves(const faceaa_descriptor_view *view, const workspace *work,
                         const faceaa_image *gray, faceaa_similarity patch_to_frame, float share,
                         const float *mean, int16_t *features) {
    const int across = descriptor_nodes(view->columns),
              count = across * descriptor_nodes(view->rows);
    const float cell_pixels = DESCRIPTOR_CELL * faceaa_similarity_scale(patch_to_frame);
    for (int cell = 0; cell < view->rows * view->columns; cell++) {
        const int centre = (cell / view->columns + 1) * across + cell % view->columns + 1;
        const int first = cell * DESCRIPTOR_CHANNELS;
        float seen[2];
        for (int half = 0; half < 2; half++) {
            const faceaa_point point = {work->positions[half][centre],
                                        work->positions[half][count + centre]};
            seen[half] =
                visibility(gray, faceaa_similarity_apply(patch_to_frame, point), cell_pixels);
        }
        const float left = share * seen[0], right = (1 - share) * seen[1];
        const float gain = left + right > 1e-6f ? fmaxf(seen[0], seen[1]) / (left + right) : 0;
        faceaa_descriptor_kernels()->blend(work->cells[0] + first, work->cells[1] + first,
                                           (float[]){left * gain, right * gain}, mean + first,
                                           features + first);
    }
}

faceaa_status faceaa_descriptor_features(const faceaa_descriptor *descriptor,
                                         const faceaa_image *gray, const faceaa_face *face,
                                         void *scratch, int16_t *features) {
    const faceaa_status status = faceaa_check_image(gray, 1);
    if (status) return status;
    const faceaa_similarity to_frame =
        faceaa_similarity_fit(descriptor->shape, face->landmarks, FACEAA_LANDMARK_COUNT);
    const float scale = faceaa_similarity_scale(to_frame);
    if (!(scale > 0.01f && scale < FACEAA_MAX_SIDE)) return FACEAA_ERROR_NO_FACE;

    const faceaa_similarity to_shape = faceaa_similarity_inverse(to_frame);
    faceaa_point points[FACEAA_LANDMARK_COUNT];
    for (int i = 0; i < FACEAA_LANDMARK_COUNT; i++)
        points[i] = faceaa_similarity_apply(to_shape, face->landmarks[i]);

    workspace *work = faceaa_carve(&scratch, sizeof *work);
    const faceaa_point corner =
        faceaa_similarity_apply(to_frame, (faceaa_point){-PATCH_CENTRE, -EYES_ROW});
    const faceaa_similarity patch_to_frame = {to_frame.a, to_frame.b, corner.x, corner.y};
    faceaa_sample_patch(gray, patch_to_frame, work->patch, DESCRIPTOR_PATCH_SIDE,
                        DESCRIPTOR_PATCH_SIDE, scratch);

    const struct faceaa_descriptor_kernels *kernels = faceaa_descriptor_kernels();
    for (int index = 0, first = 0; index < descriptor->view_count; index++) {
        const faceaa_descriptor_view *view = descriptor->views + index;
        for (int half = 0; half < 2; half++) {
            place_nodes(descriptor, view, points, half, work->positions[half], work->nodes);
            kernels->warp(work->patch, work->nodes, view->columns, view->rows, descriptor->tones,
                          work->view);
            kernels->pool(work->view, view->columns, view->rows, view->filters, view->filter_side,
                          work->cells[half]);
        }
        blend_halves(view, work, gray, patch_to_frame, left_share(points), descriptor->mean + first,
                     features + first);
        first += view->rows * view->columns * DESCRIPTOR_CHANNELS;
    }
    return FACEAA_OK;
}
