/* The worker takes a copy of the shared state, works on it with no lock held, and puts it back only
 * if nothing else has changed it meanwhile. So no late result undoes a lock. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "files.h"
#include "owners.h"
#include "stages.h"

#define STEP_SECONDS 5.0  /* to open the bundle, load the owners, or finish an enrolment */
#define GRACE_SECONDS 0.5 /* for a tick to give the session's reason first */
#define LOST_SECONDS 10.0 /* with no face, after which an enrolment has been abandoned */
#define FIRST_NAME "owner"

typedef enum { UNLOCK, ENROL, REPLACE, RESUME /* after an enrolment */ } request;

typedef struct {
    faceaa_stage stage;
    double deadline;
    request request; /* while starting or enrolling */
    faceaa_name name;
    unsigned turn;      /* counts the changes that are not the worker's */
    unsigned deletions; /* counts the owners who were forgotten */
} guard_state;

struct faceaa_guard {
    char *bundle_folder, *owners_folder;
    faceaa_part_reader read;
    void *context;
    const void *onnx_runtime;

    pthread_mutex_t state_mutex;
    guard_state state;

    pthread_mutex_t work_mutex; /* for all that follows */
    faceaa_runner *runner;
    int has_ticked, is_loaded, overwrites;
    unsigned deletions, advice;
    faceaa_owners owners; /* those of the runner's session, if it is loaded */
    double next_frame_time, face_time;
};

faceaa_status faceaa_guard_create_with(faceaa_part_reader read, void *context,
                                       const char *owners_folder, const void *onnx_runtime,
                                       faceaa_guard **guard) {
    *guard = NULL;
    if (!read || !owners_folder || !*owners_folder) return FACEAA_ERROR_ARGUMENT;
    faceaa_guard *made = malloc(sizeof *made);
    if (!made) return FACEAA_ERROR_MEMORY;
    *made = (faceaa_guard){.owners_folder = strdup(owners_folder),
                           .read = read,
                           .context = context,
                           .onnx_runtime = onnx_runtime,
                           .state_mutex = PTHREAD_MUTEX_INITIALIZER,
                           .state.stage = faceaa_stage_of(FACEAA_MODE_LOCKED, NULL),
                           .work_mutex = PTHREAD_MUTEX_INITIALIZER};
    if (made->owners_folder)
        *guard = made;
    else
        faceaa_guard_close(made);
    return *guard ? FACEAA_OK : FACEAA_ERROR_MEMORY;
}

faceaa_status faceaa_guard_create(const char *bundle_folder, const char *owners_folder,
                                  const void *onnx_runtime, faceaa_guard **guard) {
    *guard = NULL;
    char *folder = bundle_folder ? strdup(bundle_folder) : NULL;
    if (!folder) return bundle_folder ? FACEAA_ERROR_MEMORY : FACEAA_ERROR_ARGUMENT;
    const faceaa_status status =
        faceaa_guard_create_with(faceaa_read_part, folder, owners_folder, onnx_runtime, guard);
    if (status)
        free(folder);
    else
        (*guard)->bundle_folder = folder;
    return status;
}

void faceaa_guard_close(faceaa_guard *guard) {
    if (!guard) return;
    faceaa_runner_close(guard->runner);
    pthread_mutex_destroy(&guard->state_mutex);
    pthread_mutex_destroy(&guard->work_mutex);
    free(guard->bundle_folder);
    free(guard->owners_folder);
    free(guard);
}

/* ---- What any thread may do ---- */

static guard_state state_at(faceaa_guard *guard, double time) {
    guard_state *state = &guard->state;
    pthread_mutex_lock(&guard->state_mutex);
    if (state->stage.mode != FACEAA_MODE_LOCKED && !(time < state->deadline + GRACE_SECONDS)) {
        state->stage = faceaa_stage_of(FACEAA_MODE_LOCKED, "The check did not answer in time");
        state->turn++;
    }
    const guard_state copy = *state;
    pthread_mutex_unlock(&guard->state_mutex);
    return copy;
}

/* The counts of `next` are added to the guard's. */
static void impose(faceaa_guard *guard, guard_state next) {
    pthread_mutex_lock(&guard->state_mutex);
    next.turn += guard->state.turn + 1;
    next.deletions += guard->state.deletions;
    guard->state = next;
    pthread_mutex_unlock(&guard->state_mutex);
}

void faceaa_guard_stage(faceaa_guard *guard, double time, faceaa_stage *stage) {
    *stage = state_at(guard, time).stage;
}

void faceaa_guard_lock(faceaa_guard *guard, const char *text) {
    impose(guard, (guard_state){.stage = faceaa_stage_of(FACEAA_MODE_LOCKED, text)});
}

static void ask(faceaa_guard *guard, request request, const char *name, double time) {
    guard_state next = {.stage = faceaa_stage_of(FACEAA_MODE_STARTING, NULL),
                        .deadline = time + STEP_SECONDS,
                        .request = request};
    strcpy(next.name.text, name);
    impose(guard, next);
}

static int refuses_name(faceaa_guard *guard, const char *name) {
    if (faceaa_name_is_sound(name)) return 0;
    const char *rule = "A name has 1 to 127 bytes, no slash or line break, and no dot at its start";
    impose(guard, (guard_state){.stage = faceaa_failed_stage(FACEAA_ERROR_ARGUMENT, NULL, rule)});
    return 1;
}

void faceaa_guard_unlock(faceaa_guard *guard, double time) { ask(guard, UNLOCK, FIRST_NAME, time); }

void faceaa_guard_enrol(faceaa_guard *guard, const char *name, int replace, double time) {
    if (!refuses_name(guard, name)) ask(guard, replace ? REPLACE : ENROL, name, time);
}

void faceaa_guard_forget(faceaa_guard *guard, const char *name) {
    if (refuses_name(guard, name)) return;
    const faceaa_status status = faceaa_owner_delete(guard->owners_folder, name);
    const faceaa_stage stage = status ? faceaa_failed_stage(status, name, "could not be deleted")
                                      : faceaa_stage_of(FACEAA_MODE_LOCKED, NULL);
    impose(guard, (guard_state){.stage = stage, .deletions = 1});
}

faceaa_status faceaa_guard_owners(const faceaa_guard *guard, faceaa_owners *owners) {
    return faceaa_owners_list(guard->owners_folder, owners);
}

/* ---- The worker's steps. Those that give an int give 0 after a failure, which locks. ---- */

static int went_well(guard_state *state, faceaa_status status, const char *subject) {
    if (status) state->stage = faceaa_failed_stage(status, subject, NULL);
    return !status;
}

static int list_owners(faceaa_guard *guard, guard_state *state) {
    return went_well(state, faceaa_guard_owners(guard, &guard->owners), "The folder of owners");
}

static int open_bundle(faceaa_guard *guard, guard_state *state) {
    if (guard->runner) return 1;
    faceaa_runner *runner;
    faceaa_problem problem;
    faceaa_status status = faceaa_runner_open_with(guard->read, guard->context, guard->onnx_runtime,
                                                   &runner, &problem);
    if (!status) status = faceaa_runner_self_test(runner, &problem);
    if (status) state->stage = faceaa_failed_stage(status, "The app's bundle", problem.text);
    int is_open = !status && list_owners(guard, state);
    if (is_open && !guard->owners.count && faceaa_runner_has_owner(runner) &&
        !faceaa_owners_were_deleted(guard->owners_folder))
        is_open = went_well(state, faceaa_owner_save(guard->owners_folder, FIRST_NAME, 0, runner),
                            FIRST_NAME);
    if (is_open)
        guard->runner = runner;
    else
        faceaa_runner_close(runner);
    return is_open;
}

static int load_owners(faceaa_guard *guard, guard_state *state) {
    if (!open_bundle(guard, state) || !list_owners(guard, state)) return 0;
    guard->is_loaded = 0;
    for (int index = 0; index < guard->owners.count; index++) {
        const char *name = guard->owners.names[index].text;
        const faceaa_status status =
            faceaa_owner_load(guard->owners_folder, name, index > 0, guard->runner);
        if (!went_well(state, status, name)) return 0;
    }
    guard->deletions = state->deletions;
    guard->is_loaded = 1;
    return 1;
}

static void follow(faceaa_guard *guard, guard_state *state, const faceaa_decision *decision) {
    const faceaa_warning warning = faceaa_runner_warning(guard->runner, decision);
    state->stage = faceaa_decided_stage(decision, warning, &guard->owners, guard->advice);
    state->deadline = decision->deadline;
    guard->next_frame_time = decision->next_frame_time;
}

static void watch(faceaa_guard *guard, guard_state *state, const faceaa_camera_frame *frame,
                  double time) {
    faceaa_decision decision;
    if (frame && time < guard->next_frame_time) return;
    if (frame)
        faceaa_runner_update(guard->runner, frame, time, &decision);
    else
        faceaa_runner_tick(guard->runner, time, &decision);
    follow(guard, state, &decision);
}

/* It needs no other owner's file, so one that is damaged can be replaced. */
static void begin_enrolment(faceaa_guard *guard, guard_state *state, double time) {
    const char *name = state->name.text;
    guard->is_loaded = 0;
    if (!open_bundle(guard, state) || !list_owners(guard, state)) return;
    guard->overwrites = faceaa_owners_include(&guard->owners, name);
    if (!guard->overwrites && guard->owners.count == FACEAA_MAX_OWNERS) {
        state->stage = faceaa_failed_stage(FACEAA_ERROR_LIMIT, name, "no room for another owner");
        return;
    }
    const int adds = guard->overwrites && state->request != REPLACE;
    faceaa_status status =
        adds ? faceaa_owner_load(guard->owners_folder, name, 0, guard->runner) : FACEAA_OK;
    if (!status) status = faceaa_runner_begin_enrolment(guard->runner, adds);
    if (!went_well(state, status, name)) return;
    if (adds) faceaa_runner_insist(guard->runner);
    guard->face_time = time;
    state->stage = faceaa_enrolling_stage(FACEAA_POSE_STRAIGHT);
    state->deadline = time + STEP_SECONDS;
}

static void finish_enrolment(faceaa_guard *guard, guard_state *state, double time) {
    faceaa_status status = faceaa_runner_finish_enrolment(guard->runner, &guard->advice);
    if (status) {
        state->stage = faceaa_unenrolled_stage(status);
        return;
    }
    if (state_at(guard, time).turn != state->turn) return; /* locked or forgotten meanwhile */
    status =
        faceaa_owner_save(guard->owners_folder, state->name.text, guard->overwrites, guard->runner);
    if (!went_well(state, status, state->name.text)) return;
    state->stage = faceaa_stage_of(FACEAA_MODE_STARTING, NULL);
    state->request = RESUME;
}

static void enrol(faceaa_guard *guard, guard_state *state, const faceaa_camera_frame *frame,
                  double time) {
    faceaa_sighting sighting;
    const faceaa_status status =
        frame ? faceaa_runner_enrol(guard->runner, frame, time, &sighting) : FACEAA_OK;
    if (!went_well(state, status, "The camera's frame")) return;
    if (time - guard->face_time > LOST_SECONDS) {
        state->stage = faceaa_unenrolled_stage(FACEAA_ERROR_NO_FACE);
        return;
    }
    if (frame && sighting.found) guard->face_time = time;
    const faceaa_pose pose = faceaa_runner_guidance(guard->runner, time).pose;
    state->stage = faceaa_enrolling_stage(pose);
    state->deadline = time + STEP_SECONDS;
    if (pose == FACEAA_POSE_DONE) finish_enrolment(guard, state, time);
}

static void start(faceaa_guard *guard, guard_state *state, double time) {
    if (state->request == ENROL || state->request == REPLACE) {
        begin_enrolment(guard, state, time);
    } else if (!guard->is_loaded || guard->deletions != state->deletions) {
        load_owners(guard, state); /* `time` is old by now, so the next tick goes on */
    } else if (!guard->owners.count) {
        begin_enrolment(guard, state, time);
    } else if (state->request == RESUME) { /* the credential is too long ago to vouch */
        faceaa_runner_reset(guard->runner);
        watch(guard, state, NULL, time);
    } else {
        guard->advice = 0;
        faceaa_runner_reset_vouched(guard->runner);
        watch(guard, state, NULL, time);
    }
}

/* `frame` is NULL for a tick. */
static void work(faceaa_guard *guard, const faceaa_camera_frame *frame, double time) {
    pthread_mutex_lock(&guard->work_mutex);
    guard_state state = state_at(guard, time);
    const faceaa_mode mode = state.stage.mode;
    if (mode == FACEAA_MODE_WATCHING) watch(guard, &state, frame, time);
    if (mode == FACEAA_MODE_ENROLLING) enrol(guard, &state, frame, time);
    if (mode == FACEAA_MODE_STARTING && !frame) start(guard, &state, time);
    /* So that the first unlock is quick, and a faulty bundle shows at once. */
    if (mode == FACEAA_MODE_LOCKED && !frame && !guard->has_ticked) load_owners(guard, &state);
    guard->has_ticked |= !frame;
    if (guard->runner && state.stage.mode != FACEAA_MODE_ENROLLING)
        faceaa_runner_cancel_enrolment(guard->runner); /* its pictures are not kept */

    pthread_mutex_lock(&guard->state_mutex);
    if (guard->state.turn == state.turn) guard->state = state;
    pthread_mutex_unlock(&guard->state_mutex);
    pthread_mutex_unlock(&guard->work_mutex);
}

void faceaa_guard_tick(faceaa_guard *guard, double time) { work(guard, NULL, time); }

void faceaa_guard_look(faceaa_guard *guard, const faceaa_camera_frame *frame, double time) {
    work(guard, frame, time);
}
