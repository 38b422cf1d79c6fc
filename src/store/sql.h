/* SQLite calls that report through `struct error`. */
#pragma once

#ifdef LOADABLE_EXTENSION
#include <sqlite3ext.h>
SQLITE_EXTENSION_INIT3
#else
#include <sqlite3.h>
#endif

#include "base/error.h"

static inline void stmt_cleanup(sqlite3_stmt **stmt) {
    sqlite3_finalize(*stmt);
}

static inline void db_cleanup(sqlite3 **db) {
    sqlite3_close(*db);
}

#define AUTO_STMT CLEANUP(stmt_cleanup)
#define AUTO_DB CLEANUP(db_cleanup)

/* Records the connection's last failure. Always false. */
bool sql_failed(sqlite3 *db, struct error *err);
bool sql_exec(sqlite3 *db, const char *sql, struct error *err);
sqlite3_stmt *sql_prepare(sqlite3 *db, const char *sql, struct error *err); /* NULL on failure */
/* Makes statements fail once the flag is set; NULL ends that. */
void sql_watch(sqlite3 *db, const atomic_bool *cancelled);

/* A parameter. Text and blobs are borrowed until the statement is next bound or finalized. */
struct sql_value {
    int type; /* SQLITE_INTEGER and so on */
    int64_t integer;
    double real;
    const void *bytes;
};

#define SQL_NULL ((struct sql_value){.type = SQLITE_NULL})

static inline struct sql_value sql_int(uint64_t value) {
    return (struct sql_value){.type = SQLITE_INTEGER, .integer = (int64_t)value};
}

static inline struct sql_value sql_int_if(bool known, uint64_t value) {
    return known ? sql_int(value) : SQL_NULL;
}

/* hprof's null id becomes NULL. */
static inline struct sql_value sql_id(uint64_t id) {
    return sql_int_if(id != 0, id);
}

static inline struct sql_value sql_real(double value) {
    return (struct sql_value){.type = SQLITE_FLOAT, .real = value};
}

/* Accepts NULL. */
static inline struct sql_value sql_text(const char *text) {
    return text ? (struct sql_value){.type = SQLITE_TEXT, .bytes = text} : SQL_NULL;
}

static inline struct sql_value sql_blob(const void *bytes, size_t count) {
    return (struct sql_value){.type = SQLITE_BLOB, .bytes = bytes, .integer = (int64_t)count};
}

/* True if there is another row. False at the end, and on failure with `err` set. */
bool sql_next(sqlite3_stmt *stmt, struct error *err);
bool sql_start(sqlite3_stmt *stmt, const struct sql_value *values, size_t count, struct error *err);

#define SQL_VALUES(...)                                                                            \
    (struct sql_value[]){__VA_ARGS__},                                                             \
        sizeof((struct sql_value[]){__VA_ARGS__}) / sizeof(struct sql_value)
/* Runs a statement afresh with these parameters, as sql_next does. It does nothing if `err` is set,
 * so the statement and the values may come from calls that failed. Spare values are ignored. */
#define SQL_FIND(stmt, err, ...) sql_start(stmt, SQL_VALUES(__VA_ARGS__), err)
/* The same for a statement that gives no row: true on success. */
#define SQL_RUN(stmt, err, ...) (SQL_FIND(stmt, err, __VA_ARGS__) || !error_is_set(err))

static inline uint64_t sql_column_u64(sqlite3_stmt *stmt, int column) {
    return (uint64_t)sqlite3_column_int64(stmt, column);
}

static inline const char *sql_column_text(sqlite3_stmt *stmt, int column) {
    return (const char *)sqlite3_column_text(stmt, column);
}

/* A copy to free, as valid UTF-8 even if someone has edited the database. NULL stays NULL. */
char *sql_valid_text(sqlite3_stmt *stmt, int column, struct error *err);

/* The first value of a query without parameters; 0 if there is no row. */
bool sql_read_int(sqlite3 *db, const char *sql, int64_t *value, struct error *err);
