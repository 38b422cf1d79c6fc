#include "base/sort.h"

enum { MAX_DIGIT_BITS = 13 };

static void sort_by_digit(const uint64_t *from, uint64_t *to, size_t count, unsigned shift,
                          unsigned bits) {
    size_t next[1 << MAX_DIGIT_BITS] = {0};
    uint64_t mask = ((uint64_t)1 << bits) - 1;
    for (size_t i = 0; i < count; i++)
        next[from[i] >> shift & mask]++;
    for (size_t digit = 0, start = 0; digit <= mask; digit++) {
        size_t size = next[digit];
        next[digit] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++)
        to[next[from[i] >> shift & mask]++] = from[i];
}

bool sort_by_bits(u64_vec *values, unsigned low_bit, unsigned high_bit, struct error *err) {
    AUTO_BIG uint64_t *spare = NULL;
    if (!BIG_NEW(spare, values->count, err))
        return false;
    for (unsigned shift = low_bit; shift < high_bit; shift += MAX_DIGIT_BITS) {
        unsigned bits = (unsigned)min_u64(MAX_DIGIT_BITS, high_bit - shift);
        sort_by_digit(values->items, spare, values->count, shift, bits);
        uint64_t *sorted = spare;
        spare = values->items;
        values->items = sorted;
        values->capacity = values->count;
    }
    return true;
}
