/* AVX2 with dot products of bytes, as on Intel's laptops since Alder Lake. */
#include "vector/dispatch.h"

#if FACEAA_X86_DOTS
#define FACEAA_SET avxvnni
#define FACEAA_AVX2 1
#define FACEAA_AVXVNNI 1
#define FACEAA_DOT_FAMILIES_ONLY 1
#define VECTOR_BYTES 32
#ifdef FACEAA_EMULATE_AVXVNNI /* for tests/c: the same instruction, as AVX-512 encodes it */
#include <immintrin.h>
#undef _mm256_dpbusd_avx_epi32
#define _mm256_dpbusd_avx_epi32 _mm256_dpbusd_epi32
#define FACEAA_TARGET "avx512vl,avx512vnni"
#else
#define FACEAA_TARGET "avxvnni,avx2,bmi,bmi2,popcnt"
#endif
#include "vector/target.h"
#endif
