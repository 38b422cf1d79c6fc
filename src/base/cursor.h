/* Reads big-endian values from bytes in memory. Past the end it yields zeros and remembers, so one
 * check after a record is enough. */
#pragma once

#include "base/bytes.h"

struct cursor {
    const uint8_t *pos, *end;
    unsigned id_size;
    bool overrun;
};

static inline size_t cursor_left(const struct cursor *cursor) {
    return (size_t)(cursor->end - cursor->pos);
}

/* `width` is 1, 2, 4 or 8. */
static inline uint64_t cursor_uint(struct cursor *cursor, unsigned width) {
    if (cursor->overrun || width > cursor_left(cursor)) {
        cursor->overrun = true;
        return 0;
    }
    cursor->pos += width;
    return load_uint(cursor->pos - width, width);
}

static inline uint32_t cursor_u32(struct cursor *cursor) {
    return (uint32_t)cursor_uint(cursor, 4);
}

static inline uint64_t cursor_id(struct cursor *cursor) {
    return cursor_uint(cursor, cursor->id_size);
}

static inline void cursor_skip(struct cursor *cursor, uint64_t count) {
    cursor->overrun |= count > cursor_left(cursor);
    cursor->pos += cursor->overrun ? 0 : count;
}

/* Reads a row count, which is 0 if that many rows cannot follow. */
static inline uint32_t cursor_row_count(struct cursor *cursor, unsigned row_bytes) {
    uint32_t count = cursor_u32(cursor);
    cursor->overrun |= count > cursor_left(cursor) / row_bytes;
    return cursor->overrun ? 0 : count;
}
