#include "db/store.h"

#include <inttypes.h>
#include <string.h>
#include <zstd.h>

#include "heap/model.h"

enum { SET_BITS = 4, SET_SIZE = 8 };

struct cached_chunk {
    uint64_t key_plus_one;
    size_t count; /* bytes or values */
    union {
        uint8_t bytes[INPUT_CHUNK_BYTES];
        uint64_t values[INT_STREAM_BATCH];
    };
};

struct store {
    sqlite3_stmt *select;
    ZSTD_DCtx *decompressor;
    uint64_t id_count, dump_bytes;
    struct cached_chunk *cache[SET_SIZE << SET_BITS]; /* each key belongs to one set */
    uint8_t varints[INT_STREAM_BATCH * MAX_VARINT_BYTES];
};

static bool damaged(uint64_t key, struct error *err) {
    return error_set(err, ERROR_INPUT,
                     "the database is damaged in chunk %" PRIu64 "; import the dump again", key);
}

static bool unpack(struct store *store, enum column_id column, uint64_t key,
                   struct cached_chunk *chunk, struct error *err) {
    chunk->key_plus_one = 0;
    if (!SQL_FIND(store->select, err, sql_int(key)))
        return damaged(key, err);
    bool is_input = column == COLUMN_INPUT;
    const void *packed = sqlite3_column_blob(store->select, 0);
    size_t size = ZSTD_decompressDCtx(store->decompressor, is_input ? chunk->bytes : store->varints,
                                      is_input ? sizeof chunk->bytes : sizeof store->varints,
                                      packed, (size_t)sqlite3_column_bytes(store->select, 0));
    sqlite3_reset(store->select);
    if (ZSTD_isError(size))
        return damaged(key, err);
    chunk->count = is_input ? size : chunk_decode(column, store->varints, size, chunk->values);
    chunk->key_plus_one = key + 1;
    return true;
}

/* Moves the key's chunk to the front of its set, or else the one that was used longest ago. With
 * one place for each key, two columns that are read together could evict each other every time. */
static struct cached_chunk **place_for(struct store *store, uint64_t key) {
    struct cached_chunk **set =
        &store->cache[(key * 0x9E3779B97F4A7C15u >> (64 - SET_BITS)) * SET_SIZE];
    for (size_t i = 1; i < SET_SIZE && set[0] && set[0]->key_plus_one != key + 1; i++) {
        struct cached_chunk *newer = set[0];
        set[0] = set[i];
        set[i] = newer;
    }
    return set;
}

/* The chunk, if it has at least `needed` items. */
static const struct cached_chunk *load(struct store *store, enum column_id column, uint64_t number,
                                       size_t needed, struct error *err) {
    if (error_is_set(err))
        return NULL;
    uint64_t key = chunk_key(column, number);
    struct cached_chunk **place = place_for(store, key);
    if (!*place)
        *place = allocate(sizeof **place, err);
    if (!*place || ((*place)->key_plus_one != key + 1 && !unpack(store, column, key, *place, err)))
        return NULL;
    return (*place)->count >= needed || damaged(key, err) ? *place : NULL;
}

uint64_t store_value(struct store *store, enum column_id column, uint64_t index,
                     struct error *err) {
    size_t at = index % INT_STREAM_BATCH;
    const struct cached_chunk *chunk = load(store, column, index / INT_STREAM_BATCH, at + 1, err);
    return chunk ? chunk->values[at] : 0;
}

uint32_t store_find_node(struct store *store, uint64_t id, struct error *err) {
    for (uint64_t low = 0, high = store->id_count; low < high && !error_is_set(err);) {
        uint64_t middle = low + (high - low) / 2;
        uint64_t found = store_value(store, COLUMN_SORTED_ID, middle, err);
        if (found == id)
            return (uint32_t)store_value(store, COLUMN_SORTED_NODE, middle, err);
        if (found < id)
            low = middle + 1;
        else
            high = middle;
    }
    return NO_NODE;
}

size_t store_read_input(struct store *store, uint64_t offset, uint8_t *into, size_t count,
                        struct error *err) {
    count = offset < store->dump_bytes ? min_u64(count, store->dump_bytes - offset) : 0;
    for (size_t done = 0, part; done < count; done += part, offset += part) {
        size_t at = offset % INPUT_CHUNK_BYTES;
        part = min_u64(count - done, INPUT_CHUNK_BYTES - at);
        const struct cached_chunk *chunk =
            load(store, COLUMN_INPUT, offset / INPUT_CHUNK_BYTES, at + part, err);
        if (!chunk)
            return 0;
        memcpy(into + done, chunk->bytes + at, part);
    }
    return count;
}

static bool read_extents(struct store *store, sqlite3 *db, struct error *err) {
    AUTO_STMT sqlite3_stmt *extents =
        sql_prepare(db, "SELECT dump_bytes, (SELECT _id_count FROM heap) FROM source", err);
    if (extents && sql_next(extents, err)) {
        store->dump_bytes = sql_column_u64(extents, 0);
        store->id_count = sql_column_u64(extents, 1);
    }
    return !error_is_set(err);
}

struct store *store_open(sqlite3 *db, struct error *err) {
    struct store *store = allocate(sizeof *store, err);
    if (!store)
        return NULL;
    store->select = sql_prepare(db, "SELECT data FROM _chunk WHERE key = ?", err);
    store->decompressor = ZSTD_createDCtx();
    if ((store->decompressor || error_no_memory(err)) && read_extents(store, db, err))
        return store;
    store_close(store);
    return NULL;
}

void store_close(struct store *store) {
    if (!store)
        return;
    for (size_t i = 0; i < COUNT_OF(store->cache); i++)
        free(store->cache[i]);
    ZSTD_freeDCtx(store->decompressor);
    sqlite3_finalize(store->select);
    free(store);
}
