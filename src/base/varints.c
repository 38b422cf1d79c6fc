#include "base/varints.h"

#include <string.h>

#include "base/bytes.h"
#include "base/vectors.h"

enum { GROUP = 32 };
#define HIGH_BITS 0x8080808080808080

static ALWAYS_INLINE uint64_t code_of(uint64_t value, uint64_t previous, bool deltas) {
    uint64_t delta = value - previous;
    return deltas ? delta << 1 ^ (0 - (delta >> 63)) : value;
}

static uint8_t *put_any(uint8_t *out, uint64_t code) {
    for (; code >= 0x80; code >>= 7)
        *out++ = (uint8_t)(code | 0x80);
    *out++ = (uint8_t)code;
    return out;
}

/* For up to 28 bits each, and without a branch, since their lengths follow no pattern. */
static ALWAYS_INLINE uint8_t *put_short(uint8_t *out, const int32_t *codes) {
    uint32_t words[GROUP], lengths[GROUP];
    for (int i = 0; i < GROUP; i++) {
        uint32_t word = (uint32_t)codes[i], second = codes[i] > 0x7F ? ~0U : 0,
                 third = codes[i] > 0x3FFF ? ~0U : 0, fourth = codes[i] > 0x1FFFFF ? ~0U : 0;
        word += word & ~0x7FU;
        word += word & ~0x7FFFU;
        word += word & ~0x7FFFFFU;
        words[i] =
            AS_LITTLE_ENDIAN(32, word | (second & 0x80) | (third & 0x8000) | (fourth & 0x800000));
        lengths[i] = 1 - second - third - fourth;
    }
#pragma GCC unroll 32
    for (int i = 0; i < GROUP; i++) {
        memcpy(out, &words[i], sizeof *words);
        out += lengths[i];
    }
    return out;
}

/* Its loops have a fixed length, so that compilers turn them into vector code. */
static ALWAYS_INLINE uint8_t *put_group(uint8_t *restrict out, const uint64_t *restrict values,
                                        bool deltas) {
    int32_t codes[GROUP];
    uint64_t any = 0;
    for (int i = 0; i < GROUP; i++) {
        uint64_t code = code_of(values[i], values[i - 1], deltas);
        any |= code;
        codes[i] = (int32_t)code;
    }
    if (any < 0x80) {
        for (int i = 0; i < GROUP; i++)
            out[i] = (uint8_t)codes[i];
        return out + GROUP;
    }
    if (any >> 28 == 0)
        return put_short(out, codes);
    for (int i = 0; i < GROUP; i++)
        out = put_any(out, code_of(values[i], values[i - 1], deltas));
    return out;
}

static ALWAYS_INLINE size_t encode(const uint64_t *values, size_t count, uint64_t previous,
                                   uint8_t *bytes, bool deltas) {
    uint8_t *out = bytes;
    size_t i = 0;
    if (count >= GROUP) {
        uint64_t first[GROUP + 1] = {previous};
        memcpy(first + 1, values, GROUP * sizeof *values);
        for (; i + GROUP <= count; i += GROUP)
            out = put_group(out, i ? values + i : first + 1, deltas);
    }
    for (; i < count; i++)
        out = put_any(out, code_of(values[i], i ? values[i - 1] : previous, deltas));
    return (size_t)(out - bytes);
}

WIDE_VECTORS static size_t encode_widely(const uint64_t *values, size_t count, bool deltas,
                                         uint64_t previous, uint8_t *bytes) {
    return deltas ? encode(values, count, previous, bytes, true)
                  : encode(values, count, previous, bytes, false);
}

size_t varints_encode(const uint64_t *values, size_t count, bool deltas, uint64_t previous,
                      uint8_t *bytes) {
    return has_wide_vectors() ? encode_widely(values, count, deltas, previous, bytes)
           : deltas           ? encode(values, count, previous, bytes, true)
                              : encode(values, count, previous, bytes, false);
}

static ALWAYS_INLINE uint64_t value_of(uint64_t code, uint64_t previous, bool deltas) {
    return deltas ? previous + (code >> 1 ^ (0 - (code & 1))) : code;
}

/* The low seven bits of each byte, side by side. */
static ALWAYS_INLINE uint64_t squeezed(uint64_t word) {
    word = (word & 0x007F007F007F007F) | (word & 0x7F007F007F007F00) >> 1;
    word = (word & 0x00003FFF00003FFF) | (word & 0x3FFF00003FFF0000) >> 2;
    return (word & 0x000000000FFFFFFF) | (word & 0x0FFFFFFF00000000) >> 4;
}

/* Digging unpacks a chunk for nearly every value that it reads, so this takes the varints that end
 * in eight bytes at once. It stops near the end, and at one that is longer. */
static ALWAYS_INLINE uint64_t *decode_words(const uint8_t **from, const uint8_t *end, uint64_t *out,
                                            const uint64_t *out_end, uint64_t *last, bool deltas) {
    const uint8_t *in = *from;
    uint64_t value = *last, word;
    while (end - in >= 8 && out_end - out >= 8) {
        memcpy(&word, in, sizeof word);
        word = AS_LITTLE_ENDIAN(64, word);
        uint64_t ends = ~word & HIGH_BITS;
        if (!ends)
            break;
        if (ends == HIGH_BITS) {
#pragma GCC unroll 8
            for (int i = 0; i < 8; i++)
                *out++ = value = value_of(word >> 8 * i & 0x7F, value, deltas);
            in += 8;
            continue;
        }
        in += 8 - __builtin_clzll(ends) / 8;
        uint64_t bits = squeezed(word);
        for (unsigned start = 0, stop; ends; ends &= ends - 1, start = stop) {
            stop = (unsigned)(__builtin_ctzll(ends) + 1) / 8 * 7;
            *out++ = value = value_of((bits & (((uint64_t)1 << stop) - 1)) >> start, value, deltas);
        }
    }
    *from = in;
    *last = value;
    return out;
}

static ALWAYS_INLINE size_t decode(const uint8_t *in, const uint8_t *end, uint64_t *values,
                                   size_t room, bool deltas) {
    uint64_t *out = values, *out_end = values + room, value = 0;
    while (in < end && (out = decode_words(&in, end, out, out_end, &value, deltas)) < out_end) {
        uint64_t code = 0;
        bool is_whole = false;
        for (unsigned shift = 0; in < end && !is_whole; shift += 7) {
            code |= (uint64_t)(*in & 0x7F) << (shift & 63);
            is_whole = !(*in++ & 0x80);
        }
        if (is_whole)
            *out++ = value = value_of(code, value, deltas);
    }
    return (size_t)(out - values);
}

size_t varints_decode(const uint8_t *bytes, size_t size, bool deltas, uint64_t *values,
                      size_t room) {
    return deltas ? decode(bytes, bytes + size, values, room, true)
                  : decode(bytes, bytes + size, values, room, false);
}
