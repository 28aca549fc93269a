/* NEON with sdot, as on most phones since 2018. */
#include "vector/dispatch.h"

#if FACEAA_ARM
#define FACEAA_SET dotprod
#define FACEAA_NEON 1
#define FACEAA_DOTPROD 1
#define FACEAA_DOT_FAMILIES_ONLY 1
#define VECTOR_BYTES 16
#ifdef __ARM_FEATURE_DOTPROD
#include <arm_neon.h>
#include "vector/families.h"
#else
#ifdef __clang__
#define FACEAA_TARGET "dotprod"
#else
#define FACEAA_TARGET "arch=armv8.2-a+dotprod"
#endif
#include "vector/target.h"
#endif
#endif
