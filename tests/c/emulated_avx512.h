/* AVX-512 through SIMDe, with what its release 0.7.4 lacks or names wrongly. */
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#define EMULATED_VECTOR(lane, lanes) lane __attribute__((vector_size(sizeof(lane) * (lanes))))
#define EMULATED_WIDEN(value, from, to, lanes)                                                     \
    ((__m512i) __builtin_convertvector((EMULATED_VECTOR(from, lanes))(value),                      \
                                       EMULATED_VECTOR(to, lanes)))

#undef _mm512_cvtepu8_epi16
#define _mm512_cvtepu8_epi16(value) EMULATED_WIDEN(value, uint8_t, uint16_t, 32)
#undef _mm512_cvtepu8_epi32
#define _mm512_cvtepu8_epi32(value) EMULATED_WIDEN(value, uint8_t, uint32_t, 16)
#undef _mm512_cvtepu16_epi32
#define _mm512_cvtepu16_epi32(value) EMULATED_WIDEN(value, uint16_t, uint32_t, 16)
#undef _mm512_cvtepi16_epi32
#define _mm512_cvtepi16_epi32(value) EMULATED_WIDEN(value, int16_t, int32_t, 16)
#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#undef _mm512_dpwssd_epi32
#define _mm512_dpwssd_epi32(sums, a, b) simde_mm512_add_epi32(sums, simde_mm512_madd_epi16(a, b))
/* The same as the instruction, for the weights that the engine accepts. */
#undef _mm512_dpbusd_epi32
#define _mm512_dpbusd_epi32(sums, a, b)                                                            \
    _mm512_dpwssd_epi32(sums, simde_mm512_maddubs_epi16(a, b), simde_mm512_set1_epi16(1))
#undef _mm512_cvtps_epi32
#define _mm512_cvtps_epi32(values)                                                                 \
    __extension__({                                                                                \
        EMULATED_VECTOR(int32_t, 16) whole;                                                        \
        for (int lane = 0; lane < 16; lane++) whole[lane] = (int32_t)lrintf((values)[lane]);       \
        whole;                                                                                     \
    })
