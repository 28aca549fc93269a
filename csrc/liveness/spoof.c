#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/luma.h"
#include "base/pack.h"

#define SPOOF_VERSION 1
#define CROP_BYTES (FACEAA_LBP_CROP_SIDE * FACEAA_LBP_CROP_SIDE)

/* Windows closer together than this are near copies, so frames between them can be skipped. */
#define BURST_SECONDS 0.25
/* These are design choices, in seconds of full evidence; no real attack footage was at hand. */
/* Long enough to ride out a turn of the head or a change of exposure. */
#define ATTACK_SECONDS 2.0f
#define LIVE_SECONDS 0.7f /* three bursts, so that one lucky window proves nothing */
#define MOST_CREDIT_SECONDS 1.0f
#define FRESH_SECONDS 1.0 /* how long a live verdict outlasts the end of the window after it */

/* The surroundings of the face in a frame that came before its window's centre. */
typedef struct {
    faceaa_box box;
    const uint8_t *pixels;
} kept_region;

struct faceaa_spoof {
    faceaa_spoof_settings settings;
    faceaa_spoof_scorer scorer;
    void *context;
    faceaa_lbp *lbp;
    int reach;
    void *scratch;
    uint8_t *crops, *region_memory;
    float *features, *weights;
    size_t region_bytes;
    kept_region regions[FACEAA_LBP_MAX_RADIUS];

    int32_t width, height;
    uint32_t track;
    int taken; /* frames of the window so far */
    int lacks_frames;
    faceaa_box box;
    double seen_time, taken_time, next_burst_time, scored_time;
    float credit_seconds, attack_seconds;
};

static faceaa_status score_linearly(void *context, const float *features, int32_t dimension,
                                    float *score) {
    const faceaa_spoof *check = context;
    double sum = check->settings.bias;
    for (int i = 0; i < dimension; i++) sum += (double)check->weights[i] * features[i];
    *score = (float)sum;
    return FACEAA_OK;
}

static faceaa_status allocate(faceaa_spoof *check) {
    const faceaa_spoof_settings *settings = &check->settings;
    const faceaa_status status =
        faceaa_lbp_create(&settings->lbp, FACEAA_LBP_CROP_SIDE, FACEAA_LBP_CROP_SIDE, &check->lbp);
    if (status) return status;
    if (settings->dimension != faceaa_lbp_dimension(check->lbp)) return FACEAA_ERROR_MISMATCH;
    const size_t vector_bytes = (size_t)settings->dimension * sizeof(float);
    check->reach = faceaa_lbp_reach(check->lbp);
    check->scratch = malloc(faceaa_lbp_scratch_bytes(check->lbp));
    check->crops = malloc((size_t)(2 * check->reach + 1) * CROP_BYTES);
    check->features = malloc(vector_bytes);
    if (!check->scratch || !check->crops || !check->features) return FACEAA_ERROR_MEMORY;
    if (!settings->weights) return check->scorer ? FACEAA_OK : FACEAA_ERROR_MISMATCH;
    if (!(check->weights = malloc(vector_bytes))) return FACEAA_ERROR_MEMORY;
    check->settings.weights = memcpy(check->weights, settings->weights, vector_bytes);
    check->scorer = score_linearly;
    check->context = check;
    return FACEAA_OK;
}

faceaa_status faceaa_spoof_create(const faceaa_spoof_settings *settings, faceaa_spoof_scorer scorer,
                                  void *context, faceaa_spoof **created) {
    *created = NULL;
    if (!(settings->frame_rate >= 1 && settings->frame_rate <= 1000 &&
          isfinite(settings->threshold) && settings->score_scale > 0 &&
          isfinite(settings->score_scale)))
        return FACEAA_ERROR_ARGUMENT;
    faceaa_spoof *check = calloc(1, sizeof *check);
    if (!check) return FACEAA_ERROR_MEMORY;
    check->settings = *settings;
    check->scorer = scorer;
    check->context = context;
    faceaa_spoof_reset(check);
    const faceaa_status status = allocate(check);
    if (status)
        faceaa_spoof_free(check);
    else
        *created = check;
    return status;
}

faceaa_status faceaa_spoof_load(const void *bytes, size_t size, faceaa_spoof_scorer scorer,
                                void *context, faceaa_spoof **check) {
    *check = NULL;
    faceaa_pack pack;
    faceaa_status status = faceaa_pack_open(&pack, bytes, size, "spoof", SPOOF_VERSION);
    if (status) return status;
    faceaa_spoof_settings settings = {0};
    const void *lbp =
        faceaa_pack_exact(&pack, "lbp", FACEAA_I32, sizeof settings.lbp / sizeof(int32_t));
    const int32_t *dimension = faceaa_pack_exact(&pack, "dimension", FACEAA_I32, 1);
    const float *rule = faceaa_pack_exact(&pack, "rule", FACEAA_F32, 3);
    size_t count;
    const float *linear = faceaa_pack_find(&pack, "linear", FACEAA_F32, &count);
    status = FACEAA_ERROR_DAMAGED;
    if (lbp && dimension && rule && *dimension > 0 &&
        (!linear || count == (size_t)*dimension + 1)) {
        memcpy(&settings.lbp, lbp, sizeof settings.lbp);
        settings.frame_rate = rule[0];
        settings.threshold = rule[1];
        settings.score_scale = rule[2];
        settings.dimension = *dimension;
        settings.weights = linear;
        settings.bias = linear ? linear[*dimension] : 0;
        status = faceaa_spoof_create(&settings, scorer, context, check);
    }
    faceaa_pack_close(&pack);
    return status;
}

void faceaa_spoof_free(faceaa_spoof *check) {
    if (!check) return;
    faceaa_lbp_free(check->lbp);
    free(check->scratch);
    free(check->crops);
    free(check->region_memory);
    free(check->features);
    free(check->weights);
    free(check);
}

void faceaa_spoof_reset(faceaa_spoof *check) {
    check->taken = check->lacks_frames = 0;
    check->seen_time = check->next_burst_time = check->scored_time = -INFINITY;
    check->credit_seconds = check->attack_seconds = 0;
}

/* The centre frame's box is not known yet, so keep a quarter of a face more on every side. */
static faceaa_status keep_region(faceaa_spoof *check, const faceaa_image *gray, faceaa_box box) {
    const size_t frame_bytes = (size_t)gray->width * gray->height;
    if (frame_bytes > check->region_bytes) { /* only at a window's first frame: sizes never mix */
        free(check->region_memory);
        check->region_memory = calloc((size_t)check->reach, frame_bytes);
        check->region_bytes = check->region_memory ? frame_bytes : 0;
        if (!check->region_memory) return FACEAA_ERROR_MEMORY;
    }
    const int extra = max_int(box.width, box.height) / 4;
    box = (faceaa_box){box.x - extra, box.y - extra, box.width + 2 * extra, box.height + 2 * extra};
    faceaa_lbp_fit_box(&box, gray->width, gray->height);
    uint8_t *pixels = check->region_memory + check->taken * check->region_bytes;
    for (int y = 0; y < box.height; y++)
        faceaa_luma_copy(gray, box.x, box.y + y, box.width, pixels + y * box.width);
    check->regions[check->taken] = (kept_region){box, pixels};
    return FACEAA_OK;
}

/* Returns 0 if the face has moved out of a kept region. */
static int crop_kept_regions(faceaa_spoof *check) {
    for (int t = 0; t < check->reach; t++) {
        const faceaa_box kept = check->regions[t].box;
        const faceaa_box box = {check->box.x - kept.x, check->box.y - kept.y, check->box.width,
                                check->box.height};
        if (box.x < 0 || box.y < 0 || box.x + box.width > kept.width ||
            box.y + box.height > kept.height)
            return 0;
        const faceaa_image region = {check->regions[t].pixels, kept.width, kept.width, kept.height,
                                     1};
        faceaa_lbp_crop(&region, box, check->crops + t * CROP_BYTES);
    }
    return 1;
}

static double window_seconds(const faceaa_spoof *check) {
    return (2 * check->reach + 1) / (double)check->settings.frame_rate;
}

static faceaa_status score_window(faceaa_spoof *check, double time) {
    faceaa_lbp_describe(check->lbp, check->crops, (size_t)(2 * check->reach + 1), check->scratch,
                        check->features, NULL);
    float score = NAN;
    const faceaa_status status =
        check->scorer(check->context, check->features, check->settings.dimension, &score);
    if (status || !isfinite(score)) return status ? status : FACEAA_ERROR_CALLBACK;

    /* A window speaks for the time since the last, but not for a pause, and never decides alone. */
    const double usual = fmax(BURST_SECONDS, window_seconds(check)),
                 elapsed = time - check->scored_time;
    const float seconds = (float)fmin(elapsed < 1.5 * usual ? elapsed : usual, 0.9 * LIVE_SECONDS);
    const float evidence =
        seconds *
        clamp_float((score - check->settings.threshold) / check->settings.score_scale, -1, 1);
    check->credit_seconds = clamp_float(check->credit_seconds + evidence, 0, MOST_CREDIT_SECONDS);
    check->attack_seconds = clamp_float(check->attack_seconds - evidence, 0, ATTACK_SECONDS);
    check->scored_time = time;
    check->lacks_frames = 0;
    return FACEAA_OK;
}

static faceaa_status take_frame(faceaa_spoof *check, const faceaa_image *gray, faceaa_box box,
                                double time) {
    if (!check->taken) check->next_burst_time = time + BURST_SECONDS;
    check->taken_time = time;
    if (check->taken < check->reach) {
        const faceaa_status status = keep_region(check, gray, box);
        check->taken++;
        return status;
    }
    if (check->taken == check->reach) {
        check->box = box;
        if (!crop_kept_regions(check)) {
            check->taken = 0;
            return FACEAA_OK;
        }
    }
    faceaa_lbp_crop(gray, check->box, check->crops + check->taken * CROP_BYTES);
    if (check->taken++ < 2 * check->reach) return FACEAA_OK;
    check->taken = 0;
    return score_window(check, time);
}

static faceaa_status follow(faceaa_spoof *check, const faceaa_image *gray, const faceaa_face *face,
                            double time) {
    const double since_seen = time - check->seen_time;
    check->seen_time = time;
    faceaa_box box = face ? face->box : (faceaa_box){0};
    const int usable = face && faceaa_lbp_fit_box(&box, gray->width, gray->height);
    /* Credit belongs to one track. Suspicion stays, or losing the face would clear it. */
    if (!usable || face->track != check->track || gray->width != check->width ||
        gray->height != check->height) {
        check->taken = 0;
        check->credit_seconds = 0;
    }
    if (!usable) {
        check->lacks_frames = 0;
        return FACEAA_OK;
    }
    check->track = face->track;
    check->width = gray->width;
    check->height = gray->height;
    if (time - check->scored_time > FRESH_SECONDS + window_seconds(check))
        check->credit_seconds = 0;

    if (check->taken) {
        const faceaa_lbp_step step =
            faceaa_lbp_next_step(check->settings.frame_rate, time - check->taken_time, since_seen);
        if (step == FACEAA_LBP_SKIP) return FACEAA_OK;
        if (step == FACEAA_LBP_GAP) {
            check->taken = 0;
            check->lacks_frames = 1;
        }
    } else if (time < check->next_burst_time) {
        return FACEAA_OK;
    }
    return take_frame(check, gray, box, time);
}

faceaa_status faceaa_spoof_update(faceaa_spoof *check, const faceaa_image *gray,
                                  const faceaa_face *face, double time,
                                  faceaa_spoof_verdict *verdict) {
    faceaa_status status = faceaa_check_image(gray, 1);
    const int advances = isfinite(time) && time > check->seen_time;
    if (!status && advances && check->attack_seconds < ATTACK_SECONDS)
        status = follow(check, gray, face, time);
    if (status) {
        check->taken = 0;
        check->credit_seconds = 0;
    }
    *verdict = check->attack_seconds >= ATTACK_SECONDS             ? FACEAA_SPOOF_ATTACK
               : advances && check->credit_seconds >= LIVE_SECONDS ? FACEAA_SPOOF_LIVE
                                                                   : FACEAA_SPOOF_UNDECIDED;
    return status;
}

double faceaa_spoof_next_frame_time(const faceaa_spoof *check) {
    return check->taken ? check->seen_time : fmax(check->seen_time, check->next_burst_time);
}

int faceaa_spoof_lacks_frames(const faceaa_spoof *check) { return check->lacks_frames; }

float faceaa_spoof_suspicion(const faceaa_spoof *check) {
    return check->attack_seconds / ATTACK_SECONDS;
}
