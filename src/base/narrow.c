#include "base/narrow.h"

#include "base/vectors.h"

/* False unless all the values are within 32 bits of the first, where they are quick to compare. */
static ALWAYS_INLINE bool find_range(const uint64_t *values, size_t count, uint64_t *least,
                                     uint64_t *range) {
    uint64_t first = values[0], beyond = 0;
    int32_t low = 0, high = 0;
    for (const uint64_t *block = values; block < values + count; block += NARROW_BLOCK) {
        for (size_t i = 0; i < NARROW_BLOCK; i++) {
            int32_t distance = (int32_t)(block[i] - first);
            beyond |= block[i] - first + 0x80000000;
            low = distance < low ? distance : low;
            high = distance > high ? distance : high;
        }
    }
    *least = first + (uint64_t)(int64_t)low;
    *range = (uint64_t)((int64_t)high - low);
    return beyond <= UINT32_MAX;
}

WIDE_VECTORS static bool find_range_widely(const uint64_t *values, size_t count, uint64_t *least,
                                           uint64_t *range) {
    return find_range(values, count, least, range);
}

struct narrowing narrowing_of(const uint64_t *values, size_t count) {
    uint64_t least, range;
    if (has_wide_vectors() ? !find_range_widely(values, count, &least, &range)
                           : !find_range(values, count, &least, &range)) {
        uint64_t most = least = values[0];
        for (size_t i = 0; i < count; i++) {
            least = min_u64(least, values[i]);
            most = max_u64(most, values[i]);
        }
        range = most - least;
    }
    return (struct narrowing){least, range <= UINT8_MAX    ? 1
                                     : range <= UINT16_MAX ? 2
                                     : range <= UINT32_MAX ? 4
                                                           : 8};
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type */
#define FOR_WIDTH(width, copy)                                                                     \
    if ((width) == 1) {                                                                            \
        copy(uint8_t)                                                                              \
    } else if ((width) == 2) {                                                                     \
        copy(uint16_t)                                                                             \
    } else if ((width) == 4) {                                                                     \
        copy(uint32_t)                                                                             \
    } else {                                                                                       \
        copy(uint64_t)                                                                             \
    }
#define NARROW(type)                                                                               \
    for (size_t start = 0; start < count; start += NARROW_BLOCK)                                   \
        for (size_t i = 0; i < NARROW_BLOCK; i++)                                                  \
            ((type *)data + start)[i] = (type)((values + start)[i] - how.base);
#define WIDEN(type)                                                                                \
    for (size_t start = 0; start < count; start += NARROW_BLOCK)                                   \
        for (size_t i = 0; i < NARROW_BLOCK; i++)                                                  \
            (values + start)[i] = ((const type *)data + start)[i] + how.base;
/* NOLINTEND(bugprone-macro-parentheses) */

void narrow(struct narrowing how, const uint64_t *restrict values, size_t count,
            void *restrict data) {
    FOR_WIDTH(how.width, NARROW)
}

void widen(struct narrowing how, const void *restrict data, size_t count,
           uint64_t *restrict values) {
    FOR_WIDTH(how.width, WIDEN)
}
