#include "store/chunks.h"

#include <endian.h>
#include <string.h>

/* Whether a column holds differences from the value before, which are zigzag-coded. */
static bool holds_deltas(enum column_id column) {
    static const bool plain[COLUMN_LIMIT] = {[COLUMN_CLASS] = true,
                                             [COLUMN_SIZE] = true,
                                             [COLUMN_REACHABILITY] = true,
                                             [COLUMN_RETAINED] = true};
    return !plain[column];
}

size_t chunk_encode(enum column_id column, const uint64_t *values, size_t count, uint8_t *bytes) {
    bool deltas = holds_deltas(column);
    uint64_t previous = 0;
    uint8_t *out = bytes;
    for (size_t i = 0; i < count; i++) {
        uint64_t delta = values[i] - previous;
        uint64_t code = deltas ? delta << 1 ^ (0 - (delta >> 63)) : values[i];
        previous = values[i];
        for (; code >= 0x80; code >>= 7)
            *out++ = (uint8_t)(code | 0x80);
        *out++ = (uint8_t)code;
    }
    return (size_t)(out - bytes);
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
    const uint64_t high_bits = 0x8080808080808080;
    const uint8_t *in = *from;
    uint64_t value = *last, word;
    while (end - in >= 8 && out_end - out >= 8) {
        memcpy(&word, in, sizeof word);
        word = le64toh(word);
        uint64_t ends = ~word & high_bits;
        if (!ends)
            break;
        if (ends == high_bits) {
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
                                   bool deltas) {
    uint64_t *out = values, *out_end = values + INT_STREAM_BATCH, value = 0;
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

size_t chunk_decode(enum column_id column, const uint8_t *bytes, size_t size, uint64_t *values) {
    return holds_deltas(column) ? decode(bytes, bytes + size, values, true)
                                : decode(bytes, bytes + size, values, false);
}
