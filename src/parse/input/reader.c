#include "parse/input/reader.h"

#include <string.h>

#include "base/big.h"

enum { READ_BYTES = 128 << 10 }; /* small enough to be parsed from the second-level cache */

void reader_start(struct reader *reader, read_fn *read, void *source) {
    static const uint8_t nothing[1];
    *reader = (struct reader){.pos = nothing,
                              .end = nothing,
                              .buffer = reader->buffer,
                              .capacity = reader->capacity,
                              .read = read,
                              .source = source};
}

void reader_free(struct reader *reader) {
    BIG_FREE(reader->buffer);
}

static void show_tap(struct reader *reader, const uint8_t *bytes, size_t count) {
    struct error err = {0};
    if (reader->tap && count && !reader->tap(reader->tap_context, bytes, count, &err)) {
        reader->failure = err; /* it outranks damage, which could be salvaged */
        reader->ended = true;
    }
}

void reader_tap(struct reader *reader, tap_fn *tap, void *context) {
    reader->tap = tap;
    reader->tap_context = context;
    show_tap(reader, reader->pos, reader_available(reader));
}

bool reader_fill(struct reader *reader, size_t count) {
    size_t held = reader_available(reader);
    if (reader->ended)
        return held >= count;
    if (held)
        memmove(reader->buffer, reader->pos, held);
    while (held < count && !reader->ended) {
        size_t got = 0;
        if (reader->capacity >= held + READ_BYTES ||
            big_grow(&reader->buffer, &reader->capacity, held + READ_BYTES, 1, &reader->failure))
            got = reader->read(reader->source, reader->buffer + held, READ_BYTES, &reader->failure);
        reader->ended = got == 0 || error_is_set(&reader->failure);
        if (got)
            show_tap(reader, reader->buffer + held, got);
        held += got;
        reader->end_offset += got;
    }
    if (reader->buffer) {
        reader->pos = reader->buffer;
        reader->end = reader->buffer + held;
    }
    return held >= count;
}
