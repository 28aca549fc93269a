#include "detect/search.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_PROPOSALS = 256, MOST_TRIES = 32, MOST_STEPS = 5 };

/* The smallest wanted face in the scanned copy; the cascade's is 20. */
#define SCANNED_WINDOW 22.0f
#define SCALE_FACTOR 1.15   /* the network makes up for a coarse box */
#define MIN_DEVIATION 1.5f  /* grey levels: a face in a very dim frame has little more */
#define SMALLEST_FACE 24.0f /* pixels */
#define SMALL_SHARE 0.4f    /* of the smallest window, for the small-face pass */
#define LEAST_VISIBLE 0.5f
#define LEAST_ROLL_COSINE 0.5f
#define SETTLED 0.8f        /* patch pixels */
#define PROBE_SPACING 0.36f /* of a face box: the network was trained to reach a fifth of one */

/* The log-odds that the network must give. The fewer the other signs of a face, the higher.
 * A plain face gives about 10. */
#define SCANNED_LOG_ODDS 4.0f
#define WIDE_LOG_ODDS 5.5f
#define PROBED_LOG_ODDS 6.5f
#define NEAR_LOG_ODDS 2.0f /* a face in the dark can give this, and pass on a later frame */

static const struct {
    faceaa_point roll;
    float margin; /* around the frame, as a share of its shorter side */
    int brighten;
} scans[SEARCH_PASS_COUNT] = {
    [SEARCH_UPRIGHT] = {{1, 0}, 0, 0},
    [SEARCH_SHADOWS] = {{1, 0}, 0.15f, 1},
    [SEARCH_LEFT_ROLL] = {{0.899f, -0.438f}, 0, 1}, /* 26 degrees; the cascade allows about 13 */
    [SEARCH_RIGHT_ROLL] = {{0.899f, 0.438f}, 0, 1},
    [SEARCH_SMALL] = {{1, 0}, 0, 0},
};

static float shorter_side(const faceaa_image *gray) {
    return (float)min_int(gray->width, gray->height);
}

float faceaa_search_window(const faceaa_search *search, const faceaa_image *gray) {
    return search->min_window > 1 ? search->min_window : search->min_window * shorter_side(gray);
}

/* The copy of the frame that a pass scans: its size, and its map to the frame. */
static faceaa_similarity scanned_view(const faceaa_search *search, const faceaa_image *gray,
                                      faceaa_search_pass pass, float smallest, faceaa_image *view) {
    const faceaa_point roll = scans[pass].roll;
    const float border = 2 * scans[pass].margin * shorter_side(gray), sine = fabsf(roll.y);
    const float width = (float)gray->width * roll.x + (float)gray->height * sine + border;
    const float height = (float)gray->height * roll.x + (float)gray->width * sine + border;
    const float window =
        faceaa_search_window(search, gray) * (pass == SEARCH_SMALL ? SMALL_SHARE : 1);
    const float scale = fmaxf(fmaxf(fmaxf(window, smallest), SMALLEST_FACE) / SCANNED_WINDOW,
                              fmaxf(width, height) / FACEAA_MAX_PATCH_SIDE);
    const int32_t columns = clamp_int((int)(width / scale), 1, FACEAA_MAX_PATCH_SIDE);
    const int32_t rows = clamp_int((int)(height / scale), 1, FACEAA_MAX_PATCH_SIDE);
    *view = (faceaa_image){search->picture, columns, columns, rows, 1};
    const faceaa_similarity turned = {scale * roll.x, scale * roll.y, 0, 0};
    const faceaa_point middle = faceaa_similarity_apply(
        turned, (faceaa_point){(float)(columns - 1) / 2, (float)(rows - 1) / 2});
    return (faceaa_similarity){turned.a, turned.b, (float)(gray->width - 1) / 2 - middle.x,
                               (float)(gray->height - 1) / 2 - middle.y};
}

/* Ungrouped: so coarse a scan may have just one window on a face. */
static const faceaa_scan_settings scan_settings = {
    .scale_factor = SCALE_FACTOR, .min_neighbors = 0, .min_deviation = MIN_DEVIATION};

faceaa_status faceaa_search_prepare(faceaa_search *search, const faceaa_image *gray) {
    if (search->width == gray->width && search->height == gray->height) return FACEAA_OK;
    faceaa_search_release(search);
    int width = 1, height = 1;
    for (int pass = 0; pass < SEARCH_PASS_COUNT; pass++) {
        faceaa_image view;
        scanned_view(search, gray, (faceaa_search_pass)pass, 0, &view);
        width = max_int(width, view.width);
        height = max_int(height, view.height);
    }
    search->picture = malloc((size_t)width * height);
    search->scratch = malloc(
        faceaa_scan_scratch_bytes(search->cascade, width, height, &scan_settings) +
        faceaa_patch_scratch_bytes(width, height, 1) + faceaa_blocks_scratch_bytes(gray->width) +
        faceaa_landmarker_scratch_bytes(search->landmarker));
    if (!search->picture || !search->scratch) return FACEAA_ERROR_MEMORY;
    search->width = gray->width;
    search->height = gray->height;
    return FACEAA_OK;
}

void faceaa_search_release(faceaa_search *search) {
    free(search->picture);
    free(search->scratch);
    *search =
        (faceaa_search){search->cascade, search->landmarker, search->min_window, 0, 0, NULL, NULL};
}

int faceaa_is_usable(const faceaa_estimate *estimate, const faceaa_image *gray) {
    return faceaa_estimate_side(estimate) >= SMALLEST_FACE && estimate->contrast >= 0.8f &&
           estimate->pose.a >= LEAST_ROLL_COSINE * faceaa_similarity_scale(estimate->pose) &&
           faceaa_estimate_visible(estimate, gray) >= LEAST_VISIBLE;
}

float faceaa_prominence(faceaa_box box, const faceaa_image *gray) {
    const float x = (float)(2 * box.x + box.width) / (float)gray->width - 1;
    const float y = (float)(2 * box.y + box.height) / (float)gray->height - 1;
    return (float)box.width / (1 + sqrtf(x * x + y * y));
}

/* The finding that a box with this centre and side belongs to, or -1. */
static int already_found(const faceaa_findings *findings, faceaa_point centre, float side) {
    for (int index = 0; index < findings->count; index++) {
        const faceaa_point known = faceaa_estimate_centre(findings->faces + index);
        const float known_side = faceaa_estimate_side(findings->faces + index),
                    reach = 0.4f * known_side;
        if (fabsf(known.x - centre.x) < reach && fabsf(known.y - centre.y) < reach &&
            side < 1.6f * known_side)
            return index;
    }
    return -1;
}

/* Whether a face that has been found lies where this one has an eye. A head beside a picture on
 * a wall can pass with the network for the eyes of one huge face; no true face looks like that. */
static int has_a_face_for_an_eye(const faceaa_estimate *estimate, const faceaa_findings *findings) {
    static const int inner_corners[] = {FACEAA_LEFT_EYE_INNER, FACEAA_RIGHT_EYE_INNER},
                     outer_corners[] = {FACEAA_LEFT_EYE_OUTER, FACEAA_RIGHT_EYE_OUTER};
    for (int index = 0; index < findings->count; index++) {
        const faceaa_point known = faceaa_estimate_centre(findings->faces + index);
        const float side = faceaa_estimate_side(findings->faces + index);
        for (int eye = 0; eye < 2 && 2 * side < faceaa_estimate_side(estimate); eye++) {
            const faceaa_point inner = estimate->points[inner_corners[eye]],
                               outer = estimate->points[outer_corners[eye]];
            if (fabsf(inner.x + outer.x - 2 * known.x) < side &&
                fabsf(inner.y + outer.y - 2 * known.y) < side)
                return 1;
        }
    }
    return 0;
}

/* Returns whether it had to ask the network. */
static int consider(faceaa_search *search, const faceaa_image *gray, faceaa_search_pass pass,
                    faceaa_point centre, float side, faceaa_point roll, faceaa_findings *findings) {
    int index = already_found(findings, centre, side);
    const int ask = index < 0 && findings->count <= FACEAA_MAX_OTHER_FACES;
    if (ask) {
        const float needed = pass == SEARCH_UPRIGHT  ? SCANNED_LOG_ODDS
                             : pass == SEARCH_PROBES ? PROBED_LOG_ODDS
                                                     : WIDE_LOG_ODDS;
        const faceaa_estimate estimate =
            faceaa_settle(search->landmarker, gray, faceaa_pose_at(centre, side, roll), MOST_STEPS,
                          SETTLED, search->scratch);
        if (estimate.log_odds < needed || estimate.moved > 2 * SETTLED ||
            !faceaa_is_usable(&estimate, gray)) {
            findings->near_misses += estimate.log_odds >= NEAR_LOG_ODDS;
            return ask;
        }
        if (pass == SEARCH_PROBES && has_a_face_for_an_eye(&estimate, findings)) return ask;
        index = already_found(findings, faceaa_estimate_centre(&estimate),
                              faceaa_estimate_side(&estimate));
        if (index < 0) {
            index = findings->count++;
            findings->faces[index] = estimate;
            findings->wide[index] = 1;
        }
    }
    /* A proposal can settle on a face far smaller than itself. */
    if (index >= 0 && pass == SEARCH_UPRIGHT &&
        faceaa_estimate_side(findings->faces + index) > 0.75f * side)
        findings->wide[index] = 0;
    return ask;
}

static void brighten(uint8_t *pixels, size_t count) {
    uint8_t roots[256];
    for (int level = 0; level < 256; level++) roots[level] = (uint8_t)sqrtf((float)(255 * level));
    for (size_t i = 0; i < count; i++) pixels[i] = roots[pixels[i]];
}

static void scan(faceaa_search *search, const faceaa_image *gray, faceaa_search_pass pass,
                 float smallest, faceaa_findings *findings) {
    faceaa_image view;
    const faceaa_similarity map = scanned_view(search, gray, pass, smallest, &view);
    faceaa_sample_patch(gray, map, search->picture, view.width, view.height, search->scratch);
    if (scans[pass].brighten) brighten(search->picture, (size_t)view.width * view.height);
    faceaa_box boxes[MOST_PROPOSALS];
    int count = 0;
    if (faceaa_scan(search->cascade, &view, &scan_settings, search->scratch, boxes, NULL,
                    MOST_PROPOSALS, &count))
        return;
    for (int index = 0, tries = 0; index < count && tries < MOST_TRIES; index++) {
        const faceaa_box box = boxes[index];
        const faceaa_point centre = {(float)box.x + (float)(box.width - 1) / 2,
                                     (float)box.y + (float)(box.height - 1) / 2};
        tries +=
            consider(search, gray, pass, faceaa_similarity_apply(map, centre),
                     (float)box.width * faceaa_similarity_scale(map), scans[pass].roll, findings);
    }
}

void faceaa_search_probe(faceaa_search *search, const faceaa_image *gray, float smallest,
                         unsigned halves, faceaa_findings *findings) {
    /* The network reaches a quarter up and down in size, so these cover 0.3 to 1.3 of the frame. */
    static const float shares[] = {1.0f, 0.62f, 0.39f};
    enum { MOST_ALONG = 16 };
    smallest = fmaxf(fmaxf(smallest, faceaa_search_window(search, gray)), SMALLEST_FACE);
    for (size_t level = 0; level < sizeof shares / sizeof *shares; level++) {
        const float side = shares[level] * shorter_side(gray), inset = 0.1f * side;
        if (1.25f * side < smallest) break;
        const float width = (float)gray->width - 2 * inset,
                    height = (float)gray->height - 2 * inset;
        const int columns = clamp_int((int)(width / (PROBE_SPACING * side) + 0.7f), 1, MOST_ALONG);
        const int rows = clamp_int((int)(height / (PROBE_SPACING * side) + 0.7f), 1, MOST_ALONG);
        for (int row = 0; row < rows; row++)
            for (int column = 0; column < columns; column++) {
                if (!(halves & ((row + column) % 2 ? PROBES_SECOND_HALF : PROBES_FIRST_HALF)))
                    continue;
                const faceaa_point centre = {inset +
                                                 width * ((float)column + 0.5f) / (float)columns,
                                             inset + height * ((float)row + 0.5f) / (float)rows};
                consider(search, gray, SEARCH_PROBES, centre, side, (faceaa_point){1, 0}, findings);
            }
    }
}

void faceaa_search_run(faceaa_search *search, const faceaa_image *gray, faceaa_search_pass pass,
                       float smallest, faceaa_findings *findings) {
    if (pass == SEARCH_PROBES)
        faceaa_search_probe(search, gray, smallest, PROBES_FIRST_HALF | PROBES_SECOND_HALF,
                            findings);
    else
        scan(search, gray, pass, smallest, findings);
}
