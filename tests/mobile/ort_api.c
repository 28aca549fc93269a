/* Compiles only if the runner's view of ONNX Runtime's table agrees with its makers' header. */
#include <onnxruntime_c_api.h>

#include "ort_api.h"

#define CHECK(place, result, name, ...)                                                            \
    _Static_assert(offsetof(OrtApi, name) == place * sizeof(ort_entry), #name);                    \
    _Static_assert(_Generic(((OrtApi *)0)->name, result (*)(__VA_ARGS__): 1, default: 0), #name);
FACEAA_ORT_FUNCTIONS(CHECK)

_Static_assert(offsetof(OrtApiBase, GetApi) == offsetof(ort_api_base, table_of), "GetApi");
_Static_assert((int)ORT_LOGGING_LEVEL_FATAL == LOG_FATAL_ONLY, "logging");
_Static_assert((int)OrtArenaAllocator == ARENA_ALLOCATOR, "allocator");
_Static_assert((int)OrtMemTypeDefault == DEFAULT_MEMORY, "memory");
_Static_assert((int)ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT == FLOAT_ELEMENTS, "elements");
