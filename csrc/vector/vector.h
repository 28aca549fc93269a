/* The vector layer. Kernels use C's operators on these types, and the functions below for the rest.
 * In plain C every vector is one scalar, so LANES_8, LANES_16 and LANES_32 are all 1: never assume
 * a ratio between them, and never cast between vectors of different lane widths.
 *
 * Results must not depend on the lane count: sum floats lane by lane, never across lanes. */
#ifndef FACEAA_VECTOR_H
#define FACEAA_VECTOR_H

#include <stdint.h>
#include <string.h>

#ifdef _MSC_VER
#define VECTOR_INLINE static __forceinline
#else
#define VECTOR_INLINE static inline __attribute__((always_inline, unused))
#endif

#if FACEAA_PLAIN
#define VECTOR_TYPE(name, lane) typedef lane name
#define LANES_8 1
#define LANES_16 1
#define LANES_32 1
/* A comparison as a mask of the given type: all ones where it holds. */
#define VECTOR_MASK(type, comparison) ((type) - (comparison))
#define VECTOR_CONVERT(value, type) ((type)(value))
#define VECTOR_PART(lane, lanes) lane
#else
#define VECTOR_TYPE(name, lane) typedef lane name __attribute__((vector_size(VECTOR_BYTES)))
#define LANES_8 VECTOR_BYTES
#define LANES_16 (VECTOR_BYTES / 2)
#define LANES_32 (VECTOR_BYTES / 4)
#define VECTOR_MASK(type, comparison) ((type)(comparison))
#define VECTOR_CONVERT(value, type) __builtin_convertvector(value, type)
#define VECTOR_PART(lane, lanes) lane __attribute__((vector_size(sizeof(lane) * (lanes))))
#endif

/* The x86 intrinsic `name` at this width, and its integer register type. */
#if FACEAA_AVX512
#define X86(name) _mm512_##name
#define X86_INT __m512i
#elif FACEAA_AVX2
#define X86(name) _mm256_##name
#define X86_INT __m256i
#elif FACEAA_SSE2
#define X86(name) _mm_##name
#define X86_INT __m128i
#endif

/* Defines the type with TYPE_load, TYPE_store (both unaligned) and TYPE_splat. */
#define VECTOR_BASICS(type, lane)                                                                  \
    VECTOR_TYPE(type, lane);                                                                       \
    VECTOR_INLINE type type##_load(const lane *from) {                                             \
        type value;                                                                                \
        memcpy(&value, from, sizeof value);                                                        \
        return value;                                                                              \
    }                                                                                              \
    VECTOR_INLINE void type##_store(lane *to, type value) { memcpy(to, &value, sizeof value); }    \
    VECTOR_INLINE type type##_splat(lane value) { return value - (type){0}; }

VECTOR_BASICS(vu8, uint8_t)
VECTOR_BASICS(vi8, int8_t)
VECTOR_BASICS(vu16, uint16_t)
VECTOR_BASICS(vi16, int16_t)
VECTOR_BASICS(vu32, uint32_t)
VECTOR_BASICS(vi32, int32_t)
VECTOR_BASICS(vf32, float)

VECTOR_INLINE vi32 vf32_bits(vf32 value) {
    vi32 bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
VECTOR_INLINE vf32 vf32_from_bits(vi32 bits) {
    vf32 value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
VECTOR_INLINE vf32 vf32_from_i32(vi32 value) { return VECTOR_CONVERT(value, vf32); }
/* Rounds towards zero. */
VECTOR_INLINE vi32 vi32_from_f32(vf32 value) { return VECTOR_CONVERT(value, vi32); }

/* Defines TYPE_select(mask, yes, no), TYPE_min and TYPE_max. */
#define VECTOR_CHOICES(type)                                                                       \
    VECTOR_INLINE type type##_select(type mask, type yes, type no) {                               \
        return (mask & yes) | (~mask & no);                                                        \
    }                                                                                              \
    VECTOR_INLINE type type##_min(type a, type b) {                                                \
        return type##_select(VECTOR_MASK(type, a < b), a, b);                                      \
    }                                                                                              \
    VECTOR_INLINE type type##_max(type a, type b) {                                                \
        return type##_select(VECTOR_MASK(type, a > b), a, b);                                      \
    }

VECTOR_CHOICES(vu8)
VECTOR_CHOICES(vi16)
VECTOR_CHOICES(vi32)

VECTOR_INLINE vf32 vf32_select(vi32 mask, vf32 yes, vf32 no) {
    return vf32_from_bits(vi32_select(mask, vf32_bits(yes), vf32_bits(no)));
}

/* Neither may be given NaN. */
#ifdef X86
VECTOR_INLINE vf32 vf32_min(vf32 a, vf32 b) { return (vf32)X86(min_ps)(a, b); }
VECTOR_INLINE vf32 vf32_max(vf32 a, vf32 b) { return (vf32)X86(max_ps)(a, b); }
#else
VECTOR_INLINE vf32 vf32_min(vf32 a, vf32 b) { return vf32_select(VECTOR_MASK(vi32, a < b), a, b); }
VECTOR_INLINE vf32 vf32_max(vf32 a, vf32 b) { return vf32_select(VECTOR_MASK(vi32, a > b), a, b); }
#endif

/* Widening loads: one narrow value for each lane. They are spelled out for each instruction set,
 * because GCC 12 turns the portable form into scalar code. */
#if FACEAA_AVX2 || FACEAA_AVX512
#if FACEAA_AVX512
#define X86_HALF __m256i
#else
#define X86_HALF __m128i
#endif
#define VECTOR_WIDEN(name, type, lane, lanes, x86_name, neon_name)                                 \
    VECTOR_INLINE type name(const lane *from) {                                                    \
        X86_HALF narrow;                                                                           \
        memcpy(&narrow, from, sizeof(lane) * (lanes));                                             \
        return (type)X86(x86_name)(narrow);                                                        \
    }
#elif FACEAA_SSE2 /* a signed value is doubled, and then shifted down to extend its sign */
#define VECTOR_WIDEN(name, type, lane, lanes, x86_name, neon_name)                                 \
    VECTOR_INLINE type name(const lane *from) {                                                    \
        const __m128i narrow = _mm_loadl_epi64((const void *)from), zero = _mm_setzero_si128();    \
        const __m128i upper = (lane) - 1 < 1 ? narrow : zero;                                      \
        const type wide = (type)(sizeof(lane) == 1 ? _mm_unpacklo_epi8(narrow, upper)              \
                                                   : _mm_unpacklo_epi16(narrow, upper));           \
        return wide >> ((lane) - 1 < 1 ? 8 * (int)sizeof(lane) : 0);                               \
    }
#elif FACEAA_NEON
#define VECTOR_WIDEN(name, type, lane, lanes, x86_name, neon_name)                                 \
    VECTOR_INLINE type name(const lane *from) {                                                    \
        return (type)vmovl_##neon_name(vld1_##neon_name(from));                                    \
    }
#else
#define VECTOR_WIDEN(name, type, lane, lanes, x86_name, neon_name)                                 \
    VECTOR_INLINE type name(const lane *from) { return *from; }
#endif
VECTOR_WIDEN(vu16_load_u8, vu16, uint8_t, LANES_16, cvtepu8_epi16, u8)
VECTOR_WIDEN(vi32_load_u16, vi32, uint16_t, LANES_32, cvtepu16_epi32, u16)
VECTOR_WIDEN(vi32_load_i16, vi32, int16_t, LANES_32, cvtepi16_epi32, s16)

VECTOR_INLINE vi32 vi32_load_u8(const uint8_t *from) {
#if FACEAA_AVX2
    return (vi32)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)from));
#elif FACEAA_AVX512
    return (vi32)_mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)from));
#elif FACEAA_PLAIN
    return *from;
#else
    int32_t four;
    memcpy(&four, from, sizeof four);
#if FACEAA_NEON
    return (vi32)vmovl_u16(vget_low_u16(vmovl_u8((uint8x8_t)vdup_n_s32(four))));
#else
    const __m128i zero = _mm_setzero_si128();
    return (vi32)_mm_unpacklo_epi16(_mm_unpacklo_epi8(_mm_cvtsi32_si128(four), zero), zero);
#endif
#endif
}

/* Narrowing stores. Every value must fit the narrow type. */
#define VECTOR_NARROW(name, type, lane, lanes)                                                     \
    VECTOR_INLINE void name(lane *to, type value) {                                                \
        const VECTOR_PART(lane, lanes) narrow = VECTOR_CONVERT(value, VECTOR_PART(lane, lanes));   \
        memcpy(to, &narrow, sizeof narrow);                                                        \
    }
#if FACEAA_SSE2
VECTOR_INLINE void vu16_store_u8(uint8_t *to, vu16 value) {
    _mm_storel_epi64((void *)to, _mm_packus_epi16((__m128i)value, (__m128i)value));
}
#elif FACEAA_AVX2
VECTOR_INLINE void vu16_store_u8(uint8_t *to, vu16 value) {
    _mm_storeu_si128((void *)to, _mm_packus_epi16(_mm256_castsi256_si128((__m256i)value),
                                                  _mm256_extracti128_si256((__m256i)value, 1)));
}
#else
VECTOR_NARROW(vu16_store_u8, vu16, uint8_t, LANES_16)
#endif

#if FACEAA_AVX2
VECTOR_INLINE __m128i vi32_packed(vi32 value) {
    return _mm_packs_epi32(_mm256_castsi256_si128((__m256i)value),
                           _mm256_extracti128_si256((__m256i)value, 1));
}
VECTOR_INLINE void vi32_store_i16(int16_t *to, vi32 value) {
    _mm_storeu_si128((__m128i *)to, vi32_packed(value));
}
VECTOR_INLINE void vi32_store_u8(uint8_t *to, vi32 value) {
    _mm_storel_epi64((__m128i *)to, _mm_packus_epi16(vi32_packed(value), vi32_packed(value)));
}
#elif FACEAA_SSE2 || FACEAA_NEON
VECTOR_INLINE vi16 vi32_packed(vi32 value) {
#if FACEAA_NEON
    return (vi16)vuzp1q_s16((int16x8_t)value, (int16x8_t)value);
#else
    return (vi16)_mm_packs_epi32((__m128i)value, (__m128i)value);
#endif
}
VECTOR_INLINE void vi32_store_i16(int16_t *to, vi32 value) {
    const vi16 packed = vi32_packed(value);
    memcpy(to, &packed, LANES_32 * sizeof *to);
}
VECTOR_INLINE void vi32_store_u8(uint8_t *to, vi32 value) {
#if FACEAA_NEON
    const uint8x8_t packed = vmovn_u16((uint16x8_t)vi32_packed(value));
#else
    const __m128i packed = _mm_packus_epi16((__m128i)vi32_packed(value), _mm_setzero_si128());
#endif
    memcpy(to, &packed, LANES_32);
}
#else
VECTOR_NARROW(vi32_store_i16, vi32, int16_t, LANES_32)
VECTOR_NARROW(vi32_store_u8, vi32, uint8_t, LANES_32)
#endif

/* Each 32-bit lane holds two signed 16-bit values: low * low + high * high. */
VECTOR_INLINE vi32 vi32_dot_pairs(vi32 a, vi32 b) {
#ifdef X86
    return (vi32)X86(madd_epi16)((X86_INT)a, (X86_INT)b);
#elif FACEAA_NEON
    const int16x8_t left = (int16x8_t)a, right = (int16x8_t)b;
    return (vi32)vpaddq_s32(vmull_s16(vget_low_s16(left), vget_low_s16(right)),
                            vmull_high_s16(left, right));
#else
    return (vi32)((uint32_t)((int16_t)a * (int16_t)b) + (uint32_t)((a >> 16) * (b >> 16)));
#endif
}

/* 2 * LANES_32 values, two to a lane. */
VECTOR_INLINE vi32 vi32_load_pairs(const int16_t *from) {
    vi32 pairs;
    memcpy(&pairs, from, sizeof pairs);
    return pairs;
}
VECTOR_INLINE vi32 vi32_splat_pair(const int16_t *from) {
    int32_t pair;
    memcpy(&pair, from, sizeof pair);
    return vi32_splat(pair);
}

/* Bit i is set where lane i of the mask is. */
VECTOR_INLINE unsigned vi32_mask_bits(vi32 mask) {
#if FACEAA_AVX512
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined(X86)
    return (unsigned)X86(movemask_ps)(vf32_from_bits(mask));
#elif FACEAA_NEON
    return (unsigned)vaddvq_s32((int32x4_t)(mask & (vi32){1, 2, 4, 8}));
#else
    return mask & 1;
#endif
}

/* 0, 1, 2, ... */
VECTOR_INLINE vi32 vi32_lane_numbers(void) {
    static const int32_t numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return vi32_load(numbers);
}

#endif
