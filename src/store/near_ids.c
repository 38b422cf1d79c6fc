#include "store/near_ids.h"

#include <endian.h>
#include <string.h>

#include "base/bytes.h"
#include "format/tags.h"

enum { ID_BYTES = 8, LOW_BITS = 24, LOW_MASK = (1 << LOW_BITS) - 1 };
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

/* Both directions find the same places, since no byte that is looked at has been changed yet. It
 * looks for the last byte of the start that is not 0, which is rare elsewhere. */
static ALWAYS_INLINE size_t change(uint8_t *bytes, size_t count, uint64_t start,
                                   bool is_restoring) {
    if (!start || count < ID_BYTES)
        return 0;
    unsigned zeros = (unsigned)__builtin_ctzll(start) / 8, sign_at = NEAR_IDS_BYTES - 1 - zeros;
    int sign = (int)(start >> 8 * zeros & 0xFF);
    uint64_t last = 0;
    size_t changed = 0;
    const uint8_t *end = bytes + (count - ID_BYTES) + sign_at + 1;
    for (uint8_t *at = bytes + sign_at; at < end && (at = memchr(at, sign, (size_t)(end - at)));) {
        uint64_t id = load_u64(at - sign_at);
        if (id >> LOW_BITS != start) {
            at++;
            continue;
        }
        uint64_t low = (is_restoring ? id + last : id - last) & LOW_MASK;
        uint64_t word = htobe64(start << LOW_BITS | low);
        memcpy(at - sign_at, &word, sizeof word);
        last = is_restoring ? low : id;
        at += min_u64(ID_BYTES, (size_t)(end - at));
        changed++;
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
