#include "vector/dispatch.h"

#include <stdlib.h>
#include <string.h>

#include "faceaa.h"

#define SET_NAME(family, set) #set,
static const char *const set_names[] = {FACEAA_EACH_SET(SET_NAME, )};
enum { SET_COUNT = sizeof set_names / sizeof *set_names };

#if FACEAA_X86 && !defined(FACEAA_EMULATE_AVX512)
#include <cpuid.h>

static int best_set(void) {
    enum { SSE2 = 1, AVX2, AVX512 };
    const unsigned ymm_state = 0x06, zmm_state = 0xe6;
    const unsigned avx2 = bit_AVX2 | bit_BMI | bit_BMI2;
    const unsigned avx512 = bit_AVX512F | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL;
    unsigned a, b, c, d, saved;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE) || !(c & bit_AVX)) return SSE2;
    /* The wide registers are of use only if the operating system saves them. */
    __asm__("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    if ((saved & ymm_state) != ymm_state || !__get_cpuid_count(7, 0, &a, &b, &c, &d) ||
        (b & avx2) != avx2)
        return SSE2;
    const int has_avx512 = (b & avx512) == avx512 && (c & bit_AVX512VNNI);
    return (saved & zmm_state) == zmm_state && has_avx512 ? AVX512 : AVX2;
}
#else
static int best_set(void) { return SET_COUNT - 1; }
#endif

static int find_set(const char *name) {
    for (int index = 0; name && index < SET_COUNT; index++)
        if (!strcmp(name, set_names[index])) return index;
    return -1;
}

#if FACEAA_X86 || FACEAA_ARM
static _Atomic int active = -1;
#else
static int active = 0;
#endif

int faceaa_active_set(void) {
    if (active < 0) {
        const int cap = find_set(getenv("FACEAA_ISA")), best = best_set();
        active = cap >= 0 && cap < best ? cap : best;
    }
    return active;
}

const char *faceaa_instruction_set(void) { return set_names[faceaa_active_set()]; }

const char *faceaa_available_instruction_set(int index) {
    return index >= 0 && index <= best_set() ? set_names[index] : NULL;
}

faceaa_status faceaa_use_instruction_set(const char *name) {
    const int index = find_set(name);
    if (index < 0 || index > best_set()) return FACEAA_ERROR_ARGUMENT;
    active = index;
    return FACEAA_OK;
}
