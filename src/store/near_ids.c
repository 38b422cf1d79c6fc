#include "store/near_ids.h"

#include <string.h>

#include "base/bytes.h"
#include "base/vectors.h"
#include "format/tags.h"

enum { PART_BYTES = 1024, ID_BYTES = 8, LOW_BITS = 24, LOW_MASK = (1 << LOW_BITS) - 1 };
/* In an instance's record. */
enum { ID_AT = 1, TRACE_AT = 9, LENGTH_AT = 21, HEADER_BYTES = 25, SEARCH_BYTES = 4096 };

/* The start of the id of what looks like an instance in the middle, or 0. */
static uint64_t guess_start(const uint8_t *bytes, size_t count) {
    size_t end = min_u64(count, count / 2 + SEARCH_BYTES);
    for (const uint8_t *at = bytes + count / 2; at + HEADER_BYTES <= bytes + end; at++) {
        uint64_t id = load_u64(at + ID_AT);
        if (*at == SUB_INSTANCE && id >> LOW_BITS && id >> 48 == 0 && id % 8 == 0 &&
            !at[TRACE_AT] && !load_u16(at + LENGTH_AT))
            return id >> LOW_BITS;
    }
    return 0;
}

/* Where in a part `sign` is. Most words have at most four, which take no branch. */
static ALWAYS_INLINE size_t find_signs(const uint8_t *part, uint8_t sign, uint16_t *places) {
    size_t count = 0;
    for (size_t at = 0; at < PART_BYTES; at += 64) {
        uint64_t found = places_among_64(part + at, sign);
        uint16_t *next = places + count;
        count += (size_t)__builtin_popcountll(found);
        do {
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++, found &= found - 1)
                *next++ = (uint16_t)(at + (size_t)__builtin_ctzll(found | (uint64_t)1 << 63));
        } while (found);
    }
    return count;
}

/* Both directions find the same places, since none lies within another, and no start is changed. It
 * looks first for the last byte of the start that is not 0, which is rare elsewhere. The last part
 * is left as it is. */
static ALWAYS_INLINE size_t change(uint8_t *bytes, size_t count, uint64_t start,
                                   bool is_restoring) {
    unsigned zeros = start ? (unsigned)__builtin_ctzll(start) / 8 : 0;
    uint16_t places[PART_BYTES + 4];
    uint64_t last = 0;
    size_t changed = 0;
    const uint8_t *done = bytes;
    for (size_t at = 0; start && at + PART_BYTES + ID_BYTES <= count; at += PART_BYTES) {
        size_t found = find_signs(bytes + at + (NEAR_IDS_BYTES - 1 - zeros),
                                  (uint8_t)(start >> 8 * zeros), places);
        for (size_t i = 0; i < found; i++) {
            uint8_t *place = bytes + at + places[i];
            uint64_t id = load_u64(place);
            if (id >> LOW_BITS != start || place < done)
                continue;
            uint64_t low = (is_restoring ? id + last : id - last) & LOW_MASK;
            uint64_t word = AS_BIG_ENDIAN(64, start << LOW_BITS | low);
            memcpy(place, &word, sizeof word);
            last = is_restoring ? low : id;
            done = place + ID_BYTES;
            changed++;
        }
    }
    return changed;
}

size_t near_ids_filter(uint8_t *bytes, size_t count) {
    uint64_t start = guess_start(bytes, count);
    size_t changed = change(bytes, count, start, false);
    for (size_t i = NEAR_IDS_BYTES; i-- > 0; start >>= 8)
        bytes[count + i] = (uint8_t)start;
    return changed;
}

size_t near_ids_restore(uint8_t *bytes, size_t count) {
    if (count < NEAR_IDS_BYTES)
        return 0;
    count -= NEAR_IDS_BYTES;
    change(bytes, count, (uint64_t)bytes[count] << 32 | load_u32(bytes + count + 1), true);
    return count;
}
