/* The kinds of compression that we read without libarchive. Each may have many parts in a row. */
#pragma once

#include "parse/input/reader.h"

struct codec {
    bool (*is_next)(struct reader *reader);
    void *(*open)(struct reader *compressed, struct error *err);
    read_fn *read;
    void (*close)(void *state); /* accepts NULL */
};

/* libarchive 3.6 ignores a wrong CRC, and drops what it has inflated when the file is cut. ISA-L is
 * also three times as fast. */
extern const struct codec gzip_codec;
/* libarchive refuses the large windows of zstd --long. */
extern const struct codec zstd_codec;

/* Moves to the next part; false at the end of the file. It passes over zeros, as tapes and dd leave
 * them, and over text, such as a tool's last message in a redirected stream. */
static inline bool codec_find_part(const struct codec *codec, struct reader *reader) {
    for (; !codec->is_next(reader) && reader_need(reader, 1); reader->pos++) {
        uint8_t byte = reader->pos[0];
        if (byte && byte < ' ' && byte != '\x1B' && (byte < '\t' || byte > '\r'))
            break;
    }
    return reader_need(reader, 1);
}
