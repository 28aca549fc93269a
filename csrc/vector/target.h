/* Compiles the kernels for FACEAA_TARGET from source alone, so no build needs per-file flags. */
#if FACEAA_ARM
#include <arm_neon.h>
#else
#include <immintrin.h>
#endif
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FACEAA_PRAGMA_TEXT(text) _Pragma(#text)
#define FACEAA_PRAGMA(text) FACEAA_PRAGMA_TEXT(text)

#ifdef __clang__
FACEAA_PRAGMA(clang attribute push(__attribute__((target(FACEAA_TARGET))), apply_to = function))
#include "vector/families.h"
#pragma clang attribute pop
#else
FACEAA_PRAGMA(GCC target(FACEAA_TARGET))
#include "vector/families.h"
#endif
