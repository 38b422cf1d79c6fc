/* Reads a database's chunks, and keeps some unpacked: few for a scan, and more as the same ones are
 * wanted again. For one thread. A read that fails sets `err` and gives 0, and so does every read
 * that needs a chunk while `err` is set: check once, after several.
 *
 * It holds no prepared statement, which would keep a client from closing its connection. */
#pragma once

#include "base/big.h"
#include "store/chunks.h"
#include "store/frames.h"
#include "store/sql.h"

struct chunk {
    uint64_t base; /* added to each value */
    uint32_t count, size;
    uint8_t width; /* of a value: 1, 2, 4 or 8 bytes */
    bool was_used;
    _Alignas(8) uint8_t data[]; /* bytes, or values */
};

struct chunk_place {
    struct chunk *chunk;
    uint64_t first; /* its first value, once it has been loaded */
    uint32_t loads;
};

struct store {
    struct stored_column {
        struct chunk_place *places;
        uint64_t count;
        uint64_t last_found; /* by store_count_up_to */
    } columns[COLUMN_LIMIT];
    sqlite3 *db;
    struct frame_codec codec;
    uint64_t id_count, dump_bytes;
    VEC(struct chunk_place *) loaded;
    size_t hand, held_bytes, room_bytes, most_bytes;
    size_t lasting_bytes; /* that may still go straight to the slabs, whose pages are cheaper */
    bool has_near_ids;    /* the input is filtered */
    bool is_cramped;      /* a limit on memory has lowered `most_bytes` */
    VEC(uint8_t *) slabs; /* of the chunks that found no room; each fills from its end */
    size_t slab_room;
    uint8_t varints[CHUNK_VALUES * MAX_VARINT_BYTES];
    uint64_t values[CHUNK_VALUES];
};

struct store *store_open(sqlite3 *db, struct error *err);
void store_close(struct store *store); /* accepts NULL */
/* It is one of so many stores, whose unpacked chunks may take `bytes` in all. */
void store_limit(struct store *store, uint64_t bytes, unsigned stores);
/* Keeps the next so many bytes of chunks for good, within its limit. */
void store_widen(struct store *store, uint64_t bytes);
/* Between requests: keeps only the chunks that were used last. */
void store_rest(struct store *store);

static inline void store_cleanup(struct store **store) {
    store_close(*store);
}
#define AUTO_STORE CLEANUP(store_cleanup)

/* NULL unless the chunk has at least `needed` items. Valid until the next read. */
struct chunk *store_load(struct store *store, enum column_id column, uint64_t number, size_t needed,
                         struct error *err);

static inline uint64_t chunk_value(const struct chunk *chunk, size_t at) {
    const void *data = chunk->data;
    return chunk->base + (chunk->width == 4   ? ((const uint32_t *)data)[at]
                          : chunk->width == 2 ? ((const uint16_t *)data)[at]
                          : chunk->width == 1 ? ((const uint8_t *)data)[at]
                                              : ((const uint64_t *)data)[at]);
}

static inline uint64_t store_value(struct store *store, enum column_id column, uint64_t index,
                                   struct error *err) {
    uint64_t number = index / CHUNK_VALUES;
    size_t at = index % CHUNK_VALUES;
    struct chunk *chunk =
        number < store->columns[column].count ? store->columns[column].places[number].chunk : NULL;
    if (UNLIKELY(!chunk || at >= chunk->count) &&
        !(chunk = store_load(store, column, number, at + 1, err)))
        return 0;
    chunk->was_used = true;
    return chunk_value(chunk, at);
}

/* In a column of `count` ascending values: how many are at most `value`. O(log n). */
uint64_t store_count_up_to(struct store *store, enum column_id column, uint64_t count,
                           uint64_t value, struct error *err);
/* NO_NODE if no object has the id. */
uint32_t store_find_node(struct store *store, uint64_t id, struct error *err);
/* Copies bytes of the dump, and returns how many: fewer where it ends. */
size_t store_read_input(struct store *store, uint64_t offset, uint8_t *into, size_t count,
                        struct error *err);
