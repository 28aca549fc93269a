#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/luma.h"
#include "detect/scene.h"
#include "detect/search.h"

#define KEPT_LOG_ODDS 0.5f  /* lower than a search asks: the face was here a moment ago */
#define PLAIN_LOG_ODDS 3.5f /* a track must reach this every few seconds, or it has drifted off */
#define VAGUE_SECONDS 2.0
#define FOLLOW_TOLERANCE 2.5f /* patch pixels; within it, a second step gains next to nothing */
#define BLACKOUT_SECONDS 0.35 /* an infrared camera's unlit frame, even after skipped ones */
#define BLACKOUT_SHARE 0.35f  /* of the face's brightness in the frame before */
#define SAME_TRACK_LIKENESS 0.6f
#define STILL_LIKENESS 0.985f /* a shift of about 1% of the box would fall below it */
#define STILL_SECONDS 0.075   /* for which a still face keeps its landmarks */
/* Another face must be this much larger, or the choice would flutter. */
#define TAKEOVER_SIZE 1.1f
#define RIVAL_SECONDS 0.5      /* between ordinary searches while a face is followed */
#define WIDE_RIVAL_SECONDS 0.7 /* between single passes of the wider search, likewise */
#define EARLY_SECONDS 0.1      /* by which half of its probes come sooner */
#define SEARCH_SECONDS 0.06    /* between ordinary searches with no face */
#define WIDE_SECONDS 0.45      /* between whole wider searches, just after a face was lost */
#define IDLE_WIDE_SECONDS 0.95 /* and once it has been gone for LOST_SECONDS */
#define LOST_SECONDS 2.0
#define GLANCE_SECONDS SEARCH_SECONDS /* between looks at whether an empty scene has changed */
/* The longest that the two searches rest while nothing moves. A search of the same picture gives
 * the same answer, so these only bound the wait for a change too faint to be noticed. */
#define RESTING_SECONDS 1.0
#define RESTING_WIDE_SECONDS 15.0
/* After a near miss they do not rest for this long: the default identity clock, before the end of
 * which a face in the dark may be found by luck. */
#define DOUBTED_SECONDS 10.0

enum { THUMBNAIL_SIDE = 24, EDGES_SIDE = THUMBNAIL_SIDE - 4 };

typedef struct {
    int16_t edges[EDGES_SIDE][EDGES_SIDE];
    int32_t energy;
} thumbnail;

struct faceaa_tracker {
    faceaa_search search;
    int following, wide, next_rival_pass;
    unsigned probed_halves; /* of the rival pass at hand */
    uint32_t track;
    float level; /* of the last frame in which no face was followed */
    faceaa_estimate estimate;
    thumbnail kept; /* of the followed face, when the network last placed it */
    double seen_time, placed_time, plain_time, frame_time, search_time, wide_time;
    faceaa_scene scene;
    int is_doubted; /* since the scene last changed, a search has nearly found a face in it */
    double glance_time, change_time; /* when the scene was last compared, and last differed */
    int32_t other_count;
    faceaa_box others[FACEAA_MAX_OTHER_FACES];
};

faceaa_status faceaa_tracker_create(const faceaa_cascade *cascade,
                                    const faceaa_landmarker *landmarker, float min_window,
                                    faceaa_tracker **tracker) {
    *tracker = NULL;
    if (!cascade || !landmarker || !(min_window > 0 && min_window <= FACEAA_MAX_SIDE))
        return FACEAA_ERROR_ARGUMENT;
    *tracker = calloc(1, sizeof **tracker);
    if (!*tracker) return FACEAA_ERROR_MEMORY;
    (*tracker)->search =
        (faceaa_search){.cascade = cascade, .landmarker = landmarker, .min_window = min_window};
    faceaa_tracker_reset(*tracker);
    return FACEAA_OK;
}

void faceaa_tracker_free(faceaa_tracker *tracker) {
    if (tracker) faceaa_search_release(&tracker->search);
    free(tracker);
}

void faceaa_tracker_reset(faceaa_tracker *tracker) {
    tracker->following = tracker->other_count = 0;
    tracker->next_rival_pass = SEARCH_SHADOWS;
    tracker->probed_halves = 0;
    tracker->seen_time = tracker->frame_time = tracker->search_time = tracker->wide_time =
        -INFINITY;
    tracker->glance_time = -INFINITY;
    tracker->scene.count = 0;
}

/* The face's thumbnail at its last pose, and its correlation with the kept one. A thumbnail holds
 * differences between neighbours, as plain grey levels correlate well between any two faces. */
static float take_thumbnail(const faceaa_tracker *tracker, const faceaa_image *gray,
                            thumbnail *taken) {
    const float step = 2, corner = 8.5f; /* the inner face, in the aligned patch */
    const faceaa_similarity pose = tracker->estimate.pose;
    const faceaa_point origin = faceaa_similarity_apply(pose, (faceaa_point){corner, corner + 1});
    uint8_t pixels[THUMBNAIL_SIDE * THUMBNAIL_SIDE];
    faceaa_sample_patch(gray, (faceaa_similarity){step * pose.a, step * pose.b, origin.x, origin.y},
                        pixels, THUMBNAIL_SIDE, THUMBNAIL_SIDE, tracker->search.scratch);
    int32_t both = 0;
    taken->energy = 1;
    for (int y = 0; y < EDGES_SIDE; y++)
        for (int x = 0; x < EDGES_SIDE; x++) {
            const uint8_t *at = pixels + (y + 2) * THUMBNAIL_SIDE + x + 2;
            const int edge =
                4 * at[0] - at[-2] - at[2] - at[-2 * THUMBNAIL_SIDE] - at[2 * THUMBNAIL_SIDE];
            both += tracker->kept.edges[y][x] * edge;
            taken->energy += edge * edge;
            taken->edges[y][x] = (int16_t)edge;
        }
    return (float)both / sqrtf((float)tracker->kept.energy * (float)taken->energy + 1);
}

/* The likeness of a face that has not stirred since the network ran a moment ago, or else 0. */
static float stillness(const faceaa_tracker *tracker, const faceaa_image *gray, double time) {
    if (time - tracker->placed_time > STILL_SECONDS) return 0;
    thumbnail now;
    const float likeness = take_thumbnail(tracker, gray, &now);
    return likeness >= STILL_LIKENESS && now.energy > tracker->kept.energy / 2 ? likeness : 0;
}

static void run_passes(faceaa_tracker *tracker, const faceaa_image *gray, int first, int last,
                       float smallest, faceaa_findings *findings) {
    for (int pass = first; pass <= last; pass++)
        faceaa_search_run(&tracker->search, gray, (faceaa_search_pass)pass, smallest, findings);
}

/* Whether a search for any face is due. In a still, empty scene each waits for as long as the
 * stillness had lasted at the one before, so the waits double. Any change ends the rest. */
static int is_due(const faceaa_tracker *tracker, double last_time, double time, double usual,
                  double longest) {
    const double still = last_time - fmax(tracker->change_time, tracker->seen_time + LOST_SECONDS);
    const int rests = still > (tracker->is_doubted ? DOUBTED_SECONDS : usual);
    return time - last_time >= (rests ? fmin(still, longest) : usual);
}

/* One pass of the wider search, if it is due, for a face larger than the followed one. To level
 * the load it takes turns with the ordinary search, and half of the probes run a little early.
 * Returns whether a pass has been completed. */
static int search_for_rival(faceaa_tracker *tracker, const faceaa_image *gray, double time,
                            int has_searched, faceaa_findings *findings) {
    const double waited = time - tracker->wide_time;
    const float smallest = TAKEOVER_SIZE * faceaa_estimate_side(findings->faces);
    const int pass = tracker->next_rival_pass, is_time = waited >= WIDE_RIVAL_SECONDS;
    if (has_searched && waited < 1) return 0;
    if (pass != SEARCH_PROBES) {
        if (is_time) run_passes(tracker, gray, pass, pass, smallest, findings);
    } else if (waited >= WIDE_RIVAL_SECONDS - EARLY_SECONDS) {
        const unsigned halves = PROBES_FIRST_HALF | (is_time ? PROBES_SECOND_HALF : 0);
        faceaa_search_probe(&tracker->search, gray, smallest, halves & ~tracker->probed_halves,
                            findings);
        tracker->probed_halves = is_time ? 0 : halves;
    }
    if (is_time) tracker->next_rival_pass = pass == SEARCH_PROBES ? SEARCH_SHADOWS : pass + 1;
    return is_time;
}

/* Runs whichever searches are due. Returns whether the ordinary one was. */
static int search_when_due(faceaa_tracker *tracker, const faceaa_image *gray, double time,
                           faceaa_findings *findings) {
    const int following = findings->count;
    const int ordinary =
        following ? time - tracker->search_time >= RIVAL_SECONDS
                  : is_due(tracker, tracker->search_time, time, SEARCH_SECONDS, RESTING_SECONDS);
    const double wide_seconds =
        time - tracker->seen_time < LOST_SECONDS ? WIDE_SECONDS : IDLE_WIDE_SECONDS;
    if (ordinary) {
        tracker->search_time = time;
        run_passes(tracker, gray, SEARCH_UPRIGHT, SEARCH_UPRIGHT, 0, findings);
    }
    if (following) {
        if (!search_for_rival(tracker, gray, time, ordinary, findings)) return ordinary;
    } else if (findings->count) {
        /* Before settling on this face, make sure that no larger one is in front of it. */
        run_passes(tracker, gray, SEARCH_SHADOWS, SEARCH_PROBES,
                   TAKEOVER_SIZE * faceaa_estimate_side(findings->faces), findings);
    } else if (is_due(tracker, tracker->wide_time, time, wide_seconds, RESTING_WIDE_SECONDS)) {
        run_passes(tracker, gray, SEARCH_SHADOWS, SEARCH_PROBES, 0, findings);
        if (!findings->count) run_passes(tracker, gray, SEARCH_SMALL, SEARCH_SMALL, 0, findings);
    } else {
        return ordinary;
    }
    tracker->wide_time = time;
    return ordinary;
}

static void list_others(faceaa_tracker *tracker, const faceaa_findings *findings, int chosen) {
    tracker->other_count = 0;
    for (int index = 0; index < findings->count; index++) {
        if (index == chosen) continue;
        const faceaa_box box = faceaa_estimate_face(findings->faces + index).box;
        int at = tracker->other_count++;
        for (; at > 0 && tracker->others[at - 1].width < box.width; at--)
            tracker->others[at] = tracker->others[at - 1];
        tracker->others[at] = box;
    }
}

static void report(const faceaa_tracker *tracker, const faceaa_image *gray,
                   faceaa_sighting *sighting) {
    const faceaa_estimate *estimate = &tracker->estimate;
    sighting->found = 1;
    sighting->face = faceaa_estimate_face(estimate);
    sighting->face.track = tracker->track;
    sighting->size = faceaa_estimate_side(estimate) / (float)min_int(gray->width, gray->height);
    sighting->visible = faceaa_estimate_visible(estimate, gray);
    sighting->turn = estimate->turn;
    sighting->brightness = estimate->brightness;
    sighting->wide = tracker->wide;
    sighting->other_count = tracker->other_count;
    memcpy(sighting->others, tracker->others, sizeof sighting->others);
}

/* The sum of a sparse grid of pixels. */
static float level_of(const faceaa_image *gray) {
    enum { SIDE = 16 };
    int sum = 0;
    for (int y = 1; y < 2 * SIDE; y += 2)
        for (int x = 1; x < 2 * SIDE; x += 2)
            sum +=
                faceaa_luma_at(gray, x * gray->width / (2 * SIDE), y * gray->height / (2 * SIDE));
    return (float)sum;
}

static faceaa_image view_of(const faceaa_image *image) {
    return image ? faceaa_luma_view(*image) : (faceaa_image){0};
}

static faceaa_status begin_frame(faceaa_tracker *tracker, const faceaa_image *gray,
                                 faceaa_sighting *sighting) {
    memset(sighting, 0, sizeof *sighting);
    const faceaa_status status = faceaa_check_image(gray, 1);
    if (status) return status;
    if (gray->width != tracker->search.width || gray->height != tracker->search.height)
        faceaa_tracker_reset(tracker);
    return faceaa_search_prepare(&tracker->search, gray);
}

faceaa_status faceaa_tracker_update(faceaa_tracker *tracker, const faceaa_image *image, double time,
                                    faceaa_sighting *sighting) {
    const faceaa_image view = view_of(image), *gray = &view;
    const faceaa_status status = begin_frame(tracker, gray, sighting);
    if (status) return status;
    if (!isfinite(time)) time = 0;
    if (time <= tracker->frame_time || time - tracker->frame_time > FACEAA_LONGEST_GAP_SECONDS)
        faceaa_tracker_reset(tracker);
    const int seen_last = tracker->seen_time == tracker->frame_time;
    tracker->frame_time = time;

    faceaa_findings findings;
    findings.count = findings.near_misses = 0;
    const float still = tracker->following ? stillness(tracker, gray, time) : 0;
    if (still) {
        findings.faces[0] = tracker->estimate;
        findings.wide[0] = tracker->wide;
        findings.count = 1;
    } else if (tracker->following) {
        const faceaa_estimate *followed = findings.faces;
        findings.faces[0] = faceaa_settle(tracker->search.landmarker, gray, tracker->estimate.pose,
                                          4, FOLLOW_TOLERANCE, tracker->search.scratch);
        findings.wide[0] = tracker->wide;
        if (seen_last && followed->brightness < BLACKOUT_SHARE * tracker->estimate.brightness &&
            time - tracker->seen_time <= BLACKOUT_SECONDS) {
            sighting->dark = 1;
            return FACEAA_OK;
        }
        const float needed =
            time - tracker->plain_time > VAGUE_SECONDS ? PLAIN_LOG_ODDS : KEPT_LOG_ODDS;
        findings.count = followed->log_odds >= needed && followed->moved <= FOLLOW_TOLERANCE &&
                         faceaa_is_usable(followed, gray);
        if (!findings.count) tracker->search_time = tracker->wide_time = -INFINITY;
    } else {
        /* Searches and glances at a steady interval could meet only an infrared camera's unlit
         * frames. */
        const float level = level_of(gray);
        if (tracker->level < BLACKOUT_SHARE * level)
            tracker->search_time = tracker->glance_time = -INFINITY;
        tracker->level = level;
        if (time - tracker->glance_time >= GLANCE_SECONDS) {
            tracker->glance_time = time;
            if (faceaa_scene_has_changed(&tracker->scene, &tracker->search, gray))
                tracker->change_time = time, tracker->is_doubted = 0;
        }
    }

    const int kept = findings.count, searched = search_when_due(tracker, gray, time, &findings);
    tracker->following = findings.count > 0;
    tracker->is_doubted |= findings.near_misses > 0;
    if (!tracker->following) return FACEAA_OK;
    int chosen = 0;
    float size_to_beat = faceaa_estimate_side(findings.faces) * (kept ? TAKEOVER_SIZE : 1);
    for (int index = 1; index < findings.count; index++)
        if (faceaa_estimate_side(findings.faces + index) > size_to_beat)
            size_to_beat = faceaa_estimate_side(findings.faces + (chosen = index));
    if (searched || findings.count > 1 + tracker->other_count)
        list_others(tracker, &findings, chosen);

    tracker->estimate = findings.faces[chosen];
    tracker->wide = findings.wide[chosen];
    tracker->seen_time = time;
    if (tracker->estimate.log_odds >= PLAIN_LOG_ODDS) tracker->plain_time = time;
    sighting->likeness = still;
    if (!still || chosen) {
        thumbnail now;
        sighting->likeness = take_thumbnail(tracker, gray, &now);
        tracker->kept = now;
        tracker->placed_time = time;
    }
    if (!kept || chosen || sighting->likeness < SAME_TRACK_LIKENESS) {
        tracker->track++;
        sighting->likeness = 0;
    }
    report(tracker, gray, sighting);
    return FACEAA_OK;
}

faceaa_status faceaa_tracker_find(faceaa_tracker *tracker, const faceaa_image *image,
                                  faceaa_sighting *sighting) {
    const faceaa_image view = view_of(image), *gray = &view;
    const faceaa_status status = begin_frame(tracker, gray, sighting);
    if (status) return status;
    faceaa_tracker_reset(tracker);
    faceaa_findings findings;
    findings.count = findings.near_misses = 0;
    search_when_due(tracker, gray, 0, &findings);
    faceaa_tracker_reset(tracker);
    if (!findings.count) return FACEAA_OK;

    int chosen = 0;
    float best = -1;
    for (int index = 0; index < findings.count; index++) {
        const float prominence =
            faceaa_prominence(faceaa_estimate_face(findings.faces + index).box, gray);
        if (prominence > best) best = prominence, chosen = index;
    }
    list_others(tracker, &findings, chosen);
    tracker->estimate = findings.faces[chosen];
    tracker->wide = findings.wide[chosen];
    tracker->track++;
    report(tracker, gray, sighting);
    return FACEAA_OK;
}
