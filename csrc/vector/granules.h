/* Operations that move values between lanes. They work within granules of 16 bytes, because that
 * is what every instruction set does in one step. */
#ifndef FACEAA_VECTOR_GRANULES_H
#define FACEAA_VECTOR_GRANULES_H

#include <math.h>

#include "vector/vector.h"

/* A 16-bit vector widens into this many 32-bit ones. Half 0 has the first four lanes of each
 * granule, and half 1 the last four. */
#define HALVES (LANES_16 / LANES_32)
#define GRANULE_LANES_16 (LANES_16 < 8 ? 1 : 8)
#define GRANULES (LANES_16 / GRANULE_LANES_16)

#if !FACEAA_PLAIN
/* Alternates the lanes of one half of `a` and of `b`. */
VECTOR_INLINE vu16 vu16_zip_half(vu16 a, vu16 b, int half) {
#ifdef X86
    return (vu16)(half ? X86(unpackhi_epi16)((X86_INT)a, (X86_INT)b)
                       : X86(unpacklo_epi16)((X86_INT)a, (X86_INT)b));
#else
    return (vu16)(half ? vzip2q_u16((uint16x8_t)a, (uint16x8_t)b)
                       : vzip1q_u16((uint16x8_t)a, (uint16x8_t)b));
#endif
}

/* Undoes the split into halves, with saturation. */
VECTOR_INLINE vi16 vi16_join_halves(vi32 first, vi32 second) {
#ifdef X86
    return (vi16)X86(packs_epi32)((X86_INT)first, (X86_INT)second);
#else
    return (vi16)vqmovn_high_s32(vqmovn_s32((int32x4_t)first), (int32x4_t)second);
#endif
}
#endif

/* One half of the lanes of `high` and `low`, as the two parts of 32-bit lanes. */
VECTOR_INLINE vi32 vi32_from_half(vu16 high, vu16 low, int half) {
#if FACEAA_PLAIN
    (void)half;
    return (vi32)((uint32_t)high << 16 | low);
#else
    return (vi32)vu16_zip_half(low, high, half);
#endif
}

/* One half of LANES_16 floats. */
VECTOR_INLINE vf32 vf32_load_half(const float *from, int half) {
#if FACEAA_AVX512
    const vf32 a = vf32_load(from), b = vf32_load(from + LANES_32);
    return (vf32)(half ? _mm512_shuffle_i32x4((__m512i)a, (__m512i)b, 0xdd)
                       : _mm512_shuffle_i32x4((__m512i)a, (__m512i)b, 0x88));
#elif FACEAA_AVX2
    return _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(from + 4 * half)),
                                _mm_loadu_ps(from + 8 + 4 * half), 1);
#else
    return vf32_load(from + LANES_32 * half);
#endif
}

/* Bit i is set where lane i, counted as before the split into halves, is negative. */
VECTOR_INLINE uint32_t vi32_negative_bits(const vi32 halves[HALVES]) {
#if FACEAA_PLAIN
    return halves[0] < 0;
#else
    const vi16 joined = vi16_join_halves(halves[0], halves[1]);
#if FACEAA_AVX512
    return _mm512_movepi16_mask((__m512i)joined);
#elif FACEAA_NEON
    return (uint32_t)vaddvq_s16((int16x8_t)(joined >> 15 & (vi16){1, 2, 4, 8, 16, 32, 64, 128}));
#else
    const uint32_t bits =
        (uint32_t)X86(movemask_epi8)(X86(packs_epi16)((X86_INT)joined, (X86_INT){0}));
    return (bits | bits >> 8) & 0xffff;
#endif
#endif
}

/* Granule i comes from from[i]. */
VECTOR_INLINE vu16 vu16_load_granules(const void *const from[GRANULES]) {
#if FACEAA_AVX512
    __m512i value = _mm512_castsi128_si512(_mm_loadu_si128(from[0]));
    value = _mm512_inserti32x4(value, _mm_loadu_si128(from[1]), 1);
    value = _mm512_inserti32x4(value, _mm_loadu_si128(from[2]), 2);
    return (vu16)_mm512_inserti32x4(value, _mm_loadu_si128(from[3]), 3);
#elif FACEAA_AVX2
    return (vu16)_mm256_inserti128_si256(_mm256_castsi128_si256(_mm_loadu_si128(from[0])),
                                         _mm_loadu_si128(from[1]), 1);
#else
    vu16 value;
    memcpy(&value, from[0], sizeof value);
    return value;
#endif
}

/* Transposes the square that each granule makes with its fellows in the other rows. */
VECTOR_INLINE void vu16_transpose_granules(vu16 rows[GRANULE_LANES_16]) {
#if FACEAA_PLAIN
    (void)rows;
#else
    for (int round = 0; round < 3; round++) {
        vu16 mixed[8];
        for (int i = 0; i < 8; i++) mixed[i] = vu16_zip_half(rows[i / 2], rows[i / 2 + 4], i % 2);
        for (int i = 0; i < 8; i++) rows[i] = mixed[i];
    }
#endif
}

#if FACEAA_AVX2 || FACEAA_AVX512 || FACEAA_NEON
#define VECTOR_PICKS_BYTES 1
/* Each index from 0 to 15 picks a byte of its own granule; one from 128 up gives zero. */
VECTOR_INLINE vu8 vu8_pick(vu8 bytes, vu8 indices) {
#ifdef X86
    return (vu8)X86(shuffle_epi8)((X86_INT)bytes, (X86_INT)indices);
#else
    return (vu8)vqtbl1q_u8((uint8x16_t)bytes, (uint8x16_t)indices);
#endif
}
#endif

/* (a * (256 - weight) + b * weight) / 65536, rounded half up. `weight` is from 0 to 256. */
VECTOR_INLINE vu16 vu16_mix_to_byte(vu16 a, vu16 b, int weight) {
#if FACEAA_PLAIN
    return (vu16)((a * (256 - weight) + b * weight + 32768) >> 16);
#elif FACEAA_NEON
    const uint16x8_t x = (uint16x8_t)a, y = (uint16x8_t)b;
    const uint16_t of_b = (uint16_t)weight, of_a = (uint16_t)(256 - weight);
    const uint32x4_t low = vmlal_n_u16(vmull_n_u16(vget_low_u16(x), of_a), vget_low_u16(y), of_b);
    const uint32x4_t high = vmlal_high_n_u16(vmull_high_n_u16(x, of_a), y, of_b);
    return (vu16)vrshrn_high_n_u32(vrshrn_n_u32(low, 16), high, 16);
#else /* the multiplication is signed, so 32768 is taken off first and put back after */
    const vi32 weights = vi32_splat(weight << 16 | (256 - weight));
    vi32 mixed[2];
    for (int half = 0; half < 2; half++)
        mixed[half] =
            (vi32_dot_pairs(vi32_from_half(b ^ 0x8000, a ^ 0x8000, half), weights) + 32768 * 257) >>
            16;
    return (vu16)vi16_join_halves(mixed[0], mixed[1]);
#endif
}

/* The even lanes of `first`, then those of `second`. */
VECTOR_INLINE vi32 vi32_even_lanes(vi32 first, vi32 second) {
#if FACEAA_AVX512
    return (vi32)_mm512_permutex2var_epi32((__m512i)first, (__m512i)(vi32_lane_numbers() * 2),
                                           (__m512i)second);
#elif FACEAA_AVX2
    return (vi32)_mm256_permute4x64_epi64(
        (__m256i)_mm256_shuffle_ps((__m256)first, (__m256)second, 0x88), 0xd8);
#elif FACEAA_SSE2
    return (vi32)_mm_shuffle_ps((__m128)first, (__m128)second, 0x88);
#elif FACEAA_NEON
    return (vi32)vuzp1q_s32((int32x4_t)first, (int32x4_t)second);
#else
    (void)second;
    return first;
#endif
}

/* Each lane gets `*carry` plus the lanes up to itself. The last of these becomes the carry. */
VECTOR_INLINE vu32 vu32_running_sum(vu32 value, vu32 *carry) {
#if FACEAA_PLAIN
    return *carry += value;
#else
#if FACEAA_NEON
    value += (vu32)vextq_u32(vdupq_n_u32(0), (uint32x4_t)value, 3);
    value += (vu32)vextq_u32(vdupq_n_u32(0), (uint32x4_t)value, 2);
    const vu32 total = (vu32)vdupq_laneq_u32((uint32x4_t)value, 3);
#elif FACEAA_AVX512
    const vi32 lanes = vi32_lane_numbers();
    for (int step = 1; step < 16; step *= 2)
        value += (vu32)_mm512_maskz_permutexvar_epi32((uint16_t)(0xffff << step),
                                                      (__m512i)(lanes - step), (__m512i)value);
    const vu32 total = (vu32)_mm512_permutexvar_epi32((__m512i)vi32_splat(15), (__m512i)value);
#elif FACEAA_AVX2
    value += (vu32)_mm256_slli_si256((__m256i)value, 4);
    value += (vu32)_mm256_slli_si256((__m256i)value, 8);
    const __m256i own = _mm256_shuffle_epi32((__m256i)value, 0xff);
    const __m256i other = _mm256_permute2x128_si256(own, own, 1);
    value += (vu32)_mm256_blend_epi32(other, _mm256_setzero_si256(), 0x0f);
    const vu32 total = (vu32)own + (vu32)other;
#else
    value += (vu32)_mm_slli_si128((__m128i)value, 4);
    value += (vu32)_mm_slli_si128((__m128i)value, 8);
    const vu32 total = (vu32)_mm_shuffle_epi32((__m128i)value, 0xff);
#endif
    value += *carry;
    *carry += total;
    return value;
#endif
}

VECTOR_INLINE vf32 vf32_exact_root(vf32 value) {
#ifdef X86
    return (vf32)X86(sqrt_ps)(value);
#elif FACEAA_NEON
    return (vf32)vsqrtq_f32((float32x4_t)value);
#else
    return sqrtf(value);
#endif
}

/* Adds `gain` in the lanes where a < b. */
VECTOR_INLINE vi32 vi32_add_where_less(vi32 sum, vi32 gain, vf32 a, vf32 b) {
#if FACEAA_AVX512
    return (vi32)_mm512_mask_add_epi32((__m512i)sum, _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ),
                                       (__m512i)sum, (__m512i)gain);
#else
    return sum + (gain & VECTOR_MASK(vi32, a < b));
#endif
}

/* Asks for a cache line that will be read soon. */
VECTOR_INLINE void fetch_line_ahead(const void *address) {
#if FACEAA_PLAIN
    (void)address;
#else
    __builtin_prefetch(address);
#endif
}

/* The same for one that is read later, and should wait in an outer cache. */
VECTOR_INLINE void fetch_line_far_ahead(const void *address) {
#if FACEAA_PLAIN
    (void)address;
#else
    __builtin_prefetch(address, 0, 2);
#endif
}

/* The number of set bits in a mask of lanes, and the position of the first, which must exist. */
#if FACEAA_PLAIN
VECTOR_INLINE int lanes_set(uint32_t bits) { return (int)bits; }
VECTOR_INLINE int first_lane_set(uint32_t bits) { return (int)bits - 1; }
#else
VECTOR_INLINE int lanes_set(uint32_t bits) { return __builtin_popcount(bits); }
VECTOR_INLINE int first_lane_set(uint32_t bits) { return __builtin_ctz(bits); }
#endif

#endif
