#include "vector/dispatch.h"

#if FACEAA_X86
#define FACEAA_SET avx512
#define FACEAA_AVX512 1
#define VECTOR_BYTES 64
#ifdef FACEAA_EMULATE_AVX512 /* for tests/c, on machines without it */
#include "emulated_avx512.h"
#include "vector/families.h"
#else
#define FACEAA_TARGET "avx512f,avx512dq,avx512bw,avx512vl,avx512vnni,avx2,bmi,bmi2,popcnt"
#include "vector/target.h"
#endif
#endif
