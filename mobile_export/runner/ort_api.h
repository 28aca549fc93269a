/* The entries that the runner uses of ONNX Runtime's table of functions. Its makers only ever add
 * to the end of that table, so one build serves every release, and needs none of its files.
 * tests/mobile/ort_api.c checks each place and type against its own header. */
#ifndef FACEAA_ORT_API_H
#define FACEAA_ORT_API_H

#include <stddef.h>
#include <stdint.h>

typedef struct OrtAllocator OrtAllocator;
typedef struct OrtEnv OrtEnv;
typedef struct OrtMemoryInfo OrtMemoryInfo;
typedef struct OrtRunOptions OrtRunOptions;
typedef struct OrtSession OrtSession;
typedef struct OrtSessionOptions OrtSessionOptions;
typedef struct OrtStatus OrtStatus;
typedef struct OrtTensorTypeAndShapeInfo OrtTensorTypeAndShapeInfo;
typedef struct OrtValue OrtValue;

enum { LOG_FATAL_ONLY = 4, ARENA_ALLOCATOR = 1, DEFAULT_MEMORY = 0, FLOAT_ELEMENTS = 1 };

/* Each entry is X(place, result, name, parameters). */
/* clang-format off */
#define FACEAA_ORT_FUNCTIONS(X) \
    X(2, const char *, GetErrorMessage, const OrtStatus *) \
    X(3, OrtStatus *, CreateEnv, unsigned, const char *, OrtEnv **) \
    X(6, OrtStatus *, DisableTelemetryEvents, const OrtEnv *) \
    X(8, OrtStatus *, CreateSessionFromArray, const OrtEnv *, const void *, size_t, \
      const OrtSessionOptions *, OrtSession **) \
    X(9, OrtStatus *, Run, OrtSession *, const OrtRunOptions *, const char *const *, \
      const OrtValue *const *, size_t, const char *const *, size_t, OrtValue **) \
    X(10, OrtStatus *, CreateSessionOptions, OrtSessionOptions **) \
    X(22, OrtStatus *, SetSessionLogSeverityLevel, OrtSessionOptions *, int) \
    X(24, OrtStatus *, SetIntraOpNumThreads, OrtSessionOptions *, int) \
    X(36, OrtStatus *, SessionGetInputName, const OrtSession *, size_t, OrtAllocator *, char **) \
    X(37, OrtStatus *, SessionGetOutputName, const OrtSession *, size_t, OrtAllocator *, char **) \
    X(49, OrtStatus *, CreateTensorWithDataAsOrtValue, const OrtMemoryInfo *, void *, size_t, \
      const int64_t *, size_t, unsigned, OrtValue **) \
    X(51, OrtStatus *, GetTensorMutableData, OrtValue *, void **) \
    X(60, OrtStatus *, GetTensorElementType, const OrtTensorTypeAndShapeInfo *, unsigned *) \
    X(64, OrtStatus *, GetTensorShapeElementCount, const OrtTensorTypeAndShapeInfo *, size_t *) \
    X(65, OrtStatus *, GetTensorTypeAndShape, const OrtValue *, OrtTensorTypeAndShapeInfo **) \
    X(69, OrtStatus *, CreateCpuMemoryInfo, int, int, OrtMemoryInfo **) \
    X(76, OrtStatus *, AllocatorFree, OrtAllocator *, void *) \
    X(78, OrtStatus *, GetAllocatorWithDefaultOptions, OrtAllocator **) \
    X(92, void, ReleaseEnv, OrtEnv *) \
    X(93, void, ReleaseStatus, OrtStatus *) \
    X(94, void, ReleaseMemoryInfo, OrtMemoryInfo *) \
    X(95, void, ReleaseSession, OrtSession *) \
    X(96, void, ReleaseValue, OrtValue *) \
    X(99, void, ReleaseTensorTypeAndShapeInfo, OrtTensorTypeAndShapeInfo *) \
    X(100, void, ReleaseSessionOptions, OrtSessionOptions *) \
    X(130, OrtStatus *, AddSessionConfigEntry, OrtSessionOptions *, const char *, const char *)
/* clang-format on */

#define FACEAA_ORT_FIELD(place, result, name, ...) result (*name)(__VA_ARGS__);
typedef struct {
    FACEAA_ORT_FUNCTIONS(FACEAA_ORT_FIELD)
} ort_api;

typedef void (*ort_entry)(void);

/* What OrtGetApiBase points at. The first function gives NULL for a version that it lacks. */
typedef struct {
    const ort_entry *(*table_of)(uint32_t version);
} ort_api_base;

#endif
