#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "files.h"
#include "problem.h"
#include "recogniser.h"

struct faceaa_runner {
    pthread_mutex_t mutex;
    faceaa_bundle bundle;
    faceaa_template *owner;  /* the first; the session holds the others */
    faceaa_session *session; /* there is one exactly when there is an owner */
    int32_t owner_count;
    faceaa_enrolment *enrolment;
    faceaa_guide *guide; /* there is one exactly when there is an enrolment */
    int is_adding;
    faceaa_recogniser recogniser;
    faceaa_buffer picture;
};

static void enter(faceaa_runner *runner) { pthread_mutex_lock(&runner->mutex); }

static faceaa_status leave(faceaa_runner *runner, faceaa_status status) {
    pthread_mutex_unlock(&runner->mutex);
    return status;
}

static faceaa_status copy_owner(const faceaa_session *from, int32_t person, faceaa_session *to) {
    faceaa_template *owner;
    faceaa_status status = faceaa_session_learned_template_of(from, person, &owner);
    if (!status) status = faceaa_session_add_owner(to, owner);
    faceaa_template_free(owner);
    return status;
}

/* `given` takes the first place, and of the present owners those before `count` keep theirs. */
static faceaa_status set_owner(faceaa_runner *runner, const faceaa_template *given, int32_t count) {
    const faceaa_bundle *bundle = &runner->bundle;
    faceaa_template *owner = NULL;
    faceaa_session *session = NULL;
    faceaa_status status = faceaa_template_derive(given, &bundle->models, &owner);
    if (!status)
        status = faceaa_session_create(&bundle->models, owner, &bundle->settings, bundle->life,
                                       bundle->spoof, &session);
    for (int32_t person = 1; !status && person < count; person++)
        status = copy_owner(runner->session, person, session);
    if (status) {
        faceaa_session_free(session);
        faceaa_template_free(owner);
        return status;
    }
    faceaa_session_add_screen(session, bundle->screen);
    faceaa_session_free(runner->session);
    faceaa_template_free(runner->owner);
    runner->session = session;
    runner->owner = owner;
    runner->owner_count = count;
    return FACEAA_OK;
}

static void drop_enrolment(faceaa_runner *runner) {
    faceaa_enrolment_free(runner->enrolment);
    faceaa_guide_free(runner->guide);
    runner->enrolment = NULL;
    runner->guide = NULL;
}

faceaa_status faceaa_runner_open_with(faceaa_part_reader read, void *context,
                                      const void *onnx_runtime, faceaa_runner **runner,
                                      faceaa_problem *problem) {
    if (problem) problem->text[0] = 0;
    faceaa_runner *made = calloc(1, sizeof *made);
    *runner = NULL;
    if (!made || pthread_mutex_init(&made->mutex, NULL)) {
        free(made);
        return blame(problem, "the runner", FACEAA_ERROR_MEMORY, NULL);
    }
    faceaa_status status = faceaa_bundle_load(&made->bundle, read, context, onnx_runtime, problem);
    if (!status && made->bundle.owner)
        status = blame(problem, "owner.faceaa", set_owner(made, made->bundle.owner, 1), NULL);
    if (status)
        faceaa_runner_close(made);
    else
        *runner = made;
    return status;
}

faceaa_status faceaa_runner_open(const char *folder, const void *onnx_runtime,
                                 faceaa_runner **runner, faceaa_problem *problem) {
    return faceaa_runner_open_with(faceaa_read_part, (void *)folder, onnx_runtime, runner, problem);
}

void faceaa_runner_close(faceaa_runner *runner) {
    if (!runner) return;
    faceaa_recogniser_close(&runner->recogniser);
    drop_enrolment(runner);
    faceaa_session_free(runner->session);
    faceaa_template_free(runner->owner);
    faceaa_bundle_close(&runner->bundle);
    free(runner->picture.bytes);
    pthread_mutex_destroy(&runner->mutex);
    free(runner);
}

faceaa_status faceaa_runner_self_test(faceaa_runner *runner, faceaa_problem *problem) {
    if (problem) problem->text[0] = 0;
    /* It reads only immutable models, so it need not hold up a tick. */
    return faceaa_bundle_self_test(&runner->bundle, problem);
}

faceaa_status faceaa_runner_begin_enrolment(faceaa_runner *runner, int add) {
    enter(runner);
    drop_enrolment(runner);
    if (add && !runner->owner) return leave(runner, FACEAA_ERROR_ARGUMENT);
    runner->is_adding = add;
    faceaa_status status = faceaa_guide_create(FACEAA_GUIDE_PATIENCE_SECONDS, &runner->guide);
    if (!status)
        status = faceaa_enrolment_create(&runner->bundle.enrolment_models,
                                         runner->bundle.settings.min_window,
                                         add ? runner->owner : NULL, &runner->enrolment);
    if (status) drop_enrolment(runner);
    return leave(runner, status);
}

void faceaa_runner_insist(faceaa_runner *runner) {
    enter(runner);
    if (runner->enrolment) faceaa_enrolment_insist(runner->enrolment);
    leave(runner, FACEAA_OK);
}

void faceaa_runner_cancel_enrolment(faceaa_runner *runner) {
    enter(runner);
    drop_enrolment(runner);
    leave(runner, FACEAA_OK);
}

faceaa_status faceaa_runner_enrol(faceaa_runner *runner, const faceaa_camera_frame *camera,
                                  double time, faceaa_sighting *sighting) {
    const faceaa_place place = {0, time};
    faceaa_frame frame;
    enter(runner);
    faceaa_status status = runner->enrolment && isfinite(time) ? FACEAA_OK : FACEAA_ERROR_ARGUMENT;
    if (!status)
        status = faceaa_picture(camera, faceaa_enrolment_wants(runner->enrolment, place),
                                &runner->picture, &frame);
    if (!status) status = faceaa_enrolment_add(runner->enrolment, &frame, place, 0, sighting);
    if (status) *sighting = (faceaa_sighting){0};
    if (sighting->found) faceaa_guide_update(runner->guide, &sighting->face, time);
    return leave(runner, status);
}

static faceaa_guidance guidance_at(faceaa_runner *runner, double time) {
    return runner->guide ? faceaa_guide_update(runner->guide, NULL, time)
                         : (faceaa_guidance){FACEAA_POSE_DONE, 0};
}

faceaa_guidance faceaa_runner_guidance(faceaa_runner *runner, double time) {
    enter(runner);
    const faceaa_guidance guidance = guidance_at(runner, time);
    leave(runner, FACEAA_OK);
    return guidance;
}

faceaa_status faceaa_runner_finish_enrolment(faceaa_runner *runner, unsigned *advice) {
    faceaa_template *enrolled = NULL;
    faceaa_enrolment_report report = {0};
    enter(runner);
    faceaa_status status = runner->enrolment
                               ? faceaa_enrolment_finish(runner->enrolment, &enrolled, &report)
                               : FACEAA_ERROR_ARGUMENT;
    if (!status) status = set_owner(runner, enrolled, runner->is_adding ? runner->owner_count : 1);
    if (!status) {
        const faceaa_guidance guidance = guidance_at(runner, NAN); /* no time passes */
        if (guidance.pose == FACEAA_POSE_DONE && guidance.seen != (1u << FACEAA_POSE_DONE) - 1)
            report.advice |= FACEAA_ADVICE_POSES;
        drop_enrolment(runner);
    }
    faceaa_template_free(enrolled);
    *advice = report.advice;
    return leave(runner, status);
}

int faceaa_runner_has_owner(faceaa_runner *runner) {
    enter(runner);
    const int has_owner = runner->owner != NULL;
    leave(runner, FACEAA_OK);
    return has_owner;
}

faceaa_status faceaa_runner_save_bytes(faceaa_runner *runner, unsigned flags, void **bytes,
                                       size_t *size) {
    faceaa_template *learned = NULL;
    *bytes = NULL;
    enter(runner);
    faceaa_status status = runner->owner ? FACEAA_OK : FACEAA_ERROR_ARGUMENT;
    if (!status && flags & FACEAA_SAVE_LEARNED)
        status = faceaa_session_learned_template(runner->session, &learned);
    const faceaa_template *owner = learned ? learned : runner->owner;
    if (!status) status = faceaa_template_save(owner, NULL, 0, size);
    if (!status)
        status = (*bytes = malloc(*size)) ? faceaa_template_save(owner, *bytes, *size, size)
                                          : FACEAA_ERROR_MEMORY;
    faceaa_template_free(learned);
    return leave(runner, status);
}

faceaa_status faceaa_runner_save(faceaa_runner *runner, const char *path, unsigned flags) {
    void *bytes;
    size_t size;
    faceaa_status status = faceaa_runner_save_bytes(runner, flags, &bytes, &size);
    if (!status) status = faceaa_write_file(path, bytes, size, flags & FACEAA_SAVE_OVERWRITE);
    free(bytes);
    return status;
}

static faceaa_status add_owner(faceaa_runner *runner, const faceaa_template *owner) {
    if (runner->owner_count == FACEAA_MAX_OWNERS) return FACEAA_ERROR_LIMIT;
    const faceaa_status status = faceaa_session_add_owner(runner->session, owner);
    if (!status) runner->owner_count++;
    return status;
}

static faceaa_status take_bytes(faceaa_runner *runner, const void *bytes, size_t size, int beside) {
    faceaa_template *loaded;
    faceaa_status status = faceaa_template_load(bytes, size, &loaded);
    if (status) return status;
    enter(runner);
    status = beside && runner->session ? add_owner(runner, loaded) : set_owner(runner, loaded, 1);
    faceaa_template_free(loaded);
    return leave(runner, status);
}

static faceaa_status take_file(faceaa_runner *runner, const char *path, int beside) {
    void *bytes;
    size_t size;
    faceaa_status status = faceaa_read_file(path, FACEAA_PACK_MAX_BYTES, &bytes, &size);
    if (!status) status = take_bytes(runner, bytes, size, beside);
    free(bytes);
    return status;
}

faceaa_status faceaa_runner_load_bytes(faceaa_runner *runner, const void *bytes, size_t size) {
    return take_bytes(runner, bytes, size, 0);
}

faceaa_status faceaa_runner_load(faceaa_runner *runner, const char *path) {
    return take_file(runner, path, 0);
}

faceaa_status faceaa_runner_add_owner_bytes(faceaa_runner *runner, const void *bytes, size_t size) {
    return take_bytes(runner, bytes, size, 1);
}

faceaa_status faceaa_runner_add_owner(faceaa_runner *runner, const char *path) {
    return take_file(runner, path, 1);
}

static faceaa_decision without_owner(double time) {
    return (faceaa_decision){.time = time,
                             .state = FACEAA_STATE_LOCKED,
                             .reason = FACEAA_REASON_UNVERIFIED,
                             .deadline = time,
                             .next_frame_time = time,
                             .evidence = NAN,
                             .pending = FACEAA_REASON_UNVERIFIED,
                             .person = FACEAA_NOBODY};
}

typedef struct {
    const faceaa_camera_frame *camera;
    const faceaa_image *gray;
    faceaa_buffer *memory;
} color_source;

static faceaa_status make_color(void *context, faceaa_image *color) {
    const color_source *source = context;
    return faceaa_picture_color(source->camera, source->gray, source->memory, color);
}

faceaa_status faceaa_runner_update(faceaa_runner *runner, const faceaa_camera_frame *camera,
                                   double time, faceaa_decision *decision) {
    faceaa_frame frame;
    enter(runner);
    if (!runner->session) {
        *decision = without_owner(time);
        return leave(runner, FACEAA_OK);
    }
    const faceaa_status unusable = faceaa_picture(camera, 0, &runner->picture, &frame);
    color_source source = {camera, &frame.gray, &runner->picture};
    const faceaa_status status = faceaa_session_update_lazily(
        runner->session, &frame.gray, (faceaa_color_maker){make_color, &source}, time, decision);
    return leave(runner, unusable ? unusable : status);
}

void faceaa_runner_tick(faceaa_runner *runner, double time, faceaa_decision *decision) {
    enter(runner);
    if (runner->session)
        faceaa_session_tick(runner->session, time, decision);
    else
        *decision = without_owner(time);
    leave(runner, FACEAA_OK);
}

void faceaa_runner_reset(faceaa_runner *runner) {
    enter(runner);
    if (runner->session) faceaa_session_reset(runner->session);
    leave(runner, FACEAA_OK);
}

void faceaa_runner_reset_vouched(faceaa_runner *runner) {
    enter(runner);
    if (runner->session) faceaa_session_reset_vouched(runner->session);
    leave(runner, FACEAA_OK);
}

faceaa_warning faceaa_runner_warning(const faceaa_runner *runner, const faceaa_decision *decision) {
    return faceaa_warning_for(decision, &runner->bundle.settings);
}

void faceaa_runner_observe_spoof(faceaa_runner *runner, faceaa_spoof_observer observer,
                                 void *context) {
    enter(runner);
    runner->bundle.spoof_observer = observer;
    runner->bundle.observer_context = context;
    leave(runner, FACEAA_OK);
}

int32_t faceaa_runner_person_count(const faceaa_runner *runner) {
    return runner->bundle.recogniser.person_count;
}

const char *faceaa_runner_person_name(const faceaa_runner *runner, int32_t person) {
    return person >= 0 && person < faceaa_runner_person_count(runner)
               ? runner->bundle.recogniser.names[person]
               : NULL;
}

faceaa_status faceaa_runner_recognise(faceaa_runner *runner, const faceaa_camera_frame *camera,
                                      int32_t *person, float *scores) {
    const faceaa_bundle *bundle = &runner->bundle;
    faceaa_frame frame;
    *person = -1;
    if (!bundle->recogniser.graph || bundle->recogniser.features == FEATURES_UNKNOWN)
        return FACEAA_ERROR_MISMATCH;
    enter(runner);
    const int wants_color =
        faceaa_bundle_describer(bundle, bundle->recogniser.features).wants_color;
    const faceaa_status status = faceaa_picture(camera, wants_color, &runner->picture, &frame);
    return leave(runner,
                 status ? status
                        : faceaa_recognise(&runner->recogniser, bundle, &frame, person, scores));
}
