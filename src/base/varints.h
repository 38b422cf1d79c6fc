/* A batch of integers as LEB128 varints: the values, or else their zigzag-coded differences from
 * the one before. Databases store these, so the code never changes. */
#pragma once

#include "base/common.h"

enum { MAX_VARINT_BYTES = 10 };

/* `bytes` has room for MAX_VARINT_BYTES each, and `previous` is the value before the first. Returns
 * the bytes used. */
size_t varints_encode(const uint64_t *values, size_t count, bool deltas, uint64_t previous,
                      uint8_t *bytes);
/* Returns the values found, at most `room`. */
size_t varints_decode(const uint8_t *bytes, size_t size, bool deltas, uint64_t *values,
                      size_t room);
