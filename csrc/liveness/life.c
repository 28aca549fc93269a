/* Turns changes between pairs of frames into signs of life. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "liveness/life_change.h"

/* Lids stay down for about 0.1 s, so frames closer than this add nothing. */
#define SHORTEST_STEP_SECONDS 0.035
#define KEEP_SECONDS 0.19    /* between two kept snapshots: every frame at 5 fps */
#define CLOSING_SECONDS 0.1  /* the time that lids take to fall */
#define BLINK_SECONDS 0.7    /* the longest that they stay down in a slow blink */
#define MOVEMENT_SECONDS 3.0 /* from one movement to the next: about a line of reading */

enum { KEPT_SNAPSHOTS = 8 };
/* Slow movements show only against these older snapshots, counted back from the newest. */
static const int SLOW_LAGS[] = {2, KEPT_SNAPSHOTS - 1};

#define BIT(output) (1u << (output))
#define EYES_MOVED                                                                                 \
    (BIT(LIFE_LID_FELL) | BIT(LIFE_LID_ROSE) | BIT(LIFE_IRIS_WENT_LEFT) | BIT(LIFE_IRIS_WENT_RIGHT))

typedef struct {
    uint8_t patches[LIFE_PARTS][LIFE_AREA];
    double time;
} snapshot;

/* Parts that must all change in the same way. */
typedef struct {
    faceaa_life_part first, last;
    unsigned outputs, sign;
} region;

enum { EYES, LIPS, REGIONS };
static const region REGION[REGIONS] = {
    {LIFE_LEFT_EYE, LIFE_RIGHT_EYE, EYES_MOVED, FACEAA_SIGN_GAZE},
    {LIFE_MOUTH, LIFE_MOUTH, BIT(LIFE_LIPS_MOVED), FACEAA_SIGN_MOUTH}};

struct faceaa_life {
    const faceaa_life_model *model;
    void *scratch;
    int16_t input[LIFE_AREA * LIFE_CHANNELS];
    uint32_t track;
    double last_time;
    /* Here and below, a time of minus infinity marks no snapshot. */
    snapshot kept[KEPT_SNAPSHOTS]; /* a ring */
    int newest;
    snapshot shut;                  /* the latest with both eyes newly shut */
    snapshot movements[REGIONS][2]; /* before and after the latest movement */
};

/* The frame under way. */
typedef struct {
    const faceaa_image *gray;
    const faceaa_face *face;
    double time;
} moment;

faceaa_status faceaa_life_model_load(const void *bytes, size_t size, faceaa_life_model **loaded) {
    faceaa_life_model *model = calloc(1, sizeof *model);
    *loaded = NULL;
    if (!model) return FACEAA_ERROR_MEMORY;
    faceaa_status status = faceaa_pack_open(&model->pack, bytes, size, "life", 1);
    if (!status) status = faceaa_network_load(&model->network, &model->pack);
    if (!status) {
        const faceaa_network *network = &model->network;
        model->thresholds = faceaa_pack_exact(&model->pack, "thresholds", FACEAA_F32, LIFE_OUTPUTS);
        if (!model->thresholds || network->width != LIFE_SIDE || network->height != LIFE_SIDE ||
            network->channels != LIFE_CHANNELS || network->output_count < LIFE_OUTPUTS)
            status = FACEAA_ERROR_DAMAGED;
    }
    if (status)
        faceaa_life_model_free(model);
    else
        *loaded = model;
    return status;
}

void faceaa_life_model_free(faceaa_life_model *model) {
    if (model) faceaa_pack_close(&model->pack);
    free(model);
}

faceaa_status faceaa_life_create(const faceaa_life_model *model, faceaa_life **created) {
    *created = NULL;
    if (!model) return FACEAA_ERROR_ARGUMENT;
    faceaa_life *life = calloc(1, sizeof *life + faceaa_life_scratch_bytes() +
                                      faceaa_network_scratch_bytes(&model->network));
    if (!life) return FACEAA_ERROR_MEMORY;
    life->model = model;
    life->scratch = life + 1;
    faceaa_life_reset(life);
    *created = life;
    return FACEAA_OK;
}

void faceaa_life_free(faceaa_life *life) { free(life); }

void faceaa_life_reset(faceaa_life *life) {
    life->newest = 0;
    life->last_time = life->shut.time = -INFINITY;
    for (int index = 0; index < KEPT_SNAPSHOTS; index++) life->kept[index].time = -INFINITY;
    for (int index = 0; index < REGIONS; index++) life->movements[index][1].time = -INFINITY;
}

static const snapshot *kept_snapshot(const faceaa_life *life, int lag) {
    return life->kept + (life->newest + KEPT_SNAPSHOTS - lag) % KEPT_SNAPSHOTS;
}

static void take_snapshot(faceaa_life *life, const moment *now, faceaa_life_part first,
                          faceaa_life_part last, snapshot *taken) {
    for (faceaa_life_part part = first; part <= last; part++)
        faceaa_life_sample(now->gray, now->face, part, taken->patches[part], life->scratch);
    taken->time = now->time;
}

/* Those of the `wanted` outputs that every part of the region shows, since an earlier snapshot. */
static unsigned changes(faceaa_life *life, const moment *now, int where, const snapshot *before,
                        unsigned wanted) {
    for (faceaa_life_part part = REGION[where].first; part <= REGION[where].last && wanted;
         part++) {
        if (!faceaa_life_change(before->patches[part], now->gray, now->face, part, life->input,
                                life->scratch))
            return 0;
        const float *odds = faceaa_network_run(&life->model->network, life->input, life->scratch);
        for (int output = 0; output < LIFE_OUTPUTS; output++)
            if (!(odds[output] > life->model->thresholds[output])) wanted &= ~BIT(output);
    }
    return wanted;
}

/* Notes that a region has moved since `before`. It is a sign only if the region is now unlike both
 * ends of its last movement: two photos, shown in turn, have no third state. */
static unsigned note_movement(faceaa_life *life, const moment *now, int where,
                              const snapshot *before) {
    const region *moved = REGION + where;
    snapshot *ends = life->movements[where];
    if (now->time - ends[1].time <= MOVEMENT_SECONDS &&
        changes(life, now, where, ends + 1, moved->outputs) &&
        changes(life, now, where, ends, moved->outputs))
        return moved->sign;
    ends[0] = *before;
    take_snapshot(life, now, moved->first, moved->last, ends + 1);
    return 0;
}

static unsigned watch_eyes(faceaa_life *life, const moment *now) {
    if (now->time - life->shut.time <= BLINK_SECONDS &&
        changes(life, now, EYES, &life->shut, BIT(LIFE_EYE_OPENED)))
        return FACEAA_SIGN_BLINK;
    const snapshot *before =
        kept_snapshot(life, now->time - kept_snapshot(life, 0)->time < CLOSING_SECONDS);
    if (isinf(before->time)) return 0;
    const unsigned seen = changes(life, now, EYES, before, EYES_MOVED | BIT(LIFE_EYE_SHUT));
    if (seen & BIT(LIFE_EYE_SHUT))
        take_snapshot(life, now, LIFE_LEFT_EYE, LIFE_RIGHT_EYE, &life->shut);
    return seen & EYES_MOVED ? note_movement(life, now, EYES, before) : 0;
}

static unsigned watch_region(faceaa_life *life, const moment *now, int where, int lag) {
    const snapshot *before = kept_snapshot(life, lag);
    if (isinf(before->time) || !changes(life, now, where, before, REGION[where].outputs)) return 0;
    return note_movement(life, now, where, before);
}

unsigned faceaa_life_update(faceaa_life *life, const faceaa_image *gray, const faceaa_face *face,
                            double time) {
    if (faceaa_check_image(gray, 1) || !isfinite(time)) return 0;
    const double elapsed = time - life->last_time;
    if (face->track != life->track || elapsed < 0 || elapsed > FACEAA_LONGEST_GAP_SECONDS)
        faceaa_life_reset(life);
    else if (elapsed < SHORTEST_STEP_SECONDS)
        return 0;
    life->track = face->track;
    life->last_time = time;

    const moment now = {gray, face, time};
    unsigned signs = watch_eyes(life, &now);
    if (time - kept_snapshot(life, 0)->time >= KEEP_SECONDS) {
        /* The two slow lags take turns. */
        const int turn = life->newest % 2;
        if (!signs) signs = watch_region(life, &now, EYES, SLOW_LAGS[turn]);
        if (!signs) signs = watch_region(life, &now, LIPS, 0);
        if (!signs) signs = watch_region(life, &now, LIPS, SLOW_LAGS[!turn]);
        life->newest = (life->newest + 1) % KEPT_SNAPSHOTS;
        take_snapshot(life, &now, LIFE_LEFT_EYE, LIFE_MOUTH, life->kept + life->newest);
    }
    if (signs) faceaa_life_reset(life);
    return signs;
}
