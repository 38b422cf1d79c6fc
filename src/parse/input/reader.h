/* A window on a stream of bytes that is read once, from front to back. */
#pragma once

#include "base/error.h"

/* Gives up to `room` bytes. Returns 0 at the end, and on failure with `err` set. It may give bytes
 * and set `err` in one call. */
typedef size_t read_fn(void *source, uint8_t *into, size_t room, struct error *err);
/* Sees every byte once, in order. */
typedef bool tap_fn(void *context, const uint8_t *bytes, size_t count, struct error *err);

struct reader {
    const uint8_t *pos, *end; /* the unread bytes in the window; callers advance `pos` */
    uint64_t end_offset;      /* of `end` in the stream */
    uint8_t *buffer;
    size_t capacity;
    read_fn *read;
    void *source;
    tap_fn *tap;
    void *tap_context;
    bool ended;
    struct error failure; /* why it ended, unless the stream simply did */
};

/* Starts on a new stream. The reader is zeroed or was in use before. */
void reader_start(struct reader *reader, read_fn *read, void *source);
void reader_free(struct reader *reader);
/* Sets the tap and shows it the bytes so far, none of which may have been consumed. */
void reader_tap(struct reader *reader, tap_fn *tap, void *context);

bool reader_fill(struct reader *reader, size_t count);

static inline size_t reader_available(const struct reader *reader) {
    return (size_t)(reader->end - reader->pos);
}

static inline uint64_t reader_offset(const struct reader *reader) {
    return reader->end_offset - reader_available(reader);
}

/* Makes `count` bytes available at `pos`, which may move. False if the stream ends first. Memory
 * grows with the bytes that really arrive, so `count` may come from the file. */
static inline bool reader_need(struct reader *reader, size_t count) {
    return reader_available(reader) >= count || reader_fill(reader, count);
}

/* False if the stream ends first. */
static inline bool reader_skip(struct reader *reader, uint64_t count) {
    while (UNLIKELY(count > reader_available(reader))) {
        count -= reader_available(reader);
        reader->pos = reader->end;
        if (!reader_fill(reader, 1))
            return false;
    }
    reader->pos += count;
    return true;
}
