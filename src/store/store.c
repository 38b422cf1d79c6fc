#include "store/store.h"

#include <inttypes.h>
#include <string.h>

#include "base/narrow.h"
#include "base/os.h"
#include "heap/model.h"
#include "store/near_ids.h"
#include "store/versions.h"

enum { SLAB_BYTES = 15 << 20 }; /* each is larger by this, so that there are few files */
enum { MOST_LOADS = 16 };       /* of one chunk, before it is kept whatever the room */
enum { FIRST_ROOM_BYTES = 12 << 20, MIN_CHUNK_BYTES = 16 /* in the file */ };
/* What it keeps between requests, and by how much it may have grown before the system is told. */
enum { RESTING_BYTES = 40 << 20, BUSY_BYTES = 32 << 20 };

static struct chunk *damaged(uint64_t key, struct error *err) {
    error_record(err, ERROR_INPUT,
                 "the database is damaged in chunk %" PRIu64 "; import the dump again", key);
    return NULL;
}

static struct chunk *new_chunk(size_t count, size_t item_size, struct error *err) {
    struct chunk *chunk = malloc(sizeof *chunk + count * item_size);
    if (chunk)
        *chunk = (struct chunk){.count = (uint32_t)count,
                                .size = (uint32_t)(sizeof *chunk + count * item_size)};
    return chunk || error_no_memory(err) ? chunk : NULL;
}

_Static_assert(CHUNK_VALUES % NARROW_BLOCK == 0, "the values are padded to whole blocks");

static struct chunk *chunk_of_values(uint64_t *values, size_t count, struct error *err) {
    size_t padded = round_up(count, NARROW_BLOCK);
    for (size_t i = count; i < padded; i++)
        values[i] = values[0];
    struct narrowing how = narrowing_of(values, padded);
    struct chunk *chunk = new_chunk(padded, how.width, err);
    if (!chunk)
        return NULL;
    chunk->count = (uint32_t)count;
    chunk->width = how.width;
    chunk->base = how.base;
    narrow(how, values, padded, chunk->data);
    return chunk;
}

static size_t unpack_frame(struct store *store, uint64_t key, uint8_t *into, size_t room,
                           struct error *err) {
    AUTO_STMT sqlite3_stmt *select =
        sql_prepare(store->db, "SELECT data FROM main._chunk WHERE key = ?", err);
    const uint8_t *packed =
        SQL_FIND(select, err, sql_int(key)) ? sqlite3_column_blob(select, 0) : NULL;
    size_t size = packed ? (size_t)sqlite3_column_bytes(select, 0) : 0;
    return frame_unpack(&store->codec, packed, size, into, room, err);
}

static struct chunk *unpack(struct store *store, enum column_id column, uint64_t key,
                            struct error *err) {
    if (column != COLUMN_INPUT) {
        size_t size = unpack_frame(store, key, store->varints, sizeof store->varints, err);
        size_t count = chunk_decode(column, store->varints, size, store->values);
        return count ? chunk_of_values(store->values, count, err) : damaged(key, err);
    }
    size_t room = INPUT_CHUNK_BYTES + (store->has_near_ids ? NEAR_IDS_BYTES : 0);
    struct chunk *chunk = new_chunk(room, 1, err);
    size_t count = chunk ? unpack_frame(store, key, chunk->data, room, err) : 0;
    if (count && store->has_near_ids)
        count = near_ids_restore(chunk->data, count);
    if (count) {
        chunk->count = (uint32_t)count;
        return chunk;
    }
    free(chunk);
    return damaged(key, err);
}

/* A hand goes round the chunks, and takes those that were not used since it last came by. */
static void make_room(struct store *store) {
    while (store->held_bytes > store->room_bytes) {
        store->hand = (store->hand + 1) % store->loaded.count;
        struct chunk_place *place = store->loaded.items[store->hand];
        if (place->chunk->was_used) {
            place->chunk->was_used = false;
            continue;
        }
        store->held_bytes -= place->chunk->size;
        free(place->chunk);
        place->chunk = NULL;
        store->loaded.items[store->hand] = store->loaded.items[--store->loaded.count];
    }
}

/* Unpacking the same chunks over and over would take hours. So they move to large arrays for good,
 * which beyond the limit on memory are temporary files. Takes the chunk. */
static struct chunk *spill(struct store *store, struct chunk *given, struct error *err) {
    AUTO_FREE struct chunk *chunk = given;
    size_t size = round_up(chunk->size, _Alignof(struct chunk));
    if (store->slab_room < size) {
        size_t bytes = SLAB_BYTES * (store->slabs.count + 1);
        uint8_t *slab = VEC_RESERVE(store->slabs, 1, err) ? big_new(bytes, 1, err) : NULL;
        if (!slab)
            return NULL;
        store->slabs.items[store->slabs.count++] = slab;
        store->slab_room = bytes;
    }
    store->slab_room -= size;
    return memcpy(store->slabs.items[store->slabs.count - 1] + store->slab_room, chunk,
                  chunk->size);
}

static bool load_chunk(struct store *store, enum column_id column, uint64_t number,
                       struct error *err) {
    struct chunk_place *place = &store->columns[column].places[number];
    make_room(store);
    if (!VEC_RESERVE(store->loaded, 1, err) ||
        !(place->chunk = unpack(store, column, chunk_key(column, number), err)))
        return false;
    place->first = column == COLUMN_INPUT ? 0 : chunk_value(place->chunk, 0);
    if (store->lasting_bytes >= place->chunk->size) {
        store->lasting_bytes -= place->chunk->size;
        place->loads++;
        return (place->chunk = spill(store, place->chunk, err)) != NULL;
    }
    if (place->loads >= (store->is_cramped ? 1 : MOST_LOADS) &&
        store->room_bytes == store->most_bytes)
        return (place->chunk = spill(store, place->chunk, err)) != NULL;
    store->loaded.items[store->loaded.count++] = place;
    store->held_bytes += place->chunk->size;
    if (place->loads++)
        store->room_bytes = min_u64(store->room_bytes + place->chunk->size, store->most_bytes);
    return true;
}

struct chunk *store_load(struct store *store, enum column_id column, uint64_t number, size_t needed,
                         struct error *err) {
    uint64_t key = chunk_key(column, number);
    if (error_is_set(err) || number >= store->columns[column].count)
        return damaged(key, err);
    struct chunk_place *place = &store->columns[column].places[number];
    if (!place->chunk && !load_chunk(store, column, number, err))
        return NULL;
    place->chunk->was_used = true;
    return place->chunk->count >= needed ? place->chunk : damaged(key, err);
}

/* The last place before `end` whose value is at most `value`, searched for outwards from `at`. */
static size_t search_near(const struct chunk *chunk, size_t end, uint64_t value, size_t at) {
    size_t span = 1;
    for (; at && chunk_value(chunk, at) > value; span *= 2)
        at -= min_u64(at, span);
    for (span = 1; at + span < end && chunk_value(chunk, at + span) <= value; span *= 2)
        at += span;
    for (span = min_u64(span, end - at); span > 1; span -= span / 2)
        at += chunk_value(chunk, at + span / 2) <= value ? span / 2 : 0;
    return at;
}

static size_t place_if_even(const struct chunk *chunk, size_t end, uint64_t value) {
    uint64_t first = chunk_value(chunk, 0), range = chunk_value(chunk, end - 1) - first;
    return (size_t)((double)min_u64(value - first, range) / ((double)range + 1) * (double)end);
}

/* How many of the first `chunks` begin with at most `value`. */
static uint64_t count_chunks(struct store *store, enum column_id column, uint64_t chunks,
                             uint64_t value, struct error *err) {
    const struct chunk_place *places = store->columns[column].places;
    uint64_t low = 0;
    while (low < chunks) {
        uint64_t middle = low + (chunks - low) / 2;
        if (!places[middle].loads && !store_load(store, column, middle, 1, err))
            return 0;
        if (places[middle].first <= value)
            low = middle + 1;
        else
            chunks = middle;
    }
    return low;
}

/* One question tends to be near the last, as those about a crowd of referrers are. */
uint64_t store_count_up_to(struct store *store, enum column_id column, uint64_t count,
                           uint64_t value, struct error *err) {
    struct stored_column *stored = &store->columns[column];
    uint64_t chunks = min_u64((count + CHUNK_VALUES - 1) / CHUNK_VALUES, stored->count);
    uint64_t number = stored->last_found / CHUNK_VALUES;
    const struct chunk_place *places = stored->places;
    bool is_near = number + 1 < chunks && places[number].loads && places[number + 1].loads &&
                   places[number].first <= value && value < places[number + 1].first;
    uint64_t up_to = is_near ? number + 1 : count_chunks(store, column, chunks, value, err);
    const struct chunk *chunk = up_to ? store_load(store, column, up_to - 1, 1, err) : NULL;
    if (!chunk)
        return 0;
    uint64_t start = (up_to - 1) * CHUNK_VALUES;
    size_t end = min_u64(chunk->count, count - start);
    uint64_t guess = is_near ? stored->last_found - start : place_if_even(chunk, end, value);
    stored->last_found = start + search_near(chunk, end, value, min_u64(guess, end - 1));
    return stored->last_found + 1;
}

uint32_t store_find_node(struct store *store, uint64_t id, struct error *err) {
    uint64_t below = store_count_up_to(store, COLUMN_SORTED_ID, store->id_count, id, err);
    if (!below || store_value(store, COLUMN_SORTED_ID, below - 1, err) != id)
        return NO_NODE;
    return (uint32_t)store_value(store, COLUMN_SORTED_NODE, below - 1, err);
}

size_t store_read_input(struct store *store, uint64_t offset, uint8_t *into, size_t count,
                        struct error *err) {
    count = offset < store->dump_bytes ? min_u64(count, store->dump_bytes - offset) : 0;
    for (size_t done = 0, part; done < count; done += part, offset += part) {
        size_t at = offset % INPUT_CHUNK_BYTES;
        part = min_u64(count - done, INPUT_CHUNK_BYTES - at);
        const struct chunk *chunk =
            store_load(store, COLUMN_INPUT, offset / INPUT_CHUNK_BYTES, at + part, err);
        if (!chunk)
            return 0;
        memcpy(into + done, chunk->data + at, part);
    }
    return count;
}

static bool read_extents(struct store *store, struct error *err) {
    AUTO_STMT sqlite3_stmt *extents =
        sql_prepare(store->db,
                    "SELECT dump_bytes, (SELECT _id_count FROM main.heap), page_count * page_size"
                    " FROM main.source, pragma_page_count, pragma_page_size",
                    err);
    AUTO_STMT sqlite3_stmt *last = sql_prepare(
        store->db, "SELECT max(key) + 1 - ?1 FROM main._chunk WHERE key >= ?1 AND key < ?2", err);
    if (!last || !extents || !sql_next(extents, err))
        return !error_is_set(err);
    store->dump_bytes = sql_column_u64(extents, 0);
    store->id_count = sql_column_u64(extents, 1);
    for (enum column_id id = 0; id < COLUMN_LIMIT; id++) {
        struct stored_column *column = &store->columns[id];
        if (!SQL_FIND(last, err, sql_int(chunk_key(id, 0)), sql_int(chunk_key(id + 1, 0))))
            return false;
        if (sql_column_u64(last, 0) > sql_column_u64(extents, 2) / MIN_CHUNK_BYTES)
            return damaged(chunk_key(id, sql_column_u64(last, 0) - 1), err);
        if (!BIG_NEW(column->places, sql_column_u64(last, 0), err))
            return false;
        column->count = sql_column_u64(last, 0);
    }
    return true;
}

/* At most they take less than the import did. */
void store_limit(struct store *store, uint64_t bytes, unsigned stores) {
    uint64_t enough = max_u64(store->dump_bytes / 2, 256 << 20);
    if (stores > 1) /* each then has arrays of its own as well */
        enough = max_u64(store->dump_bytes * 3 / 7, stores * (uint64_t)(192 << 20));
    store->is_cramped = bytes < enough;
    store->most_bytes = max_u64(FIRST_ROOM_BYTES, min_u64(bytes, enough) / stores);
    store->room_bytes = min_u64(store->room_bytes, store->most_bytes);
    make_room(store);
}

static void drop_spilled(struct store *store) {
    store->room_bytes = 0;
    make_room(store);
    for (size_t c = 0; c < COLUMN_LIMIT; c++)
        for (size_t i = 0; i < store->columns[c].count; i++)
            store->columns[c].places[i].chunk = NULL;
    while (store->slabs.count)
        big_free(store->slabs.items[--store->slabs.count]);
    store->slab_room = 0;
}

void store_widen(struct store *store, uint64_t bytes) {
    store->lasting_bytes = min_u64(bytes, store->most_bytes);
    store->most_bytes = max_u64(store->most_bytes - store->lasting_bytes, store->room_bytes);
}

void store_rest(struct store *store) {
    size_t room = min_u64(store->room_bytes, RESTING_BYTES);
    bool was_busy = store->slabs.count || store->held_bytes > RESTING_BYTES + BUSY_BYTES;
    if (store->slabs.count)
        drop_spilled(store);
    store->room_bytes = room;
    make_room(store);
    if (was_busy)
        os_trim_heap();
}

struct store *store_open(sqlite3 *db, struct error *err) {
    struct store *store = allocate(sizeof *store, err);
    if (!store)
        return NULL;
    store->db = db;
    const struct version *version = version_of(db, err);
    if (version && read_extents(store, err)) {
        store->has_near_ids = version->has_near_ids;
        store->room_bytes = FIRST_ROOM_BYTES;
        store_limit(store, big_room() / 2, 1);
        return store;
    }
    store_close(store);
    return NULL;
}

void store_close(struct store *store) {
    if (!store)
        return;
    for (size_t i = 0; i < store->loaded.count; i++)
        free(store->loaded.items[i]->chunk);
    for (size_t i = 0; i < COLUMN_LIMIT; i++)
        big_free(store->columns[i].places);
    for (size_t i = 0; i < store->slabs.count; i++)
        big_free(store->slabs.items[i]);
    VEC_FREE(store->slabs);
    VEC_FREE(store->loaded);
    frame_codec_free(&store->codec);
    free(store);
}
