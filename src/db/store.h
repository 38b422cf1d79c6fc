/* Reads a database's chunks, keeping the recent ones unpacked. For one thread. A read that fails
 * sets `err` and gives 0, and so does every read while `err` is set: check once, after several. */
#pragma once

#include "db/chunks.h"
#include "db/sql.h"

struct store;

struct store *store_open(sqlite3 *db, struct error *err);
void store_close(struct store *store); /* accepts NULL */

static inline void store_cleanup(struct store **store) {
    store_close(*store);
}
#define AUTO_STORE CLEANUP(store_cleanup)

uint64_t store_value(struct store *store, enum column_id column, uint64_t index, struct error *err);
/* NO_NODE if no object has the id. O(log n). */
uint32_t store_find_node(struct store *store, uint64_t id, struct error *err);
/* Copies bytes of the dump, and returns how many: fewer where it ends. */
size_t store_read_input(struct store *store, uint64_t offset, uint8_t *into, size_t count,
                        struct error *err);
