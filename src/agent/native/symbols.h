/* The functions of an image, by address. */
#pragma once

#include "agent/native/image.h"

struct symbol {
    uint32_t start, size; /* by the file's addresses; the size may be unknown, and 0 */
    uint32_t name;        /* where it is in `names` */
};

struct symbols {
    VEC(struct symbol) all;
    byte_vec names;
};

/* Takes .dynsym from memory, and .symtab and the PLT from the file if that is still there. It keeps
 * as many as fit in `most_bytes`. */
void symbols_read(struct symbols *symbols, const struct image *image, uint64_t most_bytes);
uint64_t symbols_bytes(const struct symbols *symbols);
void symbols_free(struct symbols *symbols);

/* The last that starts at or before the file's `address`, or NULL. */
const struct symbol *symbols_before(const struct symbols *symbols, uint64_t address);
