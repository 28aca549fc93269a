/* Products of bytes, summed in 32 bits, for the network engine. */
#ifndef FACEAA_BYTE_PRODUCTS_H
#define FACEAA_BYTE_PRODUCTS_H

/* 4 * LANES_32 bytes, four to a lane. */
VECTOR_INLINE vi32 vi32_load_quads(const int8_t *from) {
    vi32 quads;
    memcpy(&quads, from, sizeof quads);
    return quads;
}
VECTOR_INLINE vi32 vi32_splat_quad(const uint8_t *from) {
    int32_t quad;
    memcpy(&quad, from, sizeof quad);
    return vi32_splat(quad);
}

/* Adds to each lane the dot product of four unsigned `levels`, the same in every lane, and its four
 * signed `weights`. AVX2 and NEON sum the first two products and the last two in 16 bits, so
 * neither pair of weights may add up to more than 128 in size. */
VECTOR_INLINE vi32 vi32_add_dot_quads(vi32 sums, vi32 levels, vi32 weights) {
#if FACEAA_AVX512
    return (vi32)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)levels, (__m512i)weights);
#elif FACEAA_AVX2
    const __m256i pairs = _mm256_maddubs_epi16((__m256i)levels, (__m256i)weights);
    return sums + (vi32)_mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
#elif FACEAA_SSE2
    const vi16 even_weights = (vi16)((vu16)weights << 8) >> 8, odd_weights = (vi16)weights >> 8;
    return sums + vi32_dot_pairs((vi32)((vu16)levels & 255), (vi32)even_weights) +
           vi32_dot_pairs((vi32)((vu16)levels >> 8), (vi32)odd_weights);
#elif FACEAA_NEON
    const int16x8_t even_weights = (int16x8_t)((vu16)weights << 8) >> 8;
    const int16x8_t even = vmulq_s16((int16x8_t)((vu16)levels & 255), even_weights);
    const int16x8_t odd_levels = (int16x8_t)((vu16)levels >> 8);
    const int16x8_t pairs = vmlaq_s16(even, odd_levels, (int16x8_t)weights >> 8);
    return (vi32)vpadalq_s16((int32x4_t)sums, pairs);
#else
    return sums + (uint8_t)levels * (int8_t)weights +
           (uint8_t)(levels >> 8) * (int8_t)(weights >> 8) +
           (uint8_t)(levels >> 16) * (int8_t)(weights >> 16) +
           (uint8_t)(levels >> 24) * (int8_t)(weights >> 24);
#endif
}

/* sums + levels * weights, for levels of 8 bits and weights of 16. */
VECTOR_INLINE vi32 vi32_add_product(vi32 sums, vi32 levels, vi32 weights) {
#if FACEAA_AVX512
    return (vi32)_mm512_dpwssd_epi32((__m512i)sums, (__m512i)levels, (__m512i)weights);
#elif defined(X86)
    return sums + vi32_dot_pairs(levels, weights);
#else
    return sums + levels * weights;
#endif
}

#endif
