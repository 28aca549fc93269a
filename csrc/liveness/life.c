/* Turns changes between pairs of frames into signs of life. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "liveness/life_change.h"
#include "liveness/life_head.h"

/* Lids stay down for about 0.1 s, so frames closer than this add nothing. */
#define SHORTEST_STEP_SECONDS 0.035
#define KEEP_SECONDS 0.19    /* between two kept snapshots: every frame at 5 fps */
#define CLOSING_SECONDS 0.1  /* the time that lids take to fall */
#define BLINK_SECONDS 0.7    /* the longest that they stay down in a slow blink */
#define MOVEMENT_SECONDS 3.0 /* from one movement to the next: about a line of reading */
/* A part that has slid against the face gives no sign for this long, as it can slide back. */
#define LOOSE_SECONDS 10.0
/* Lips are the easiest part to lend to a photo, so they count for this long at a stretch. Anyone
 * whose eyes show blinks far sooner, and anyone else can turn their head. */
#define MOUTH_ALONE_SECONDS 60.0
/* Lips and slow glances wait for this many portraits: time enough for a lent part to slide. */
enum { PORTRAITS_BEFORE_SLOW_SIGNS = 8 };

/* In log-odds. Glare or shade weakens one eye, so the other may make up for this much. */
#define WEAKER_EYE_LEEWAY 1.5f
/* The network's log-odds that a part is lent are averaged over about this many looks at it. One
 * live eye in twenty is above 0, so it takes this much more to refuse a part by its looks alone. */
enum { LENT_LOOKS = 8 };
#define PLAINLY_LENT_ODDS 3.0f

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
    /* These can only refuse a sign, so they outlast a reset. */
    faceaa_head head;
    double loose_times[REGIONS];
    float lent_odds[REGIONS];
    int lent_looks[REGIONS];
    double mouth_alone_since; /* the first of the mouth's signs since any other, or infinity */
    double seen_time;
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
    faceaa_life *life =
        calloc(1, sizeof *life + faceaa_life_scratch_bytes() + faceaa_portrait_scratch_bytes() +
                      faceaa_network_scratch_bytes(&model->network));
    if (!life) return FACEAA_ERROR_MEMORY;
    life->model = model;
    life->scratch = life + 1;
    faceaa_life_restart(life);
    *created = life;
    return FACEAA_OK;
}

void faceaa_life_free(faceaa_life *life) { free(life); }

static void drop_movements(faceaa_life *life) {
    life->shut.time = -INFINITY;
    for (int index = 0; index < KEPT_SNAPSHOTS; index++) life->kept[index].time = -INFINITY;
    for (int index = 0; index < REGIONS; index++) life->movements[index][1].time = -INFINITY;
}

void faceaa_life_reset(faceaa_life *life) {
    faceaa_head_interrupt(&life->head);
    drop_movements(life);
    life->newest = 0;
    life->last_time = -INFINITY;
}

void faceaa_life_restart(faceaa_life *life) {
    life->seen_time = -INFINITY; /* so the next face is a new visit */
    faceaa_life_reset(life);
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

/* Those of the `wanted` outputs that the parts of the region agree on, since an earlier snapshot.
 */
static unsigned changes(faceaa_life *life, const moment *now, int where, const snapshot *before,
                        unsigned wanted) {
    const float *thresholds = life->model->thresholds;
    float margins[LIFE_OUTPUTS] = {0};
    for (faceaa_life_part part = REGION[where].first; part <= REGION[where].last && wanted;
         part++) {
        if (!faceaa_life_change(before->patches[part], now->gray, now->face, part, life->input,
                                life->scratch))
            return 0;
        const float *odds = faceaa_network_run(&life->model->network, life->input, life->scratch);
        const float lent = odds[LIFE_PART_LENT] - thresholds[LIFE_PART_LENT];
        life->lent_looks[where] = min_int(life->lent_looks[where] + 1, LENT_LOOKS);
        life->lent_odds[where] += (lent - life->lent_odds[where]) / (float)life->lent_looks[where];
        for (int output = 0; output < LIFE_OUTPUTS; output++) {
            const float margin = odds[output] - thresholds[output];
            margins[output] += margin;
            if (!(margin > -WEAKER_EYE_LEEWAY) ||
                (part == REGION[where].last && margins[output] <= 0))
                wanted &= ~BIT(output);
        }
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
    if (life->head.count < PORTRAITS_BEFORE_SLOW_SIGNS) return 0;
    const snapshot *before = kept_snapshot(life, lag);
    if (isinf(before->time) || !changes(life, now, where, before, REGION[where].outputs)) return 0;
    return note_movement(life, now, where, before);
}

/* The sign, unless the part that gave it is loose or looks lent: somebody else's, behind or below a
 * picture. */
static unsigned if_own(faceaa_life *life, const moment *now, int where, unsigned sign) {
    faceaa_portrait portrait;
    if (!sign || !faceaa_portrait_take(now->gray, now->face, &portrait, life->scratch)) return 0;
    const faceaa_part_motion motion =
        faceaa_head_part_motion(&life->head, &portrait, where == EYES, life->scratch);
    if (motion.is_loose) life->loose_times[where] = now->time;
    life->movements[where][1].time = -INFINITY;
    if (where == EYES) life->shut.time = -INFINITY;
    const int is_firm = now->time - life->loose_times[where] > LOOSE_SECONDS;
    const int looks_own = life->lent_odds[where] <= (motion.is_alone ? 0 : PLAINLY_LENT_ODDS);
    return is_firm && looks_own ? sign : 0;
}

static unsigned watch_lips(faceaa_life *life, const moment *now, int slow_lag) {
    if (now->time - life->mouth_alone_since > MOUTH_ALONE_SECONDS) return 0;
    const unsigned sign = watch_region(life, now, LIPS, 0);
    return if_own(life, now, LIPS, sign ? sign : watch_region(life, now, LIPS, slow_lag));
}

static unsigned watch_head(faceaa_life *life, const moment *now) {
    faceaa_portrait portrait;
    if (!faceaa_portrait_take(now->gray, now->face, &portrait, life->scratch)) return 0;
    return faceaa_head_follow(&life->head, &portrait, now->time, life->scratch) ? FACEAA_SIGN_TURN
                                                                                : 0;
}

/* At a few frames a second a quick turn breaks the tracker's track, though the face is the same. */
static int is_same_face(faceaa_life *life, const moment *now) {
    faceaa_portrait portrait;
    return faceaa_portrait_take(now->gray, now->face, &portrait, life->scratch) &&
           faceaa_head_continues(&life->head, &portrait, life->scratch);
}

/* Drops what was held against an earlier face. A new track does not give the mouth more time, as
 * a hand waved over a print makes one. */
static void meet(faceaa_life *life, const moment *now) {
    const double away = now->time - life->seen_time;
    const int is_new_visit = away < 0 || away > MOUTH_ALONE_SECONDS;
    if (is_new_visit) life->mouth_alone_since = INFINITY;
    if (is_new_visit || now->face->track != life->track) {
        faceaa_head_forget(&life->head);
        life->loose_times[EYES] = life->loose_times[LIPS] = -INFINITY;
        life->lent_looks[EYES] = life->lent_looks[LIPS] = 0;
    }
    life->track = now->face->track;
    life->seen_time = life->last_time = now->time;
}

unsigned faceaa_life_update(faceaa_life *life, const faceaa_image *gray, const faceaa_face *face,
                            double time) {
    if (faceaa_check_image(gray, 1) || !isfinite(time)) return 0;
    const double elapsed = time - life->last_time;
    const moment now = {gray, face, time};
    if (elapsed < 0 || elapsed > FACEAA_LONGEST_GAP_SECONDS) {
        faceaa_life_reset(life);
    } else if (face->track != life->track) {
        drop_movements(life);
        if (is_same_face(life, &now)) life->track = face->track;
    } else if (elapsed < SHORTEST_STEP_SECONDS) {
        return 0;
    }

    meet(life, &now);
    unsigned signs = if_own(life, &now, EYES, watch_eyes(life, &now));
    if (time - kept_snapshot(life, 0)->time >= KEEP_SECONDS) {
        /* The two slow lags take turns. */
        const int turn = life->newest % 2;
        if (!signs) signs = watch_head(life, &now);
        if (!signs)
            signs = if_own(life, &now, EYES, watch_region(life, &now, EYES, SLOW_LAGS[turn]));
        if (!signs) signs = watch_lips(life, &now, SLOW_LAGS[!turn]);
        life->newest = (life->newest + 1) % KEPT_SNAPSHOTS;
        take_snapshot(life, &now, LIFE_LEFT_EYE, LIFE_MOUTH, life->kept + life->newest);
    }
    if (!signs) return 0;
    life->mouth_alone_since =
        signs == FACEAA_SIGN_MOUTH ? fmin(life->mouth_alone_since, time) : (double)INFINITY;
    /* A turn stays under way: at its far end the face is often too oblique to be verified. */
    if (signs != FACEAA_SIGN_TURN) drop_movements(life);
    return signs;
}
