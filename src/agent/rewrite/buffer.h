/* Big-endian bytes that grow, from malloc. It starts zeroed, and remembers running out of memory,
 * so one check at the end is enough. */
#pragma once

#include "base/bytes.h"

struct buffer {
    uint8_t *bytes;
    size_t size, capacity;
    bool failed;
};

bool buffer_grow(struct buffer *buffer, size_t more);
void put_bytes(struct buffer *buffer, const void *bytes, size_t count);
/* Overwrites what was put at `offset`. */
void patch_uint(struct buffer *buffer, size_t offset, unsigned width, size_t value);

/* The low `width` bytes of `value`. */
static inline void put_uint(struct buffer *buffer, unsigned width, size_t value) {
    if (buffer->capacity - buffer->size < width && !buffer_grow(buffer, width))
        return;
    while (width--)
        buffer->bytes[buffer->size++] = (uint8_t)(value >> 8 * width);
}

static inline void put_u8(struct buffer *buffer, size_t value) {
    put_uint(buffer, 1, value);
}

static inline void put_u16(struct buffer *buffer, size_t value) {
    put_uint(buffer, 2, value);
}

static inline void put_u32(struct buffer *buffer, size_t value) {
    put_uint(buffer, 4, value);
}

/* Starts an attribute, and returns what `end_attribute` needs to fill in its length. */
static inline size_t begin_attribute(struct buffer *buffer, uint16_t name) {
    put_u16(buffer, name);
    put_u32(buffer, 0);
    return buffer->size;
}

static inline void end_attribute(struct buffer *buffer, size_t begin) {
    patch_uint(buffer, begin - 4, 4, buffer->size - begin);
}
