/* Keeps a few varied views of the dominant face, and checks that they show one person. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "describe/verifier.h"
#include "detect/search.h"
#include "lock/quality.h"
#include "owner/grouping.h"

enum {
    NEW_CROPS = 16,      /* from one enrolment, which leaves room for later ones */
    LEAST_NEW_CROPS = 4, /* that a full template makes room for */
    PERSON_VIEWS = 2,    /* this many views in a video show a person; a photo counts as this many */
    ENOUGH_VIEWS = 10,
    RARE_PHOTO = 24 /* one among this many may be of another year, or filed by mistake */
};

#define VIEW_SECONDS 0.15
#define LEAST_QUALITY 0.3f
#define LEAST_CLEAR_QUALITY 0.5f
#define RIVAL_PROMINENCE 0.85f    /* a second face this prominent leaves it unclear who is meant */
#define BYSTANDER_PROMINENCE 0.4f /* and one this prominent is mentioned */
#define DARK_LEVEL 45.0f
#define SMALL_PIXELS 80.0f

typedef struct {
    faceaa_place place;
    float quality;
    int views; /* of the new footage: itself and the near copies dropped in its favour */
    int is_photo, is_unclear, is_dark;
} crop_record;

typedef struct {
    int views;
    faceaa_place first;
} tally;

struct faceaa_enrolment {
    faceaa_models models;
    faceaa_tracker *tracker;
    faceaa_template *kept; /* the crops of the template that is added to come first */
    crop_record records[GROUPING_ROOM];
    int capacity, earlier_count, insists;
    faceaa_place last_view;
    int32_t last_source;
    int view_count, distant_views, unclear_views;
    tally rivals, bystanders;
    double brightness_sum, pixel_sum;
    float min_window;
    void *scratch;
};

static int is_unclear(float clarity) {
    return faceaa_ramp(clarity, CLARITY_RAMP) < LEAST_CLEAR_QUALITY;
}

/* Of the two most alike among the crops from `first` on, drops the poorer. An odd one out is
 * therefore kept. */
static void drop_redundant(faceaa_enrolment *enrolment, int first) {
    faceaa_template *kept = enrolment->kept;
    crop_record *records = enrolment->records;
    int stays = first, goes = kept->count - 1;
    float closest = -2;
    for (int a = first; a < kept->count; a++)
        for (int b = first; b < a; b++) {
            const float score = faceaa_dot(faceaa_template_vector(kept, a),
                                           faceaa_template_vector(kept, b), kept->dimension);
            if (score <= closest) continue;
            closest = score;
            stays = records[a].quality > records[b].quality ? a : b;
            goes = a + b - stays;
        }
    records[stays].views += records[goes].views;
    const int last = --kept->count;
    if (goes == last) return;
    records[goes] = records[last];
    kept->crops[goes] = kept->crops[last];
    memcpy(faceaa_template_vector(kept, goes), faceaa_template_vector(kept, last),
           kept->dimension * sizeof(float));
}

faceaa_status faceaa_enrolment_create(const faceaa_models *models, float min_window,
                                      const faceaa_template *add_to, faceaa_enrolment **enrolment) {
    *enrolment = NULL;
    faceaa_enrolment *made = calloc(1, sizeof *made);
    if (!made) return FACEAA_ERROR_MEMORY;
    faceaa_template *earlier = NULL;
    faceaa_status status = faceaa_template_create(models, GROUPING_ROOM, &made->kept);
    if (!status)
        status =
            faceaa_tracker_create(models->cascade, models->landmarker, min_window, &made->tracker);
    if (!status && add_to) status = faceaa_template_derive(add_to, models, &earlier);
    if (!status && !(made->scratch = malloc(faceaa_template_scratch_bytes(&models->describer))))
        status = FACEAA_ERROR_MEMORY;
    for (int index = 0; !status && earlier && index < earlier->count; index++) {
        faceaa_template_append(made->kept, earlier->crops + index,
                               faceaa_template_vector(earlier, index));
        float unused[FACEAA_MAX_DIMENSION], clarity = 0; /* a template does not store it */
        status = faceaa_crop_describe(earlier->crops + index, &models->describer, made->scratch,
                                      unused, &clarity);
        made->records[index] = (crop_record){.place = {-1, 0}, .is_unclear = is_unclear(clarity)};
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
    while (made->kept->count > FACEAA_MAX_CROPS - LEAST_NEW_CROPS) drop_redundant(made, 0);
    made->earlier_count = made->kept->count;
    made->capacity = min_int(made->earlier_count + NEW_CROPS, FACEAA_MAX_CROPS);
    *enrolment = made;
    return FACEAA_OK;
}

void faceaa_enrolment_free(faceaa_enrolment *enrolment) {
    if (!enrolment) return;
    faceaa_tracker_free(enrolment->tracker);
    faceaa_template_free(enrolment->kept);

    free(enrolment->scratch);
    free(enrolment);
}

int faceaa_enrolment_wants(const faceaa_enrolment *enrolment, faceaa_place place) {
    const double elapsed = place.time - enrolment->last_view.time;
    return place.source != enrolment->last_view.source || elapsed >= VIEW_SECONDS || elapsed < 0;
}

/* The most prominent other face, as a share of the dominant one's prominence. */
static float rivalry(const faceaa_sighting *sighting, const faceaa_image *gray) {
    float most = 0;
    for (int index = 0; index < sighting->other_count; index++)
        most = fmaxf(most, faceaa_prominence(sighting->others[index], gray));
    return most / faceaa_prominence(sighting->face.box, gray);
}

static void count_view(tally *counted, int applies, int views, faceaa_place place) {
    if (!applies) return;
    if (!counted->views) counted->first = place;
    counted->views += views;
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
    const float quality = faceaa_quality(sighting);
    if (quality < LEAST_QUALITY || !(is_photo || faceaa_enrolment_wants(enrolment, place)))
        return FACEAA_OK;

    faceaa_template *kept = enrolment->kept;
    faceaa_crop *crop = kept->crops + kept->count;
    float clarity;
    faceaa_crop_cut(crop, frame, sighting, enrolment->scratch);
    status = faceaa_crop_describe(crop, &enrolment->models.describer, enrolment->scratch,
                                  faceaa_template_vector(kept, kept->count), &clarity);
    if (status) return status;
    const int views = is_photo ? PERSON_VIEWS : 1;
    enrolment->records[kept->count++] =
        (crop_record){place,
                      quality * clarity * sighting->face.confidence * sighting->visible,
                      views,
                      is_photo,
                      is_unclear(clarity),
                      sighting->brightness < DARK_LEVEL};
    if (kept->count > enrolment->capacity) drop_redundant(enrolment, enrolment->earlier_count);

    enrolment->last_view = place;
    enrolment->view_count += views;
    enrolment->brightness_sum += views * (double)sighting->brightness;
    enrolment->pixel_sum += views * (double)sighting->face.box.width;
    enrolment->distant_views += views * faceaa_is_distant(sighting, enrolment->min_window);
    enrolment->unclear_views += views * is_unclear(clarity);
    const float rival = rivalry(sighting, &frame->gray);
    count_view(&enrolment->rivals, rival > RIVAL_PROMINENCE, views, place);
    count_view(&enrolment->bystanders, rival > BYSTANDER_PROMINENCE, views, place);
    return FACEAA_OK;
}

void faceaa_enrolment_insist(faceaa_enrolment *enrolment) { enrolment->insists = 1; }

/* What the new footage shows of one group. */
typedef struct {
    int views, video_views, clear_views;
    faceaa_place first;
} group_summary;

static group_summary summarise(const faceaa_enrolment *enrolment, const faceaa_grouping *groups,
                               int leader) {
    group_summary group = {.first = enrolment->records[leader].place};
    for (int index = leader; index < groups->count; index++) {
        const crop_record *record = enrolment->records + index;
        if (groups->leader[index] != leader) continue;
        group.views += record->views;
        group.video_views += record->is_photo ? 0 : record->views;
        group.clear_views += record->is_unclear || record->is_dark ? 0 : record->views;
        const faceaa_place place = record->place;
        if (place.source < group.first.source ||
            (place.source == group.first.source && place.time < group.first.time))
            group.first = place;
    }
    return group;
}

/* The leader of the group with the most views, of those from crop `first` on. */
static int largest_group(const faceaa_enrolment *enrolment, const faceaa_grouping *groups,
                         int first) {
    int largest = first, most = 0;
    for (int index = first; index < groups->count; index++) {
        const int views =
            groups->leader[index] == index ? summarise(enrolment, groups, index).views : 0;
        if (views > most) most = views, largest = index;
    }
    return largest;
}

/* Whether a group that is not the owner's may be left out, rather than the footage refused. The
 * owner's must outnumber it, and it must be no plain sign of somebody else: it is poorly seen, or
 * not ruled out, or a glimpse in a video, or one photo among very many. */
static int is_stray(group_summary group, group_summary owner, float evidence) {
    const int is_rare = group.video_views
                            ? group.views < PERSON_VIEWS
                            : owner.views - owner.video_views >= RARE_PHOTO * group.views;
    const int accuses = evidence < -AMPLE_EVIDENCE && group.clear_views >= PERSON_VIEWS;
    return owner.views >= 2 * group.views && (is_rare || !accuses);
}

static unsigned advice_of(const faceaa_enrolment *enrolment) {
    const double views = enrolment->view_count;
    return (enrolment->brightness_sum < DARK_LEVEL * views ? FACEAA_ADVICE_DARK : 0) |
           (enrolment->pixel_sum < SMALL_PIXELS * views ? FACEAA_ADVICE_SMALL : 0) |
           (!enrolment->earlier_count && views < ENOUGH_VIEWS ? FACEAA_ADVICE_SHORT : 0) |
           (2 * enrolment->distant_views > views ? FACEAA_ADVICE_DISTANT : 0) |
           (2 * enrolment->unclear_views > views ? FACEAA_ADVICE_COVERED : 0) |
           (enrolment->bystanders.views >= PERSON_VIEWS ? FACEAA_ADVICE_OTHER_FACE : 0);
}

faceaa_status faceaa_enrolment_finish(faceaa_enrolment *enrolment, faceaa_template **owner,
                                      faceaa_enrolment_report *report) {
    const faceaa_template *kept = enrolment->kept;
    *owner = NULL;
    *report = (faceaa_enrolment_report){0, enrolment->rivals.first, enrolment->rivals.first};
    if (!enrolment->view_count) return FACEAA_ERROR_NO_FACE;
    /* A passer-by may rival the owner briefly; the grouping below shows if they ever took over. */
    if (2 * enrolment->rivals.views > enrolment->view_count) return FACEAA_ERROR_TWO_PEOPLE;
    *report = (faceaa_enrolment_report){advice_of(enrolment), enrolment->bystanders.first,
                                        enrolment->bystanders.first};

    faceaa_grouping groups;
    const int earlier = enrolment->earlier_count,
              insists = enrolment->insists && earlier < kept->count;
    int unclear[GROUPING_ROOM];
    for (int index = 0; index < kept->count; index++)
        unclear[index] = enrolment->records[index].is_unclear;
    faceaa_group_crops(&groups, kept, &enrolment->models.describer, unclear, earlier, insists);
    /* Those who are enrolled already are never outvoted. */
    const int chosen = earlier && !insists ? 0 : largest_group(enrolment, &groups, earlier);
    const group_summary person = summarise(enrolment, &groups, chosen);
    for (int index = earlier; index < kept->count; index++) {
        if (groups.leader[index] != index || index == chosen) continue;
        const group_summary other = summarise(enrolment, &groups, index);
        report->advice |= FACEAA_ADVICE_DROPPED;
        if (is_stray(other, person, faceaa_group_evidence(&groups, chosen, index))) continue;
        report->one = person.first;
        report->other = other.first;
        return FACEAA_ERROR_TWO_PEOPLE;
    }

    const faceaa_status status = faceaa_template_create(&enrolment->models, kept->count, owner);
    for (int index = 0; !status && index < kept->count; index++)
        if (index < earlier || groups.leader[index] == chosen)
            faceaa_template_append(*owner, kept->crops + index,
                                   faceaa_template_vector(kept, index));
    return status;
}
