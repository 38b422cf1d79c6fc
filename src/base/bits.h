/* An array of bits. */
#pragma once

#include "base/common.h"

static inline bool bit_at(const uint8_t *bits, size_t index) {
    return bits[index / 8] >> index % 8 & 1;
}

static inline void set_bit(uint8_t *bits, size_t index) {
    bits[index / 8] |= (uint8_t)(1 << index % 8);
}
