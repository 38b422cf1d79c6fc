#pragma once

#include "base/big.h"

/* A stable radix sort of `values` by their bits from `low_bit` up to but not including `high_bit`.
 * Needs a second copy while it runs. */
bool sort_by_bits(u64_vec *values, unsigned low_bit, unsigned high_bit, struct error *err);

/* qsort that accepts an empty vector. */
#define VEC_SORT(vec, compare)                                                                     \
    ((vec).count ? qsort((vec).items, (vec).count, sizeof *(vec).items, compare) : (void)0)

/* The bits needed to write `value`. */
static inline unsigned bit_width(uint64_t value) {
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}
