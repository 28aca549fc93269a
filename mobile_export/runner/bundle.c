#include "bundle.h"

#include <stdlib.h>
#include <string.h>

#include "lock/settings.h"
#include "problem.h"

#define NEWEST_VERSION 2
#define MANIFEST "bundle.bin"

typedef struct {
    void *bytes;
    size_t size;
} part;

typedef struct {
    faceaa_bundle *bundle;
    faceaa_part_reader read;
    void *context;
    const void *onnx_runtime;
    faceaa_problem *problem;
    const char *name; /* of the part being loaded */
    part embedder_network;
} loading;

typedef faceaa_status part_loader(loading *job, part *file);

static int run_network(void *graph, const float *input, const int64_t shape[4], float *output,
                       int32_t dimension) {
    return faceaa_graph_run(graph, input, shape, 4, output, (size_t)dimension);
}

static faceaa_status score_spoof(void *context, const float *histogram, int32_t dimension,
                                 float *score) {
    const faceaa_bundle *bundle = context;
    const faceaa_status status =
        faceaa_graph_score(bundle->spoof_graph, histogram, (size_t)dimension, score, 1);
    if (!status && bundle->spoof_observer)
        bundle->spoof_observer(bundle->observer_context, histogram, dimension, *score);
    return status;
}

static faceaa_status load_cascade(loading *job, part *file) {
    return faceaa_cascade_load(file->bytes, file->size, &job->bundle->cascade);
}

static faceaa_status load_landmarks(loading *job, part *file) {
    return faceaa_landmarker_load(file->bytes, file->size, &job->bundle->landmarker);
}

static faceaa_status load_life(loading *job, part *file) {
    return faceaa_life_model_load(file->bytes, file->size, &job->bundle->life);
}

static faceaa_status load_descriptor(loading *job, part *file) {
    return faceaa_descriptor_load(file->bytes, file->size, &job->bundle->descriptor);
}

static faceaa_status load_golden(loading *job, part *file) {
    return faceaa_pack_open(&job->bundle->golden, file->bytes, file->size, "golden",
                            NEWEST_VERSION);
}

static faceaa_status load_owner(loading *job, part *file) {
    return faceaa_template_load(file->bytes, file->size, &job->bundle->owner);
}

static faceaa_status open_graph(loading *job, const part *file, faceaa_graph **graph) {
    return faceaa_graph_open(job->onnx_runtime, job->name, file->bytes, file->size, graph,
                             job->problem);
}

/* The description comes next, and is opened with it. */
static faceaa_status keep_embedder_network(loading *job, part *file) {
    if (job->embedder_network.bytes) return FACEAA_ERROR_MISMATCH;
    job->embedder_network = *file;
    file->bytes = NULL;
    return FACEAA_OK;
}

static faceaa_status load_embedder_graph(loading *job, part *file) {
    const faceaa_status status = open_graph(job, file, &job->bundle->embedder_graph);
    return status ? status : keep_embedder_network(job, file);
}

static faceaa_status load_embedder(loading *job, part *file) {
    const part *network = &job->embedder_network;
    faceaa_graph *graph = job->bundle->embedder_graph;
    if (!network->bytes) return FACEAA_ERROR_MISMATCH;
    const faceaa_status status =
        faceaa_embedder_open(&job->bundle->embedder, file->bytes, file->size, network->bytes,
                             network->size, graph ? run_network : NULL, graph);
    if (!status)
        faceaa_embedder_judge_by(job->bundle->embedder,
                                 faceaa_descriptor_describer(job->bundle->descriptor));
    return status;
}

/* The core scores an LDA model itself, so this graph may be left unopened. */
static faceaa_status load_spoof_graph(loading *job, part *file) {
    return job->onnx_runtime ? open_graph(job, file, &job->bundle->spoof_graph) : FACEAA_OK;
}

static faceaa_status load_spoof(loading *job, part *file) {
    faceaa_bundle *bundle = job->bundle;
    const faceaa_spoof_scorer scorer = bundle->spoof_graph ? score_spoof : NULL;
    const faceaa_status status =
        faceaa_spoof_load(file->bytes, file->size, scorer, bundle, &bundle->spoof);
    if (status != FACEAA_ERROR_MISMATCH || scorer) return status;
    return blame(job->problem, "spoof.onnx", FACEAA_ERROR_CALLBACK,
                 "needs ONNX Runtime, as all but LDA models do");
}

static faceaa_status load_screen(loading *job, part *file) {
    return faceaa_screen_load(file->bytes, file->size, &job->bundle->screen);
}

static faceaa_status load_recogniser_graph(loading *job, part *file) {
    return open_graph(job, file, &job->bundle->recogniser.graph);
}

/* A pack has a checksum of its own, so one that loads but is not the manifest's came from another
 * bundle. */
enum { REQUIRED = 1, PACK = 2, TEXT = 4 };

static const struct {
    const char *name;
    part_loader *load;
    unsigned traits;
} parts[] = {
    {"contents.json", NULL, REQUIRED | TEXT},
    {"golden.bin", load_golden, REQUIRED | PACK},
    {"cascade.bin", load_cascade, REQUIRED | PACK},
    {"landmarks.bin", load_landmarks, REQUIRED | PACK},
    {"life.bin", load_life, REQUIRED | PACK},
    {"descriptor.bin", load_descriptor, REQUIRED | PACK},
    {"embedder.onnx", load_embedder_graph, 0},
    {"embedder.engine", keep_embedder_network, 0},
    {"embedder.bin", load_embedder, PACK},
    {"spoof.onnx", load_spoof_graph, 0},
    {"spoof.bin", load_spoof, PACK},
    {"screen.engine", load_screen, PACK},
    {"model.onnx", load_recogniser_graph, 0},
    {"owner.faceaa", load_owner, PACK},
};

/* Git on Windows adds them to a bundle that is kept with an app's source. */
static void drop_carriage_returns(part *file) {
    char *text = file->bytes;
    size_t kept = 0;
    for (size_t index = 0; index < file->size; index++)
        if (text[index] != '\r') text[kept++] = text[index];
    file->size = kept;
}

static int is_as_listed(const part *file, const uint32_t size_and_checksum[2]) {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION /* a fuzzer would never get past the checksum */
    return file->size == size_and_checksum[0];
#else
    return file->size == size_and_checksum[0] &&
           faceaa_crc32(0, file->bytes, file->size) == size_and_checksum[1];
#endif
}

static faceaa_status load_part(loading *job, const char *name, part_loader *load, unsigned traits) {
    const uint32_t *listed = faceaa_pack_exact(&job->bundle->manifest, name, FACEAA_I32, 2);
    if (!listed)
        return blame(job->problem, MANIFEST, traits & REQUIRED ? FACEAA_ERROR_DAMAGED : FACEAA_OK,
                     NULL);
    part file = {0};
    job->name = name;
    faceaa_status status = job->read(job->context, name, &file.bytes, &file.size);
    if (status) return blame(job->problem, name, status, NULL);
    if (traits & TEXT) drop_carriage_returns(&file);
    const int as_listed = is_as_listed(&file, listed);
    if (!as_listed && !(traits & PACK))
        status = FACEAA_ERROR_DAMAGED;
    else if (load)
        status = load(job, &file);
    if (!status && !as_listed)
        status = blame(job->problem, name, FACEAA_ERROR_MISMATCH, "belongs to another bundle");
    free(file.bytes);
    return blame(job->problem, name, status, NULL);
}

/* An array of texts, each closed by a zero. */
static const char *texts_of(const faceaa_pack *manifest, const char *name, size_t *size) {
    const char *texts = faceaa_pack_find(manifest, name, FACEAA_U8, size);
    return *size && !texts[*size - 1] ? texts : NULL;
}

static int has_features(const faceaa_bundle *bundle, int32_t features) {
    return features >= 0 &&
           (features < FEATURES_EMBEDDER || (features == FEATURES_EMBEDDER && bundle->embedder));
}

faceaa_describer faceaa_bundle_describer(const faceaa_bundle *bundle, faceaa_features features) {
    return features == FEATURES_EMBEDDER   ? faceaa_embedder_describer(bundle->embedder)
           : features == FEATURES_HOLISTIC ? faceaa_holistic_describer()
           : features == FEATURES_MEEN     ? faceaa_meen_describer()
                                           : faceaa_descriptor_describer(bundle->descriptor);
}

static faceaa_status read_settings(faceaa_bundle *bundle) {
    size_t name_bytes;
    const char *name = texts_of(&bundle->manifest, "features_name", &name_bytes);
    const float *rule =
        faceaa_pack_exact(&bundle->manifest, "rule", FACEAA_F32, NUMBER_SETTING_COUNT);
    const int32_t *choices =
        faceaa_pack_exact(&bundle->manifest, "choices", FACEAA_I32, 1 + SWITCH_SETTING_COUNT);
    if (!name || name_bytes > FACEAA_MAX_FEATURES_NAME || !rule || !choices ||
        !has_features(bundle, choices[0]))
        return FACEAA_ERROR_DAMAGED;
    bundle->features = (faceaa_features)choices[0];
    bundle->settings = faceaa_settings_from(rule, choices + 1);
    if (faceaa_settings_want_screen(&bundle->settings) && !bundle->screen)
        return FACEAA_ERROR_DAMAGED;
    bundle->models = bundle->enrolment_models =
        (faceaa_models){bundle->cascade, bundle->landmarker,
                        faceaa_bundle_describer(bundle, bundle->features), name};
    if (bundle->features == FEATURES_HOLISTIC || bundle->features == FEATURES_MEEN) {
        bundle->enrolment_models.describer = faceaa_bundle_describer(bundle, FEATURES_BUILTIN);
        bundle->enrolment_models.features = "builtin";
    }
    return FACEAA_OK;
}

static faceaa_status read_recogniser(faceaa_bundle *bundle) {
    faceaa_recogniser_model *model = &bundle->recogniser;
    size_t name_bytes;
    const char *names = texts_of(&bundle->manifest, "model_people", &name_bytes);
    const int32_t *input = faceaa_pack_exact(&bundle->manifest, "model_input", FACEAA_I32, 2);
    const float *rule = faceaa_pack_exact(&bundle->manifest, "model_rule", FACEAA_F32, 2);
    if (!names || !input || !rule || input[1] < 1 || !(rule[0] > 0 && rule[0] <= FACEAA_MAX_SIDE) ||
        !(input[0] == FEATURES_UNKNOWN || has_features(bundle, input[0])))
        return FACEAA_ERROR_DAMAGED;
    model->features = (faceaa_features)input[0];
    model->dimension = input[1];
    model->min_window = rule[0];
    model->threshold = rule[1];
    if (model->features != FEATURES_UNKNOWN &&
        model->dimension != faceaa_bundle_describer(bundle, model->features).dimension)
        return FACEAA_ERROR_MISMATCH;

    size_t count = 0;
    for (size_t index = 0; index < name_bytes; index++) count += !names[index];
    if (!(model->names = malloc(count * sizeof *model->names))) return FACEAA_ERROR_MEMORY;
    for (const char *name = names; name < names + name_bytes; name += strlen(name) + 1)
        model->names[model->person_count++] = name;
    return FACEAA_OK;
}

faceaa_status faceaa_bundle_load(faceaa_bundle *bundle, faceaa_part_reader read, void *context,
                                 const void *onnx_runtime, faceaa_problem *problem) {
    loading job = {.bundle = bundle,
                   .read = read,
                   .context = context,
                   .onnx_runtime = onnx_runtime,
                   .problem = problem};
    part manifest = {0};
    faceaa_status status = read(context, MANIFEST, &manifest.bytes, &manifest.size);
    if (status) return blame(problem, MANIFEST, status, NULL);
    status = faceaa_pack_open(&bundle->manifest, manifest.bytes, manifest.size, "bundle",
                              NEWEST_VERSION);
    free(manifest.bytes);
    if (!status && bundle->manifest.version < NEWEST_VERSION)
        return blame(problem, MANIFEST, FACEAA_ERROR_MISMATCH,
                     "from an earlier release; run `faceaa export --migrate BUNDLE -o BUNDLE`, "
                     "which keeps its owner, settings and classifiers");
    for (size_t index = 0; !status && index < sizeof parts / sizeof *parts; index++)
        status = load_part(&job, parts[index].name, parts[index].load, parts[index].traits);
    free(job.embedder_network.bytes);
    if (!status) status = read_settings(bundle);
    if (!status && bundle->recogniser.graph) status = read_recogniser(bundle);
    return blame(problem, MANIFEST, status, NULL);
}

void faceaa_bundle_close(faceaa_bundle *bundle) {
    faceaa_template_free(bundle->owner);
    free(bundle->recogniser.names);
    faceaa_graph_close(bundle->recogniser.graph);
    faceaa_screen_free(bundle->screen);
    faceaa_spoof_free(bundle->spoof);
    faceaa_graph_close(bundle->spoof_graph);
    faceaa_embedder_close(bundle->embedder);
    faceaa_graph_close(bundle->embedder_graph);
    faceaa_descriptor_free(bundle->descriptor);
    faceaa_life_model_free(bundle->life);
    faceaa_landmarker_free(bundle->landmarker);
    faceaa_cascade_free(bundle->cascade);
    faceaa_pack_close(&bundle->golden);
    faceaa_pack_close(&bundle->manifest);
}
