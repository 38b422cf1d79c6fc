/* The containers that libarchive reads for us: xz, bzip2, lz4, zip and tar. A compressed file
 * counts as an archive with one nameless member. */
#pragma once

#include "parse/input/reader.h"

struct unpacker;

struct unpacker *unpack_open(struct reader *packed, struct error *err);
/* Moves to the next file. False after the last, on failure, and if this is no container at all. */
bool unpack_next(struct unpacker *unpacker, struct error *err);
/* The current file's name, or NULL. */
const char *unpack_member(const struct unpacker *unpacker);
size_t unpack_read(void *unpacker, uint8_t *into, size_t room, struct error *err); /* a read_fn */
void unpack_close(struct unpacker *unpacker); /* accepts NULL */
