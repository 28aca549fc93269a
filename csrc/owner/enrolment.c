/* Keeps a few varied views of the dominant face, and checks that they show one person. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "owner/chain.h"
#include "lock/quality.h"
#include "detect/search.h"
#include "owner/template.h"
#include "describe/verifier.h"

enum {
    NEW_CROPS = 16, /* from one enrolment, which leaves room for later ones */
    ROOM = FACEAA_MAX_CROPS + 1,
    PERSON_VIEWS = 2, /* this many views in a video show a person; a photo counts as this many */
    ENOUGH_VIEWS = 10
};

#define VIEW_SECONDS 0.15
#define LEAST_QUALITY 0.3f
#define RIVAL_PROMINENCE 0.85f /* a second face this prominent leaves it unclear who is meant */
#define DARK_LEVEL 45.0f
#define SMALL_PIXELS 80.0f
/* The log-likelihood ratios at which two groups of views are one person: about what a session asks,
 * without and with a chain of like views between them. */
#define SAME_PERSON_EVIDENCE 1.5f
#define CHAINED_EVIDENCE -3.5f

typedef struct {
    faceaa_place place;
    float quality;
    int views; /* itself and the near copies dropped in its favour */
    int run;   /* numbers the stretches in which each view is like one just before it */
    int is_photo, is_dark;
} crop_record;

struct faceaa_enrolment {
    faceaa_models models;
    faceaa_tracker *tracker;
    faceaa_template *kept;
    crop_record records[ROOM];
    int capacity, protected_count;
    faceaa_place last_view, rival_place;
    int32_t last_source;
    faceaa_chain chain;
    int run, photo_count, view_count, rival_views, distant_views;
    double brightness_sum, pixel_sum;
    float min_window;
    float *sums; /* of the vectors in each group */
    void *scratch;
};

faceaa_status faceaa_enrolment_create(const faceaa_models *models, float min_window,
                                      const faceaa_template *add_to, faceaa_enrolment **enrolment) {
    *enrolment = NULL;
    faceaa_enrolment *made = calloc(1, sizeof *made);
    if (!made) return FACEAA_ERROR_MEMORY;
    faceaa_template *earlier = NULL;
    faceaa_status status = faceaa_template_create(models, ROOM, &made->kept);
    if (!status)
        status =
            faceaa_tracker_create(models->cascade, models->landmarker, min_window, &made->tracker);
    if (!status && add_to) status = faceaa_template_derive(add_to, models, &earlier);
    if (!status) {
        made->scratch = malloc(faceaa_template_scratch_bytes(&models->describer));
        made->sums = malloc(ROOM * sizeof(float) * models->describer.dimension);
        if (!made->scratch || !made->sums) status = FACEAA_ERROR_MEMORY;
    }
    for (int index = 0; !status && earlier && index < earlier->count; index++) {
        faceaa_template_append(made->kept, earlier->crops + index,
                               faceaa_template_vector(earlier, index));
        made->records[index] = (crop_record){{-1, 0}, 1, PERSON_VIEWS, 0, 0, 0};
    }
    faceaa_template_free(earlier);
    if (status) {
        faceaa_enrolment_free(made);
        return status;
    }
    made->models = *models;
    made->models.features = made->kept->features;
    made->min_window = min_window;
    made->last_source = made->last_view.source = -1;
    /* Earlier crops give way only when the template is nearly full. */
    made->capacity = min_int(made->kept->count + NEW_CROPS, FACEAA_MAX_CROPS);
    made->protected_count =
        made->capacity - made->kept->count >= NEW_CROPS / 2 ? made->kept->count : 0;
    *enrolment = made;
    return FACEAA_OK;
}

void faceaa_enrolment_free(faceaa_enrolment *enrolment) {
    if (!enrolment) return;
    faceaa_tracker_free(enrolment->tracker);
    faceaa_template_free(enrolment->kept);
    free(enrolment->sums);
    free(enrolment->scratch);
    free(enrolment);
}

/* Of the two crops that are most alike, drops the poorer. An odd one out is therefore kept. */
static void drop_redundant(faceaa_enrolment *enrolment) {
    faceaa_template *kept = enrolment->kept;
    crop_record *records = enrolment->records;
    int stays = 0, goes = kept->count - 1;
    float closest = -2;
    for (int a = enrolment->protected_count; a < kept->count; a++)
        for (int b = 0; b < a; b++) {
            const float score = faceaa_dot(faceaa_template_vector(kept, a),
                                           faceaa_template_vector(kept, b), kept->dimension);
            if (score <= closest) continue;
            closest = score;
            const int keep_later =
                b >= enrolment->protected_count && records[a].quality > records[b].quality;
            stays = keep_later ? a : b;
            goes = keep_later ? b : a;
        }
    records[stays].views += records[goes].views;
    const int last = --kept->count;
    if (goes == last) return;
    records[goes] = records[last];
    kept->crops[goes] = kept->crops[last];
    memcpy(faceaa_template_vector(kept, goes), faceaa_template_vector(kept, last),
           kept->dimension * sizeof(float));
}

int faceaa_enrolment_wants(const faceaa_enrolment *enrolment, faceaa_place place) {
    const double elapsed = place.time - enrolment->last_view.time;
    return place.source != enrolment->last_view.source || elapsed >= VIEW_SECONDS || elapsed < 0;
}

static int has_rival(const faceaa_sighting *sighting, const faceaa_image *gray) {
    for (int index = 0; index < sighting->other_count; index++)
        if (faceaa_prominence(sighting->others[index], gray) >
            RIVAL_PROMINENCE * faceaa_prominence(sighting->face.box, gray))
            return 1;
    return 0;
}

static void extend_run(faceaa_enrolment *enrolment, const float *vector) {
    if (faceaa_chain_evidence(&enrolment->chain, &enrolment->models.describer, vector, 0) <
        CHAIN_LINK_EVIDENCE) {
        enrolment->run++;
        enrolment->chain.count = 0;
    }
    faceaa_chain_add(&enrolment->chain, vector, enrolment->kept->dimension, 0);
}

faceaa_status faceaa_enrolment_add(faceaa_enrolment *enrolment, const faceaa_frame *frame,
                                   faceaa_place place, int is_photo, faceaa_sighting *sighting) {
    faceaa_status status = place.source < 0 || !isfinite(place.time) ? FACEAA_ERROR_ARGUMENT
                                                                     : faceaa_check_frame(frame);
    if (status) return status;
    if (place.source != enrolment->last_source) faceaa_tracker_reset(enrolment->tracker);
    enrolment->last_source = place.source;
    status = is_photo
                 ? faceaa_tracker_find(enrolment->tracker, &frame->gray, sighting)
                 : faceaa_tracker_update(enrolment->tracker, &frame->gray, place.time, sighting);
    if (status || !sighting->found) return status;
    const faceaa_describer *describer = &enrolment->models.describer;
    const float quality = faceaa_quality(sighting);
    if (quality < LEAST_QUALITY || !(is_photo || faceaa_enrolment_wants(enrolment, place))) {
        if (is_photo || sighting->likeness >= CHAIN_CHANGED_LIKENESS) return FACEAA_OK;
        float passing[FACEAA_MAX_DIMENSION];
        status = describer->describe(describer->model, frame, &sighting->face, enrolment->scratch,
                                     passing);
        if (!status) extend_run(enrolment, passing);
        return status == FACEAA_ERROR_NO_FACE ? FACEAA_OK : status;
    }

    faceaa_template *kept = enrolment->kept;
    faceaa_crop *crop = kept->crops + kept->count;
    faceaa_crop_cut(crop, frame, sighting, enrolment->scratch);
    status = faceaa_crop_describe(crop, describer, enrolment->scratch,
                                  faceaa_template_vector(kept, kept->count));
    if (status) return status;
    const int views = is_photo ? PERSON_VIEWS : 1;
    extend_run(enrolment, faceaa_template_vector(kept, kept->count));
    enrolment->photo_count += is_photo != 0;
    enrolment->records[kept->count++] =
        (crop_record){place,    quality * sighting->face.confidence * sighting->visible,
                      views,    enrolment->run,
                      is_photo, sighting->brightness < DARK_LEVEL};
    if (kept->count > enrolment->capacity) drop_redundant(enrolment);

    enrolment->last_view = place;
    enrolment->view_count += views;
    enrolment->brightness_sum += views * (double)sighting->brightness;
    enrolment->pixel_sum += views * (double)sighting->face.box.width;
    enrolment->distant_views += views * faceaa_is_distant(sighting, enrolment->min_window);
    if (has_rival(sighting, &frame->gray)) {
        if (!enrolment->rival_views) enrolment->rival_place = place;
        enrolment->rival_views += views;
    }
    return FACEAA_OK;
}

typedef struct {
    int leader[ROOM]; /* of each crop's group; the fields below are those of leaders */
    int views[ROOM];
    float lengths[ROOM];    /* of the sums of their vectors */
    uint64_t members[ROOM]; /* a bit for each crop */
    uint64_t chained[ROOM]; /* a bit for each crop that shares a run with a member */
} grouping;

static float group_evidence(const faceaa_enrolment *enrolment, const grouping *groups, int a,
                            int b) {
    const int dimension = enrolment->kept->dimension;
    const float score =
        faceaa_dot(enrolment->sums + a * dimension, enrolment->sums + b * dimension, dimension);
    return faceaa_calibrated(&enrolment->models.describer,
                             score / (groups->lengths[a] * groups->lengths[b]));
}

static int is_earlier(const faceaa_enrolment *enrolment, int index) {
    return enrolment->records[index].place.source < 0;
}

/* Joins groups, the best match first, while any two are the same person. */
static void group_crops(faceaa_enrolment *enrolment, grouping *groups) {
    const crop_record *records = enrolment->records;
    const int count = enrolment->kept->count, dimension = enrolment->kept->dimension;
    float *sums =
        memcpy(enrolment->sums, enrolment->kept->vectors, count * dimension * sizeof *sums);
    for (int index = 0; index < count; index++) {
        groups->leader[index] = index;
        groups->views[index] = records[index].views;
        groups->lengths[index] = 1;
        groups->members[index] = (uint64_t)1 << index;
        groups->chained[index] = 0;
        for (int other = 0; other < count; other++)
            groups->chained[index] |= (uint64_t)(records[other].run == records[index].run) << other;
    }
    for (;;) {
        int into = -1, from = -1;
        float best = 0;
        for (int a = 0; a < count; a++)
            for (int b = a + 1; b < count; b++) {
                if (groups->leader[a] != a || groups->leader[b] != b) continue;
                const float needed = groups->chained[a] & groups->members[b] ? CHAINED_EVIDENCE
                                                                             : SAME_PERSON_EVIDENCE;
                const float margin = is_earlier(enrolment, a) && is_earlier(enrolment, b)
                                         ? INFINITY
                                         : group_evidence(enrolment, groups, a, b) - needed;
                if (margin > best) best = margin, into = a, from = b;
            }
        if (into < 0) return;
        for (int i = 0; i < dimension; i++)
            sums[into * dimension + i] += sums[from * dimension + i];
        groups->lengths[into] =
            sqrtf(faceaa_dot(sums + into * dimension, sums + into * dimension, dimension));
        groups->views[into] += groups->views[from];
        groups->members[into] |= groups->members[from];
        groups->chained[into] |= groups->chained[from];
        for (int index = 0; index < count; index++)
            if (groups->leader[index] == from) groups->leader[index] = into;
    }
}

static faceaa_place earliest_place(const faceaa_enrolment *enrolment, const grouping *groups,
                                   int leader) {
    faceaa_place earliest = enrolment->records[leader].place;
    for (int index = 0; index < enrolment->kept->count; index++) {
        const faceaa_place place = enrolment->records[index].place;
        if (groups->leader[index] == leader &&
            (place.source < earliest.source ||
             (place.source == earliest.source && place.time < earliest.time)))
            earliest = place;
    }
    return earliest;
}

/* Whether a group that is not the owner's may be left out, rather than the footage refused: one
 * view of a video, which may be blurred, or a few photos among more that are dark or of another
 * day. */
static int is_stray(const faceaa_enrolment *enrolment, const grouping *groups, int index,
                    int owner) {
    const int views = groups->views[index];
    if (!enrolment->records[index].is_photo)
        return views < PERSON_VIEWS && groups->views[owner] >= PERSON_VIEWS;
    const int other_photo_views = enrolment->photo_count * PERSON_VIEWS - views;
    return other_photo_views >= 24 * views ||
           (other_photo_views >= 2 * views &&
            (enrolment->records[index].is_dark ||
             group_evidence(enrolment, groups, index, owner) >= CHAINED_EVIDENCE));
}

static unsigned advice_of(const faceaa_enrolment *enrolment) {
    const double views = enrolment->view_count;
    const int adding = enrolment->records[0].place.source < 0;
    return (enrolment->brightness_sum < DARK_LEVEL * views ? FACEAA_ADVICE_DARK : 0) |
           (enrolment->pixel_sum < SMALL_PIXELS * views ? FACEAA_ADVICE_SMALL : 0) |
           (!adding && views < ENOUGH_VIEWS ? FACEAA_ADVICE_SHORT : 0) |
           (2 * enrolment->distant_views > views ? FACEAA_ADVICE_DISTANT : 0);
}

faceaa_status faceaa_enrolment_finish(faceaa_enrolment *enrolment, faceaa_template **owner,
                                      faceaa_enrolment_report *report) {
    const faceaa_template *kept = enrolment->kept;
    *owner = NULL;
    *report = (faceaa_enrolment_report){0, enrolment->rival_place, enrolment->rival_place};
    if (!enrolment->view_count) return FACEAA_ERROR_NO_FACE;
    /* A passer-by may rival the owner briefly; the grouping below shows if they ever took over. */
    if (2 * enrolment->rival_views > enrolment->view_count) return FACEAA_ERROR_TWO_PEOPLE;
    report->advice = advice_of(enrolment);

    grouping groups;
    group_crops(enrolment, &groups);
    int largest = groups.leader[0], new_views = 0;
    for (int index = 0; index < kept->count; index++)
        if (groups.views[groups.leader[index]] > groups.views[largest])
            largest = groups.leader[index];
    for (int index = 0; index < kept->count; index++) /* the owner is never outvoted */
        if (is_earlier(enrolment, index)) largest = groups.leader[index];
    for (int index = 0; index < kept->count; index++)
        if (groups.leader[index] == largest)
            new_views +=
                enrolment->records[index].views - (is_earlier(enrolment, index) ? PERSON_VIEWS : 0);
    for (int index = 0; index < kept->count; index++) {
        if (groups.leader[index] != index || index == largest) continue;
        report->advice |= FACEAA_ADVICE_DROPPED;
        if (new_views && is_stray(enrolment, &groups, index, largest)) continue;
        report->one = earliest_place(enrolment, &groups, largest);
        report->other = earliest_place(enrolment, &groups, index);
        return FACEAA_ERROR_TWO_PEOPLE;
    }

    const faceaa_status status = faceaa_template_create(&enrolment->models, kept->count, owner);
    for (int index = 0; !status && index < kept->count; index++)
        if (groups.leader[index] == largest)
            faceaa_template_append(*owner, kept->crops + index,
                                   faceaa_template_vector(kept, index));
    return status;
}
