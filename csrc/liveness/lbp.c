#include "kernels/lbp.h"

#include <stdlib.h>
#include <string.h>

#include "liveness/lbp_bins.h"

/* A strip's two float images and its codes stay in the first-level cache. */
#define STRIP_PIXELS 2048
#define TALLIES 4 /* neighbouring pixels often share a code; each counts in its own table */
#define QUADS 3
/* Bob's: a neighbour within this share of the centre counts as equal. */
#define TIE_TOLERANCE 1e-5
/* A step between two frames of a window may be this many periods. Any stream at or above the
 * model's rate has a step under 4/3 of a period; the rest allows for jitter. */
#define LONGEST_STEP 1.45

/* Of 22.5, 45 and 67.5 degrees, written out because libm differs between machines. */
static const double SINES[QUADS] = {0.38268343236508977, 0.70710678118654752, 0.92387953251128676};

struct faceaa_lbp {
    faceaa_lbp_settings settings;
    int32_t width, height, reach, dimension, strip_rows;
    int32_t bin_count[FACEAA_LBP_PLANES];
    uint16_t *bins[FACEAA_LBP_PLANES];
};

typedef struct {
    uint8_t *ring; /* padded copies of the frames of one window */
    float *before, *after;
    uint8_t *groups[2][QUADS]; /* for each of the two planes in hand */
    uint32_t *tallies[2], *counts;
} workspace;

/* One plane at one radius. */
typedef struct {
    int plane, column_radius;
    ptrdiff_t column_step;
    float *histogram;
    uint16_t *bins;
} plane_job;

static int margin_of(const faceaa_lbp_settings *settings, int index) {
    const int radius_t = settings->radius_count ? settings->radii_t[index] : 0;
    return max_int(max_int(settings->radius_x, settings->radius_y), radius_t);
}

static int radius_is_sound(int32_t radius) {
    return radius >= 1 && radius <= FACEAA_LBP_MAX_RADIUS;
}

static int settings_are_sound(const faceaa_lbp_settings *settings) {
    int sound = radius_is_sound(settings->radius_x) && radius_is_sound(settings->radius_y) &&
                settings->radius_count >= 0 && settings->radius_count <= FACEAA_LBP_MAX_RADII;
    for (int i = 0; sound && i < settings->radius_count; i++)
        sound = radius_is_sound(settings->radii_t[i]);
    int planes = 0;
    for (int plane = 0; sound && plane < FACEAA_LBP_PLANES; plane++) {
        const int32_t points = settings->points[plane], mapping = settings->mapping[plane];
        if (!points) continue;
        planes++;
        sound = (points == 4 || points == 8 || (points == 16 && settings->circular[plane])) &&
                mapping >= 0 && mapping < FACEAA_LBP_MAPPINGS &&
                (plane == FACEAA_LBP_XY || settings->radius_count);
    }
    return sound && planes;
}

faceaa_status faceaa_lbp_create(const faceaa_lbp_settings *settings, int32_t width, int32_t height,
                                faceaa_lbp **created) {
    *created = NULL;
    if (!settings_are_sound(settings)) return FACEAA_ERROR_ARGUMENT;
    int margin = margin_of(settings, 0);
    for (int i = 1; i < settings->radius_count; i++)
        margin = max_int(margin, margin_of(settings, i));
    if (min_int(width, height) <= 2 * margin) return FACEAA_ERROR_ARGUMENT;
    if (max_int(width, height) > FACEAA_MAX_SIDE || width * height > FACEAA_MAX_PIXELS)
        return FACEAA_ERROR_LIMIT;

    size_t entries = 0;
    for (int plane = 0; plane < FACEAA_LBP_PLANES; plane++)
        entries += (size_t)1 << settings->points[plane];
    faceaa_lbp *lbp = calloc(1, sizeof *lbp + entries * sizeof(uint16_t));
    if (!lbp) return FACEAA_ERROR_MEMORY;
    lbp->settings = *settings;
    lbp->width = width;
    lbp->height = height;
    lbp->reach = settings->radius_count ? margin : 0;
    lbp->strip_rows = min_int(height, max_int(STRIP_PIXELS / width, 4 * settings->radius_y));
    uint16_t *table = (uint16_t *)(lbp + 1);
    for (int plane = 0; plane < FACEAA_LBP_PLANES; plane++) {
        const int points = settings->points[plane];
        if (!points) continue;
        lbp->bins[plane] = table;
        lbp->bin_count[plane] = faceaa_lbp_fill_bins(points, settings->mapping[plane], table);
        lbp->dimension +=
            lbp->bin_count[plane] * (plane == FACEAA_LBP_XY ? 1 : settings->radius_count);
        table += (size_t)1 << points;
    }
    *created = lbp;
    return FACEAA_OK;
}

void faceaa_lbp_free(faceaa_lbp *lbp) { free(lbp); }
int32_t faceaa_lbp_dimension(const faceaa_lbp *lbp) { return lbp->dimension; }
int32_t faceaa_lbp_reach(const faceaa_lbp *lbp) { return lbp->reach; }

static size_t slot_bytes(const faceaa_lbp *lbp) {
    return round_up((size_t)lbp->width * lbp->height + LBP_PADDING, FACEAA_ALIGNMENT);
}
static size_t ring_bytes(const faceaa_lbp *lbp) { return slot_bytes(lbp) * (2 * lbp->reach + 1); }
static size_t group_bytes(const faceaa_lbp *lbp) {
    return (size_t)lbp->strip_rows * lbp->width + LBP_PADDING;
}
static size_t blend_bytes(const faceaa_lbp *lbp) {
    const size_t halo =
        (size_t)max_int(lbp->settings.radius_y * lbp->width, lbp->settings.radius_x);
    return round_up(group_bytes(lbp) + 2 * halo, FACEAA_ALIGNMENT) * sizeof(float);
}
static size_t tally_bytes(const faceaa_lbp *lbp) {
    const int most_bins = max_int(lbp->bin_count[0], max_int(lbp->bin_count[1], lbp->bin_count[2]));
    return (size_t)max_int(TALLIES * 256, 2 * most_bins) * sizeof(uint32_t);
}

size_t faceaa_lbp_scratch_bytes(const faceaa_lbp *lbp) {
    return faceaa_carved_bytes(ring_bytes(lbp)) + 2 * faceaa_carved_bytes(blend_bytes(lbp)) +
           2 * QUADS * faceaa_carved_bytes(group_bytes(lbp)) +
           3 * faceaa_carved_bytes(tally_bytes(lbp));
}

static workspace carve_workspace(const faceaa_lbp *lbp, void *scratch) {
    workspace space;
    space.before = faceaa_carve(&scratch, blend_bytes(lbp));
    space.after = faceaa_carve(&scratch, blend_bytes(lbp));
    /* After the blends, so that a pointer some rows above a frame is still inside the block. */
    space.ring = faceaa_carve(&scratch, ring_bytes(lbp));
    space.counts = faceaa_carve(&scratch, tally_bytes(lbp));
    for (int job = 0; job < 2; job++) {
        space.tallies[job] = faceaa_carve(&scratch, tally_bytes(lbp));
        for (int group = 0; group < QUADS; group++)
            space.groups[job][group] = faceaa_carve(&scratch, group_bytes(lbp));
    }
    return space;
}

static void tally_short_codes(const uint8_t *restrict codes, int count,
                              uint32_t *restrict tallies) {
    int x = 0;
    for (; x + 2 * TALLIES <= count; x += 2 * TALLIES)
        for (int k = 0; k < 2 * TALLIES; k++) tallies[k % TALLIES * 256 + codes[x + k]]++;
    for (; x < count; x++) tallies[x % TALLIES * 256 + codes[x]]++;
}

/* 65,536 codes are too many to fold afterwards, so these go straight to their bins. */
static void tally_long_codes(const uint8_t *high, const uint8_t *low, int count,
                             const uint16_t *bins, uint32_t *restrict tallies) {
    int x = 0;
    for (; x + 2 <= count; x += 2)
        for (int k = 0; k < 2; k++) tallies[2 * bins[high[x + k] << 8 | low[x + k]] + k]++;
    if (x < count) tallies[2 * bins[high[x] << 8 | low[x]]]++;
}

static void write_histogram(const faceaa_lbp *lbp, const plane_job *job, uint32_t *tallies,
                            int total, uint32_t *counts) {
    const int points = lbp->settings.points[job->plane], bin_count = lbp->bin_count[job->plane];
    if (points == 16) {
        for (int bin = 0; bin < bin_count; bin++)
            counts[bin] = tallies[2 * bin] + tallies[2 * bin + 1];
    } else {
        const uint16_t *bins = lbp->bins[job->plane];
        memset(counts, 0, (size_t)bin_count * sizeof *counts);
        for (int code = 0; code < 256; code++)
            for (int k = 1; k < TALLIES; k++) tallies[code] += tallies[k * 256 + code];
        /* Most codes share bin 0; taking it as the remainder spares a long chain of increments. */
        int rest = total;
        for (int code = 0; code < 1 << points; code++) {
            if (!bins[code]) continue;
            counts[bins[code]] += tallies[code];
            rest -= (int)tallies[code];
        }
        counts[0] = (uint32_t)rest;
    }
    for (int bin = 0; bin < bin_count; bin++)
        job->histogram[bin] = (float)(int32_t)counts[bin] / (float)total;
}

static int uses_quad(const faceaa_lbp_settings *settings, int plane, int quad) {
    return settings->circular[plane] && settings->points[plane] >= (quad == 1 ? 8 : 16);
}

/* Interpolates along the rows of the planes once for XT and YT together, then along each one's
 * columns. `rows[r]` is the image r rows from the centre's. */
static void compare_quads(const faceaa_lbp *lbp, const workspace *space, const uint8_t *const *rows,
                          int row_radius, const plane_job *jobs, int job_count, ptrdiff_t start,
                          int count) {
    const struct faceaa_lbp_kernels *kernels = faceaa_lbp_kernels();
    const ptrdiff_t phase_stride = (ptrdiff_t)(blend_bytes(lbp) / sizeof(float) / 4);
    int halo = 0;
    for (int j = 0; j < job_count; j++)
        halo = max_int(halo, jobs[j].column_radius * (int)jobs[j].column_step);
    for (int quad = 0; quad < QUADS; quad++) {
        const int row = (int)(row_radius * SINES[quad]);
        const float down = (float)(row_radius * SINES[quad] - row);
        for (int j = 0, blended = 0; j < job_count; j++) {
            if (!uses_quad(&lbp->settings, jobs[j].plane, quad)) continue;
            if (!blended++) {
                for (int side = -1; side <= 1; side += 2)
                    kernels->blend(rows[side * row] + start - halo,
                                   rows[side * (row + 1)] + start - halo, down, count + 2 * halo,
                                   side < 0 ? space->before : space->after, phase_stride);
            }
            const double position = jobs[j].column_radius * SINES[QUADS - 1 - quad];
            const int column = (int)position;
            const double across = position - column;
            const faceaa_lbp_quad samples = {space->before,
                                             space->after,
                                             phase_stride,
                                             halo,
                                             column * jobs[j].column_step,
                                             (column + 1) * jobs[j].column_step,
                                             (float)((1 - across) / across),
                                             (float)(1 / (across * (1 + TIE_TOLERANCE)))};
            kernels->compare_quad(rows[0] + start, &samples, count, space->groups[j][quad]);
        }
    }
}

/* Returns the low bytes of the codes. With 16 points, groups[1] is left with the high bytes. */
static uint8_t *finish_codes(const faceaa_lbp *lbp, uint8_t *const *groups,
                             const uint8_t *const *rows, int row_radius, const plane_job *job,
                             ptrdiff_t start, int count) {
    const struct faceaa_lbp_kernels *kernels = faceaa_lbp_kernels();
    const int points = lbp->settings.points[job->plane];
    const ptrdiff_t side = job->column_radius * job->column_step;
    const uint8_t *centre = rows[0] + start, *up = rows[-row_radius] + start,
                  *down = rows[row_radius] + start;
    uint8_t *low = groups[points == 16 ? 2 : 1];
    if (points == 16) kernels->join(groups[0], count, groups[1]);
    if (points == 8 && !lbp->settings.circular[job->plane]) {
        const uint8_t *const corners[4] = {up - side, up + side, down - side, down + side};
        kernels->compare_pixels(centre, corners, count, 0, low);
    }
    const uint8_t *const axes[4] = {up, centre + side, down, centre - side};
    kernels->compare_pixels(centre, axes, count, points > 4, low);
    return low;
}

static void describe_planes(const faceaa_lbp *lbp, const workspace *space,
                            const uint8_t *const *rows, int row_radius, int margin, plane_job *jobs,
                            int job_count) {
    const int width = lbp->width, columns = width - 2 * margin, end = lbp->height - margin;
    for (int j = 0; j < job_count; j++) memset(space->tallies[j], 0, tally_bytes(lbp));
    for (int top = margin; top < end; top += lbp->strip_rows) {
        const int strip_rows = min_int(lbp->strip_rows, end - top),
                  count = strip_rows * width - 2 * margin;
        const ptrdiff_t start = (ptrdiff_t)top * width + margin;
        compare_quads(lbp, space, rows, row_radius, jobs, job_count, start, count);
        for (int j = 0; j < job_count; j++) {
            const uint8_t *low =
                finish_codes(lbp, space->groups[j], rows, row_radius, jobs + j, start, count);
            const uint8_t *high =
                lbp->settings.points[jobs[j].plane] == 16 ? space->groups[j][1] : NULL;
            const uint16_t *bins = lbp->bins[jobs[j].plane];
            for (int at = 0; at < count; at += width) {
                if (high)
                    tally_long_codes(high + at, low + at, columns, bins, space->tallies[j]);
                else
                    tally_short_codes(low + at, columns, space->tallies[j]);
                for (int x = 0; jobs[j].bins && x < columns; x++)
                    *jobs[j].bins++ = bins[(high ? high[at + x] << 8 : 0) | low[at + x]];
            }
        }
    }
    for (int j = 0; j < job_count; j++)
        write_histogram(lbp, jobs + j, space->tallies[j], columns * (end - margin), space->counts);
}

static uint16_t *take_bins(const faceaa_lbp *lbp, int margin, uint16_t **bins) {
    uint16_t *taken = *bins;
    if (taken) *bins += (size_t)(lbp->width - 2 * margin) * (lbp->height - 2 * margin);
    return taken;
}

/* `frames[t]` is the frame t steps from the centre. */
static void describe_window(const faceaa_lbp *lbp, const workspace *space,
                            const uint8_t *const *frames, float *features, uint16_t **bins) {
    const faceaa_lbp_settings *settings = &lbp->settings;
    if (settings->points[FACEAA_LBP_XY]) {
        const uint8_t *rows[2 * FACEAA_LBP_MAX_RADIUS + 1];
        const int radius = settings->radius_y, margin = margin_of(settings, 0);
        for (int r = -radius; r <= radius; r++) rows[radius + r] = frames[0] + r * lbp->width;
        plane_job job = {FACEAA_LBP_XY, settings->radius_x, 1, features,
                         take_bins(lbp, margin, bins)};
        describe_planes(lbp, space, rows + radius, radius, margin, &job, 1);
    }
    float *xt = features + lbp->bin_count[FACEAA_LBP_XY];
    float *yt = xt + lbp->bin_count[FACEAA_LBP_XT] * settings->radius_count;
    for (int i = 0; i < settings->radius_count; i++) {
        const int margin = margin_of(settings, i);
        plane_job jobs[2];
        int count = 0;
        if (settings->points[FACEAA_LBP_XT])
            jobs[count++] =
                (plane_job){FACEAA_LBP_XT, settings->radius_x, 1,
                            xt + i * lbp->bin_count[FACEAA_LBP_XT], take_bins(lbp, margin, bins)};
        if (settings->points[FACEAA_LBP_YT])
            jobs[count++] =
                (plane_job){FACEAA_LBP_YT, settings->radius_y, lbp->width,
                            yt + i * lbp->bin_count[FACEAA_LBP_YT], take_bins(lbp, margin, bins)};
        if (count) describe_planes(lbp, space, frames, settings->radii_t[i], margin, jobs, count);
    }
}

void faceaa_lbp_describe(const faceaa_lbp *lbp, const uint8_t *volume, size_t frame_count,
                         void *scratch, float *features, uint16_t *bins) {
    const workspace space = carve_workspace(lbp, scratch);
    const size_t pixels = (size_t)lbp->width * lbp->height, length = 2 * (size_t)lbp->reach + 1;
    const uint8_t *window[2 * FACEAA_LBP_MAX_RADIUS + 1] = {0};
    for (size_t t = 0; t < frame_count; t++) {
        uint8_t *slot = space.ring + t % length * slot_bytes(lbp);
        memcpy(slot, volume + t * pixels, pixels);
        memset(slot + pixels, 0, LBP_PADDING);
        memmove(window, window + 1, (length - 1) * sizeof *window);
        window[length - 1] = slot;
        if (t + 1 < length) continue;
        describe_window(lbp, &space, window + lbp->reach, features, &bins);
        features += lbp->dimension;
    }
}

static void fit_span(int32_t *start, int32_t *length, int32_t limit) {
    const int64_t end = (int64_t)*start + *length;
    *start = clamp_int(*start, 0, limit);
    *length = end < *start ? 0 : (int32_t)(end < limit ? end : limit) - *start;
}

int faceaa_lbp_fit_box(faceaa_box *box, int32_t width, int32_t height) {
    fit_span(&box->x, &box->width, width);
    fit_span(&box->y, &box->height, height);
    return min_int(box->width, box->height) >= FACEAA_LBP_MIN_FACE;
}

void faceaa_lbp_crop(const faceaa_image *gray, faceaa_box box, uint8_t *crop) {
    faceaa_lbp_kernels()->crop(gray, box, crop);
}

faceaa_lbp_step faceaa_lbp_next_step(double frame_rate, double since_taken, double since_seen) {
    if (!(since_seen > 0 && since_taken * frame_rate <= LONGEST_STEP)) return FACEAA_LBP_GAP;
    /* Wait if the next frame is likely to fall nearer to one period. */
    return (since_taken + since_seen / 2) * frame_rate < 1 ? FACEAA_LBP_SKIP : FACEAA_LBP_TAKE;
}
