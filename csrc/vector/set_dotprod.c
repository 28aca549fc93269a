/* NEON with sdot, as on most phones since 2018. */
#include "vector/dispatch.h"

#if FACEAA_ARM
#define FACEAA_SET dotprod
#define FACEAA_NEON 1
#define FACEAA_DOTPROD 1
#define FACEAA_DOT_FAMILIES_ONLY 1
#define VECTOR_BYTES 16
#if defined(__clang__) && !defined(__ARM_FEATURE_DOTPROD)
#define FACEAA_TARGET "dotprod"
#include "vector/target.h"
#else
/* This replaces the command line's target, so it precedes every system header. GCC would refuse to
 * inline a fortified memcpy that was declared with another extension, such as +crypto. */
#ifndef __ARM_FEATURE_DOTPROD
#pragma GCC target("arch=armv8.2-a+dotprod")
#endif
#include <arm_neon.h>
#include "vector/families.h"
#endif
#endif
