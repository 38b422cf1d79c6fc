/* Integers that lie near each other, as their distances from the least in as few bytes as will do.
 * The loops go by blocks of a fixed length, which compilers turn into vector code. */
#pragma once

#include "base/common.h"

enum { NARROW_BLOCK = 32 };

struct narrowing {
    uint64_t base;
    uint8_t width; /* 1, 2, 4 or 8 bytes */
};

/* In all three, `count` is a multiple of NARROW_BLOCK, and not 0. */
struct narrowing narrowing_of(const uint64_t *values, size_t count);
void narrow(struct narrowing how, const uint64_t *restrict values, size_t count,
            void *restrict data);
void widen(struct narrowing how, const void *restrict data, size_t count,
           uint64_t *restrict values);
