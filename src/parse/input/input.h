/* Finds the hprof bytes in a file or a pipe, through any nesting of compression and archives. All
 * is told by content and streamed; nothing is unpacked to disk. */
#pragma once

#include "base/progress.h"
#include "parse/input/reader.h"

struct input;

/* `path` is "-" for stdin. `member` picks a file in an archive by its path or its last part; with
 * NULL the first dump is taken. Fails if there is no dump. */
struct input *input_open(const char *path, const char *member, struct progress *progress,
                         struct error *err);
/* The same for an R8 or ProGuard mapping. */
struct input *input_open_mapping(const char *path, struct error *err);
/* The same for bytes that come from `read`. */
struct input *input_open_source(read_fn *read, void *source, struct error *err);
/* The uncompressed dump. Valid until input_finish. */
struct reader *input_reader(struct input *input);

struct input_facts {
    uint64_t file_bytes, dump_bytes; /* as stored, and uncompressed */
    char member[256];                /* the dump's name in an archive, or empty */
    char other_member[256];          /* a second dump that was passed over, or empty */
    struct error damage;             /* in a container around the dump */
};

/* Reads to the end, so that every checksum is checked. Fails only for want of resources. */
bool input_finish(struct input *input, struct input_facts *facts, struct error *err);
void input_close(struct input *input); /* accepts NULL */
