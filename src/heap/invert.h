/* Turns "the key of each item" into "the items of each key": the index behind lookups by class, by
 * dominator and by the target of a reference. */
#pragma once

#include "base/int_stream.h"
#include "base/pool.h"

struct inversion {
    const uint32_t *keys; /* each below `key_count` */
    size_t stride;        /* from one key to the next, in keys */
    uint64_t item_count, key_count;
    struct int_stream *items;  /* gets every item's position in `keys`, by key, then ascending */
    struct int_stream *starts; /* gets where each key's items start, and then `item_count` */
};

/* Reads `keys` in order. It takes four bytes for each item, and up to eight more if they are
 * crowded into a few of very many keys. */
bool invert(const struct inversion *inversion, struct pool *pool, struct error *err);
