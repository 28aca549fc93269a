/* Products of bytes, summed in 32 bits, and their way back to bytes, for the network engine.
 * A quad is four bytes in one lane. A level is a byte of a map, from 0 to 255. */
#ifndef FACEAA_BYTE_PRODUCTS_H
#define FACEAA_BYTE_PRODUCTS_H

#include <math.h>

/* NEON multiplies only bytes of one kind, so its maps hold each level with the top bit flipped. */
#if FACEAA_NEON
#define LEVEL_FLIP 128
#else
#define LEVEL_FLIP 0
#endif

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
/* Drops each quad's last byte, and makes `bytes` its first. */
VECTOR_INLINE vi32 vi32_push_byte(vi32 quads, vi32 bytes) {
    return (vi32)((vu32)quads << 8) | bytes;
}

/* AVX2 and plain NEON sum the first two products of a quad, and the last two, in 16 bits. They do
 * better on two quads at once, and so does sdot, which takes its levels from a lane. */
#if FACEAA_NEON || (FACEAA_AVX2 && !FACEAA_AVXVNNI)
#define STEP_QUADS 2
#else
#define STEP_QUADS 1
#endif

/* Adds to each lane the dot product of its four levels and its four signed weights. So that 16 bits
 * hold them, the positive weights of each half may add up to 128 at most, and the negative too. */
VECTOR_INLINE vi32 vi32_add_dot_quads(vi32 sums, vi32 levels, vi32 weights) {
#if FACEAA_AVX512
    return (vi32)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)levels, (__m512i)weights);
#elif FACEAA_AVXVNNI
    return (vi32)_mm256_dpbusd_avx_epi32((__m256i)sums, (__m256i)levels, (__m256i)weights);
#elif FACEAA_AVX2
    const __m256i halves = _mm256_maddubs_epi16((__m256i)levels, (__m256i)weights);
    return sums + vi32_dot_pairs((vi32)halves, (vi32)vi16_splat(1));
#elif FACEAA_SSE2
    const vi16 even_weights = (vi16)((vu16)weights << 8) >> 8, odd_weights = (vi16)weights >> 8;
    return sums + vi32_dot_pairs((vi32)((vu16)levels & 255), (vi32)even_weights) +
           vi32_dot_pairs((vi32)((vu16)levels >> 8), (vi32)odd_weights);
#elif FACEAA_DOTPROD /* before release 16, Clang has the intrinsic only with a compiler flag */
    __asm__("sdot %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(weights), "w"(levels));
    return sums;
#elif FACEAA_NEON
    const int8x16_t left = (int8x16_t)levels, right = (int8x16_t)weights;
    const int16x8_t low = vmull_s8(vget_low_s8(left), vget_low_s8(right));
    return (vi32)vpadalq_s16((int32x4_t)sums, vpaddq_s16(low, vmull_high_s8(left, right)));
#else
    return sums + (uint8_t)levels * (int8_t)weights +
           (uint8_t)(levels >> 8) * (int8_t)(weights >> 8) +
           (uint8_t)(levels >> 16) * (int8_t)(weights >> 16) +
           (uint8_t)(levels >> 24) * (int8_t)(weights >> 24);
#endif
}

/* The same for the levels at `from`, which every lane shares, and STEP_QUADS quads of weights. The
 * limit holds for the first halves of two quads together, and for their second halves. */
VECTOR_INLINE vi32 vi32_add_dot_step(vi32 sums, const uint8_t *from, const int8_t *quads,
                                     ptrdiff_t next_quad) {
    const vi32 weights[] = {vi32_load_quads(quads),
                            vi32_load_quads(quads + (STEP_QUADS - 1) * next_quad)};
#if FACEAA_DOTPROD
    const uint8x8_t levels = vld1_u8(from);
    __asm__("sdot %0.4s, %1.16b, %2.4b[0]" : "+w"(sums) : "w"(weights[0]), "w"(levels));
    __asm__("sdot %0.4s, %1.16b, %2.4b[1]" : "+w"(sums) : "w"(weights[1]), "w"(levels));
    return sums;
#elif FACEAA_NEON
    const int8x16_t first = (int8x16_t)vi32_splat_quad(from),
                    second = (int8x16_t)vi32_splat_quad(from + 4);
    const int8x16_t first_weights = (int8x16_t)weights[0], second_weights = (int8x16_t)weights[1];
    const int16x8_t low = vmlal_s8(vmull_s8(vget_low_s8(first), vget_low_s8(first_weights)),
                                   vget_low_s8(second), vget_low_s8(second_weights));
    const int16x8_t high =
        vmlal_high_s8(vmull_high_s8(first, first_weights), second, second_weights);
    return (vi32)vpadalq_s16((int32x4_t)sums, vpaddq_s16(low, high));
#elif STEP_QUADS == 2
    const __m256i first = _mm256_maddubs_epi16((__m256i)vi32_splat_quad(from), (__m256i)weights[0]);
    const __m256i second =
        _mm256_maddubs_epi16((__m256i)vi32_splat_quad(from + 4), (__m256i)weights[1]);
    return sums + vi32_dot_pairs((vi32)_mm256_add_epi16(first, second), (vi32)vi16_splat(1));
#else
    return vi32_add_dot_quads(sums, vi32_splat_quad(from), weights[0]);
#endif
}

VECTOR_INLINE vf32 vf32_by_sign(vi32 sums, vf32 negative, vf32 other) {
#if FACEAA_AVX512
    return (vf32)_mm512_mask_blend_ps(_mm512_movepi32_mask((__m512i)sums), other, negative);
#elif FACEAA_AVX2
    return (vf32)_mm256_blendv_ps(other, negative, (__m256)sums);
#else
    return vf32_select(sums >> 31, negative, other);
#endif
}

/* To the nearest, and a half to even. */
VECTOR_INLINE vi32 vi32_round(vf32 value) {
#ifdef X86
    return (vi32)X86(cvtps_epi32)(value);
#elif FACEAA_NEON
    return (vi32)vcvtnq_s32_f32(value);
#else
    return (vi32)lrintf(value);
#endif
}

/* Each channel's level for 0, as vi32_store_levels takes it. */
VECTOR_INLINE vi16 vi16_load_zeros(const uint8_t *from) {
    const vi32 zeros = vi32_load_u8(from) - LEVEL_FLIP;
#ifdef X86
    return (vi16)X86(packs_epi32)((X86_INT)zeros, (X86_INT)zeros);
#elif FACEAA_NEON
    return (vi16)vuzp1q_s16((int16x8_t)zeros, (int16x8_t)zeros);
#else
    return (vi16)zeros;
#endif
}

/* Adds the zeros to the same channels of two pixels, and stores them, held between 0 and 255. */
VECTOR_INLINE void vi32_store_levels(uint8_t *first_to, uint8_t *second_to, vi32 first, vi32 second,
                                     vi16 zeros) {
#if FACEAA_PLAIN
    *first_to = (uint8_t)clamp_int(first + zeros, 0, 255);
    *second_to = (uint8_t)clamp_int(second + zeros, 0, 255);
#elif FACEAA_NEON
    const int16x8_t words =
        vqaddq_s16(vqmovn_high_s32(vqmovn_s32((int32x4_t)first), (int32x4_t)second), zeros);
    const int32x2_t quads = (int32x2_t)vqmovn_s16(words);
    const int32_t halves[2] = {quads[0], quads[1]};
    memcpy(first_to, halves, LANES_32);
    memcpy(second_to, halves + 1, LANES_32);
#else
    const X86_INT words =
        X86(adds_epi16)(X86(packs_epi32)((X86_INT)first, (X86_INT)second), (X86_INT)zeros);
    /* Each 16 bytes now start with a quad of the first pixel, and one of the second. */
    const X86_INT quads = X86(packus_epi16)(words, words);
#if FACEAA_AVX512
    const vi32 order = {0, 4, 8, 12, 1, 5, 9, 13};
    const __m256i both = _mm512_castsi512_si256(_mm512_permutexvar_epi32((__m512i)order, quads));
    _mm_storeu_si128((void *)first_to, _mm256_castsi256_si128(both));
    _mm_storeu_si128((void *)second_to, _mm256_extracti128_si256(both, 1));
#elif FACEAA_AVX2
    const __m128i both =
        _mm_unpacklo_epi32(_mm256_castsi256_si128(quads), _mm256_extracti128_si256(quads, 1));
    const int64_t halves[2] = {both[0], both[1]};
    memcpy(first_to, halves, LANES_32);
    memcpy(second_to, halves + 1, LANES_32);
#else
    const int64_t both = _mm_cvtsi128_si64(quads);
    const int32_t halves[2] = {(int32_t)both, (int32_t)(both >> 32)};
    memcpy(first_to, halves, LANES_32);
    memcpy(second_to, halves + 1, LANES_32);
#endif
#endif
}

#endif
