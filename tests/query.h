/* Questions to a database. Any failure fails the test; strings last until it ends. */
#pragma once

#include "heap/model.h"
#include "store/store.h"
#include "test.h"

/* Rows as "a|b;c|d", with NULL spelled out. */
char *query_rows(sqlite3 *db, const char *sql);
/* The first value, which must be an integer. */
int64_t query_int(sqlite3 *db, const char *sql);

/* Adds the virtual tables and functions, and returns `db`. */
sqlite3 *with_virtual_tables(sqlite3 *db);
/* The one workspace of a connection that the test closes itself. */
struct workspace *workspace_on(sqlite3 *db);

#define ASSERT_ROWS(db, sql, expected) ck_assert_str_eq(query_rows(db, sql), expected)

struct object {
    uint64_t id, bytes, retained_bytes;
    uint32_t node, class_index;
    uint32_t dominator_node; /* NO_NODE at the top of the tree, and for the unreachable */
    uint64_t dominator_id;
    enum reachability reachability;
};

/* The object must exist. For many objects, open the store once and use stored_object. */
struct object query_object(sqlite3 *db, uint64_t id);
const char *query_class_name(sqlite3 *db, uint64_t id);

struct store *open_store(sqlite3 *db);
struct object stored_object(struct store *store, uint64_t id);
uint64_t stored_value(struct store *store, enum column_id column, uint64_t index);

static inline uint64_t shallow_bytes(sqlite3 *db, uint64_t id) {
    return query_object(db, id).bytes;
}

static inline uint64_t retained_bytes(sqlite3 *db, uint64_t id) {
    return query_object(db, id).retained_bytes;
}

static inline uint64_t dominator_of(sqlite3 *db, uint64_t id) {
    return query_object(db, id).dominator_id;
}

static inline const char *reachability_of(sqlite3 *db, uint64_t id) {
    return reachability_name(query_object(db, id).reachability);
}
