/* What we use of the CPU's vector instructions, with plain code for those that we do not know. */
#pragma once

#include "base/bytes.h"

/* A function with WIDE_VECTORS may be called only if has_wide_vectors(). */
#ifdef __x86_64__
#define WIDE_VECTORS __attribute__((target("avx2,bmi,bmi2")))
#define has_wide_vectors() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
#else
#define WIDE_VECTORS
#define has_wide_vectors() false
#endif

#ifdef __SSE2__
#include <emmintrin.h>

static ALWAYS_INLINE uint64_t places_among_16(const uint8_t *at, uint8_t byte) {
    __m128i bytes = _mm_loadu_si128((const __m128i *)at);
    return (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8((char)byte)));
}
#else
static ALWAYS_INLINE uint64_t places_among_8(const uint8_t *at, uint8_t byte) {
    const uint64_t low_bits = 0x7F7F7F7F7F7F7F7F;
    uint64_t word;
    memcpy(&word, at, sizeof word);
    word = AS_LITTLE_ENDIAN(64, word) ^ byte * 0x0101010101010101U;
    uint64_t zeros = ~(((word & low_bits) + low_bits) | word | low_bits); /* in their high bits */
    return (zeros >> 7) * 0x0102040810204080U >> 56;
}

static ALWAYS_INLINE uint64_t places_among_16(const uint8_t *at, uint8_t byte) {
    return places_among_8(at, byte) | places_among_8(at + 8, byte) << 8;
}
#endif

/* Bit n is set if at[n] is `byte`. */
static ALWAYS_INLINE uint64_t places_among_64(const uint8_t *at, uint8_t byte) {
    return places_among_16(at, byte) | places_among_16(at + 16, byte) << 16 |
           places_among_16(at + 32, byte) << 32 | places_among_16(at + 48, byte) << 48;
}
