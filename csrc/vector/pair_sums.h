/* A running total of vi32_dot_pairs. NEON has no such instruction, but keeps the two products of
 * a pair in separate accumulators at no extra cost. */
#ifndef FACEAA_PAIR_SUMS_H
#define FACEAA_PAIR_SUMS_H

VECTOR_INLINE vi32 vi32_add_dot_pairs(vi32 sums, vi32 a, vi32 b) {
#if FACEAA_AVX512
    return (vi32)_mm512_dpwssd_epi32((__m512i)sums, (__m512i)a, (__m512i)b);
#else
    return sums + vi32_dot_pairs(a, b);
#endif
}

#if FACEAA_NEON
typedef struct {
    int32x4_t low, high;
} pair_sums;
VECTOR_INLINE pair_sums pair_sums_add(pair_sums sums, vi32 a, vi32 b) {
    const int16x8_t left = (int16x8_t)a, right = (int16x8_t)b;
    return (pair_sums){vmlal_s16(sums.low, vget_low_s16(left), vget_low_s16(right)),
                       vmlal_high_s16(sums.high, left, right)};
}
VECTOR_INLINE vi32 pair_sums_total(pair_sums sums) { return (vi32)vpaddq_s32(sums.low, sums.high); }
#else
typedef vi32 pair_sums;
VECTOR_INLINE pair_sums pair_sums_add(pair_sums sums, vi32 a, vi32 b) {
    return vi32_add_dot_pairs(sums, a, b);
}
VECTOR_INLINE vi32 pair_sums_total(pair_sums sums) { return sums; }
#endif

#endif
