/* The luma of a vector of BGR pixels. For use inside kernels. */
#ifndef FACEAA_KERNELS_LUMA_H
#define FACEAA_KERNELS_LUMA_H

#include "base/luma.h"
#include "vector/granules.h"
#include "vector/pair_sums.h"

enum { LUMA_OVERREAD = 2 }; /* pixels after the vector's own, which must be readable too */

#if VECTOR_PICKS_BYTES
/* Granule i begins at pixel 8 * i + 4 * half. */
VECTOR_INLINE vu8 luma_load_half(const uint8_t *bgr, int half) {
#if FACEAA_AVX512 /* two loads that overlap and one permutation, in place of four loads */
    const vi32 lanes = vi32_lane_numbers(), words = (lanes >> 2) * 6 + (lanes & 3) + 3 * half;
    return (vu8)_mm512_permutex2var_epi32((__m512i)vu8_load(bgr),
                                          (__m512i)(words + (VECTOR_MASK(vi32, words > 15) & 8)),
                                          (__m512i)vu8_load(bgr + 32));
#else
    const void *from[GRANULES];
    for (int i = 0; i < GRANULES; i++) from[i] = bgr + 3 * (8 * i + 4 * half);
    return (vu8)vu16_load_granules(from);
#endif
}
#endif

VECTOR_INLINE vu16 vu16_load_luma(const uint8_t *bgr) {
#if VECTOR_PICKS_BYTES
    /* A granule takes four pixels. */
    const vi32 first = (vi32_lane_numbers() & 3) * 3;
    const vu8 blue_green = (vu8)((vu32)(first * 0x10001) + 0x80018000u),
              red = (vu8)((vu32)first + 0x80808002u);
    vi32 lumas[HALVES];
    for (int half = 0; half < HALVES; half++) {
        const vu8 bytes = luma_load_half(bgr, half);
        vi32 sum = vi32_splat(1 << (LUMA_BITS - 1));
        sum = vi32_add_dot_pairs(sum, (vi32)vu8_pick(bytes, blue_green),
                                 vi32_splat(LUMA_GREEN << 16 | LUMA_BLUE));
        sum = vi32_add_dot_pairs(sum, (vi32)vu8_pick(bytes, red), vi32_splat(LUMA_RED));
        lumas[half] = sum >> LUMA_BITS;
    }
    return (vu16)vi16_join_halves(lumas[0], lumas[1]);
#else
    uint16_t lumas[LANES_16];
    for (int i = 0; i < LANES_16; i++) lumas[i] = faceaa_luma_of(bgr + 3 * i);
    return vu16_load(lumas);
#endif
}

#endif
