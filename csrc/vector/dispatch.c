#include "vector/dispatch.h"

#include <stdlib.h>
#include <string.h>

#include "faceaa.h"

#define SET_NAME(family, set) #set,
#define DOT_SET_NAME(family, set, base) #set,
static const char *const set_names[] = {FACEAA_EACH_SET(SET_NAME, DOT_SET_NAME, )};
#define SET_BIT(family, set) SET_##set,
#define DOT_SET_BIT(family, set, base) SET_##set,
enum { FACEAA_EACH_SET(SET_BIT, DOT_SET_BIT, ) SET_COUNT };

/* sets_that_run has a bit for each set. They are no ladder: AMD's Zen 4 has AVX-512 and lacks
 * AVX-VNNI. */
#if FACEAA_X86
#include <cpuid.h>

static unsigned wide_sets(void) {
    const unsigned ymm_state = 0x06, zmm_state = 0xe6;
    const unsigned avx2 = bit_AVX2 | bit_BMI | bit_BMI2;
    const unsigned avx512 = bit_AVX512F | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL;
    unsigned last_subleaf, a, b, c, d, saved;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE) || !(c & bit_AVX)) return 0;
    /* The wide registers are of use only if the operating system saves them. */
    __asm__("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    if ((saved & ymm_state) != ymm_state || !__get_cpuid_count(7, 0, &last_subleaf, &b, &c, &d) ||
        (b & avx2) != avx2)
        return 0;
    const unsigned has_avx512 =
        (saved & zmm_state) == zmm_state && (b & avx512) == avx512 && (c & bit_AVX512VNNI);
    unsigned sets = 1u << SET_avx2 | has_avx512 << SET_avx512;
#ifdef FACEAA_EMULATE_AVXVNNI
    sets |= has_avx512 << SET_avxvnni;
#elif FACEAA_X86_DOTS
    const unsigned avxvnni = 1u << 4;
    if (last_subleaf >= 1 && __get_cpuid_count(7, 1, &a, &b, &c, &d) && a & avxvnni)
        sets |= 1u << SET_avxvnni;
#endif
    return sets;
}

static unsigned sets_that_run(void) {
    unsigned sets = 1u << SET_plain | 1u << SET_sse2 | wide_sets();
#ifdef FACEAA_EMULATE_AVX512
    sets |= 1u << SET_avx512;
#endif
    return sets;
}
#elif FACEAA_ARM
#if defined(__APPLE__)
#include <sys/sysctl.h>
static unsigned has_dotprod(void) {
    int present = 0;
    size_t size = sizeof present;
    return !sysctlbyname("hw.optional.arm.FEAT_DotProd", &present, &size, NULL, 0) && present;
}
#elif defined(_WIN32)
#include <windows.h>
enum { DOT_PRODUCT_FEATURE = 43 }; /* PF_ARM_V82_DP_INSTRUCTIONS_AVAILABLE, which old kits lack */
static unsigned has_dotprod(void) { return IsProcessorFeaturePresent(DOT_PRODUCT_FEATURE) != 0; }
#elif defined(__linux__) /* and Android */
#include <sys/auxv.h>
enum { DOT_PRODUCT_BIT = 20 }; /* HWCAP_ASIMDDP, which old headers lack */
static unsigned has_dotprod(void) { return getauxval(AT_HWCAP) >> DOT_PRODUCT_BIT & 1; }
#else
static unsigned has_dotprod(void) { return 0; }
#endif

static unsigned sets_that_run(void) {
    return 1u << SET_plain | 1u << SET_neon | has_dotprod() << SET_dotprod;
}
#else
static unsigned sets_that_run(void) { return 1u << SET_plain; }
#endif

static int runs(int set) { return sets_that_run() >> set & 1; }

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
        const int cap = find_set(getenv("FACEAA_ISA"));
        int best = cap < 0 ? SET_COUNT - 1 : cap;
        while (!runs(best)) best--;
        active = best;
    }
    return active;
}

const char *faceaa_instruction_set(void) { return set_names[faceaa_active_set()]; }

const char *faceaa_available_instruction_set(int index) {
    for (int set = 0; index >= 0 && set < SET_COUNT; set++)
        if (runs(set) && !index--) return set_names[set];
    return NULL;
}

faceaa_status faceaa_use_instruction_set(const char *name) {
    const int index = find_set(name);
    if (index < 0 || !runs(index)) return FACEAA_ERROR_ARGUMENT;
    active = index;
    return FACEAA_OK;
}
