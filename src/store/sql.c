#include "store/sql.h"

#include <errno.h>
#include <string.h>

#include "format/names.h"

bool sql_failed(sqlite3 *db, struct error *err) {
    int code = sqlite3_extended_errcode(db);
    /* SQLite 3.34 calls a schema corrupt if it has no memory to read it. */
    if ((code & 0xFF) == SQLITE_NOMEM || ((code & 0xFF) == SQLITE_CORRUPT && errno == ENOMEM))
        return error_no_memory(err);
    if (code == SQLITE_INTERRUPT)
        return error_cancelled(err);
    /* SQLite knows a full disk, but takes a quota or a file size limit for any failed write. */
    if (code == SQLITE_FULL || code == SQLITE_IOERR_WRITE)
        return error_set(err, ERROR_RESOURCES,
                         "cannot write the database: the disk is full, over its quota or failing");
    if ((code & 0xFF) == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        return error_set(err, ERROR_INPUT,
                         "the database is damaged or cut short; import the dump again");
    return error_set(err, ERROR_INPUT, "cannot use the database: %s", sqlite3_errmsg(db));
}

static int is_cancelled(void *cancelled) {
    return atomic_load((atomic_bool *)cancelled);
}

void sql_watch(sqlite3 *db, const atomic_bool *cancelled) {
    enum { STEPS_BETWEEN_LOOKS = 1000 }; /* of SQLite's machine */
    sqlite3_progress_handler(db, STEPS_BETWEEN_LOOKS, cancelled ? is_cancelled : NULL,
                             (void *)cancelled);
}

bool sql_exec(sqlite3 *db, const char *sql, struct error *err) {
    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK || sql_failed(db, err);
}

sqlite3_stmt *sql_prepare(sqlite3 *db, const char *sql, struct error *err) {
    sqlite3_stmt *stmt = NULL;
    if (sqlite3_prepare_v2(db, sql, -1, &stmt, NULL) != SQLITE_OK)
        sql_failed(db, err);
    return stmt;
}

bool sql_next(sqlite3_stmt *stmt, struct error *err) {
    int status = sqlite3_step(stmt);
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        sql_failed(sqlite3_db_handle(stmt), err);
    return status == SQLITE_ROW;
}

static int bind(sqlite3_stmt *stmt, int index, const struct sql_value *value) {
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(stmt, index, value->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(stmt, index, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text(stmt, index, value->bytes, -1, SQLITE_STATIC);
    case SQLITE_BLOB:
        return sqlite3_bind_blob64(stmt, index, value->bytes, (uint64_t)value->integer,
                                   SQLITE_STATIC);
    default:
        return sqlite3_bind_null(stmt, index);
    }
}

bool sql_start(sqlite3_stmt *stmt, const struct sql_value *values, size_t count,
               struct error *err) {
    if (error_is_set(err))
        return false;
    sqlite3_reset(stmt);
    for (size_t i = 0; i < min_u64(count, (size_t)sqlite3_bind_parameter_count(stmt)); i++)
        if (bind(stmt, (int)i + 1, &values[i]) != SQLITE_OK)
            return sql_failed(sqlite3_db_handle(stmt), err);
    return sql_next(stmt, err);
}

char *sql_valid_text(sqlite3_stmt *stmt, int column, struct error *err) {
    const char *text = sql_column_text(stmt, column);
    return text ? text_from_utf8((const uint8_t *)text, strlen(text), err) : NULL;
}

bool sql_read_int(sqlite3 *db, const char *sql, int64_t *value, struct error *err) {
    AUTO_STMT sqlite3_stmt *stmt = sql_prepare(db, sql, err);
    *value = stmt && sql_next(stmt, err) ? sqlite3_column_int64(stmt, 0) : 0;
    return !error_is_set(err);
}
