/* Unaligned big-endian loads. The caller has checked the bounds. */
#pragma once

#include <string.h>

#include "base/common.h"

/* Each turns a value from that order into the CPU's, or back. */
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define AS_BIG_ENDIAN(bits, value) __builtin_bswap##bits(value)
#define AS_LITTLE_ENDIAN(bits, value) (value)
#else
#define AS_BIG_ENDIAN(bits, value) (value)
#define AS_LITTLE_ENDIAN(bits, value) __builtin_bswap##bits(value)
#endif

static inline uint16_t load_u16(const uint8_t *at) {
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t load_u32(const uint8_t *at) {
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return AS_BIG_ENDIAN(32, value);
}

static inline uint64_t load_u64(const uint8_t *at) {
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return AS_BIG_ENDIAN(64, value);
}

/* `width` is 4 or 8. Short ids are not sign-extended. */
static inline uint64_t load_id(const uint8_t *at, unsigned width) {
    return width == 8 ? load_u64(at) : load_u32(at);
}

/* `width` is 1, 2, 4 or 8. */
static inline uint64_t load_uint(const uint8_t *at, unsigned width) {
    return width >= 4 ? load_id(at, width) : width == 2 ? load_u16(at) : at[0];
}

/* The last `c` among `count` characters, or NULL. macOS has no memrchr. */
static inline const char *find_last(const char *text, char c, size_t count) {
    while (count && text[count - 1] != c)
        count--;
    return count ? text + count - 1 : NULL;
}
