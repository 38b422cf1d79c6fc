#include "agent/rewrite/buffer.h"

bool buffer_grow(struct buffer *buffer, size_t more) {
    size_t capacity = max_u64(buffer->size + more, buffer->capacity * 2 + 256);
    uint8_t *bytes = buffer->failed ? NULL : realloc(buffer->bytes, capacity);
    if (!bytes) {
        buffer->failed = true;
        return false;
    }
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

void put_bytes(struct buffer *buffer, const void *bytes, size_t count) {
    if (!count || (buffer->capacity - buffer->size < count && !buffer_grow(buffer, count)))
        return;
    memcpy(buffer->bytes + buffer->size, bytes, count);
    buffer->size += count;
}

void patch_uint(struct buffer *buffer, size_t offset, unsigned width, size_t value) {
    while (!buffer->failed && width--)
        buffer->bytes[offset++] = (uint8_t)(value >> 8 * width);
}
