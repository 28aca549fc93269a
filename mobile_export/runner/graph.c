/* ONNX Runtime is reached through its table of functions, so the runner never links to it. */
#include "graph.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ort_api.h"
#include "problem.h"

const void *faceaa_load_onnx_runtime(const char *library) {
    setenv("ORT_DISABLE_TELEMETRY", "1", 0);
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    if (!handle) return NULL;
    const void *(*get_api_base)(void) = (const void *(*)(void))dlsym(handle, "OrtGetApiBase");
    return get_api_base ? get_api_base() : NULL;
}

/* ONNX Runtime 1.21 is the first that can be told not to read weights from other files. */
#define OLDEST_API_VERSION 21

struct faceaa_graph {
    ort_api api;
    OrtEnv *environment; /* ONNX Runtime keeps one, and counts its users */
    OrtSession *session;
    OrtMemoryInfo *memory;
    OrtAllocator *allocator;
    char *input_name, *output_name;
};

static ort_api api_of(const ort_entry *table) {
#define TAKE(place, result, name, ...) .name = (result (*)(__VA_ARGS__))table[place],
    return (ort_api){FACEAA_ORT_FUNCTIONS(TAKE)};
}

static OrtStatus *create_session(faceaa_graph *graph, const void *bytes, size_t size) {
    const ort_api *api = &graph->api;
    OrtSessionOptions *options = NULL;
    OrtStatus *error = api->CreateEnv(LOG_FATAL_ONLY, "faceaa", &graph->environment);
    if (!error) error = api->DisableTelemetryEvents(graph->environment);
    if (!error) error = api->CreateSessionOptions(&options);
    if (!error) error = api->SetIntraOpNumThreads(options, 1);
    if (!error) error = api->SetSessionLogSeverityLevel(options, LOG_FATAL_ONLY);
    /* Weights in other files would escape the checksums. */
    if (!error)
        error = api->AddSessionConfigEntry(
            options, "session.model_external_initializers_file_folder_path", "/dev/null");
    if (!error)
        error =
            api->CreateSessionFromArray(graph->environment, bytes, size, options, &graph->session);
    if (!error) error = api->CreateCpuMemoryInfo(ARENA_ALLOCATOR, DEFAULT_MEMORY, &graph->memory);
    if (!error) error = api->GetAllocatorWithDefaultOptions(&graph->allocator);
    if (!error)
        error = api->SessionGetInputName(graph->session, 0, graph->allocator, &graph->input_name);
    if (!error)
        error = api->SessionGetOutputName(graph->session, 0, graph->allocator, &graph->output_name);
    api->ReleaseSessionOptions(options);
    return error;
}

faceaa_status faceaa_graph_open(const void *onnx_runtime, const char *name, const void *bytes,
                                size_t size, faceaa_graph **graph, faceaa_problem *problem) {
    const ort_api_base *base = onnx_runtime;
    const ort_entry *table = base ? base->table_of(OLDEST_API_VERSION) : NULL;
    *graph = NULL;
    if (!table)
        return blame(problem, name, FACEAA_ERROR_CALLBACK, "needs ONNX Runtime 1.21 or later");
    faceaa_graph *made = calloc(1, sizeof *made);
    if (!made) return FACEAA_ERROR_MEMORY;
    made->api = api_of(table);
    const ort_api *api = &made->api;
    OrtStatus *error = create_session(made, bytes, size);
    if (!error) {
        *graph = made;
        return FACEAA_OK;
    }
    blame(problem, name, FACEAA_ERROR_CALLBACK, api->GetErrorMessage(error));
    api->ReleaseStatus(error);
    faceaa_graph_close(made);
    return FACEAA_ERROR_CALLBACK;
}

void faceaa_graph_close(faceaa_graph *graph) {
    if (!graph) return;
    const ort_api *api = &graph->api;
    if (graph->input_name)
        api->ReleaseStatus(api->AllocatorFree(graph->allocator, graph->input_name));
    if (graph->output_name)
        api->ReleaseStatus(api->AllocatorFree(graph->allocator, graph->output_name));
    api->ReleaseMemoryInfo(graph->memory);
    api->ReleaseSession(graph->session);
    if (graph->environment) api->ReleaseEnv(graph->environment);
    free(graph);
}

faceaa_status faceaa_graph_run(const faceaa_graph *graph, const float *input, const int64_t *shape,
                               size_t rank, float *output, size_t output_count) {
    const ort_api *api = &graph->api;
    size_t input_bytes = sizeof(float), count = 0;
    for (size_t axis = 0; axis < rank; axis++) input_bytes *= (size_t)shape[axis];
    OrtValue *given = NULL, *result = NULL;
    OrtTensorTypeAndShapeInfo *facts = NULL;
    unsigned type = 0;
    void *values = NULL;
    OrtStatus *error = api->CreateTensorWithDataAsOrtValue(
        graph->memory, (void *)input, input_bytes, shape, rank, FLOAT_ELEMENTS, &given);
    if (!error)
        error = api->Run(graph->session, NULL, (const char *const *)&graph->input_name,
                         (const OrtValue *const *)&given, 1,
                         (const char *const *)&graph->output_name, 1, &result);
    if (!error) error = api->GetTensorTypeAndShape(result, &facts);
    if (!error) error = api->GetTensorElementType(facts, &type);
    if (!error) error = api->GetTensorShapeElementCount(facts, &count);
    if (!error) error = api->GetTensorMutableData(result, &values);
    int sound = !error && type == FLOAT_ELEMENTS && count == output_count;
    if (sound) memcpy(output, values, count * sizeof(float));
    for (size_t index = 0; sound && index < count; index++) sound = isfinite(output[index]);
    api->ReleaseStatus(error);
    api->ReleaseTensorTypeAndShapeInfo(facts);
    api->ReleaseValue(result);
    api->ReleaseValue(given);
    return sound ? FACEAA_OK : FACEAA_ERROR_CALLBACK;
}
