/* A database of ordinary tables: the public ones of schema.sql, with `object` and `reference`. */
#include <unistd.h>

#include "report/export/export.h"
#include "store/database.h"
#include "store/draft.h"

enum { COPY_BYTES = 64 << 10, BATCH_ROWS = 32 };

/* The cache also bounds what an index sorts in memory. */
static const char settings_sql[] =
    "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA page_size = 16384;"
    "PRAGMA cache_size = -16384; PRAGMA temp_store = FILE; PRAGMA threads = 2; BEGIN";

static const char object_tables_sql[] =
    "CREATE TABLE object (id INTEGER PRIMARY KEY, class_id INTEGER, bytes INTEGER,"
    " retained_bytes INTEGER, dominator_id INTEGER, reachability TEXT, trace_serial INTEGER);"
    "CREATE TABLE reference (from_id INTEGER, to_id INTEGER, field TEXT);"
    "CREATE INDEX object_by_class ON object (class_id);"
    "CREATE INDEX object_by_dominator ON object (dominator_id);"
    "CREATE INDEX reference_by_from ON reference (from_id);"
    "CREATE INDEX reference_by_to ON reference (to_id)";

/* For each public table: how to make it without its private columns, read it, and fill it. */
static const char tables_sql[] =
    "SELECT printf('CREATE TABLE %s (%s%s)', t.name, group_concat(trim(c.name || ' ' || c.type), ', '),"
    "              (SELECT ', PRIMARY KEY (' || group_concat(name, ', ') || ')' FROM"
    "               (SELECT name FROM pragma_table_info(t.name) WHERE pk ORDER BY pk))),"
    "       printf('SELECT %s FROM %s', group_concat(c.name), t.name),"
    "       printf('INSERT INTO %s SELECT * FROM (VALUES %s) LIMIT :rows', t.name, substr("
    "              replace(printf('%.*c', ?1, '*'), '*', ',(' || group_concat('?') || ')'), 2))"
    " FROM sqlite_master t, pragma_table_info(t.name) c"
    " WHERE t.type = 'table' AND t.name NOT GLOB '_*' AND c.name NOT GLOB '_*' GROUP BY t.rowid";

static const char indexes_and_views_sql[] =
    "SELECT sql FROM sqlite_master WHERE type != 'table' AND tbl_name NOT GLOB '_*' AND sql NOTNULL";

/* Returns how many rows it bound: BATCH_ROWS, or fewer at the end. */
static int bind_batch(sqlite3_stmt *rows, sqlite3_stmt *add, struct error *err) {
    int count = 0, columns = sqlite3_column_count(rows);
    for (; count < BATCH_ROWS && sql_next(rows, err); count++)
        for (int i = 0; i < columns; i++)
            if (sqlite3_bind_value(add, count * columns + i + 1, sqlite3_column_value(rows, i)))
                sql_failed(sqlite3_db_handle(add), err);
    sqlite3_bind_int(add, BATCH_ROWS * columns + 1, count);
    return count;
}

/* In batches, since each statement has to find the table's end anew. */
static bool copy_rows(sqlite3 *from, const char *select, sqlite3 *to, const char *insert,
                      struct error *err) {
    AUTO_STMT sqlite3_stmt *rows = sql_prepare(from, select, err);
    AUTO_STMT sqlite3_stmt *add = sql_prepare(to, insert, err);
    for (int count = BATCH_ROWS; count == BATCH_ROWS && !error_is_set(err);) {
        count = bind_batch(rows, add, err);
        sql_next(add, err);
        sqlite3_reset(add);
    }
    return !error_is_set(err);
}

/* The definitions come from an empty database of our own, so no SQL in the file is ever run.
 * Indexes come last, since sorting once is much faster than keeping them in order. */
static bool fill(sqlite3 *from, sqlite3 *to, struct error *err) {
    AUTO_DB sqlite3 *model = database_create(NULL, err);
    if (!model || !sql_exec(model, object_tables_sql, err) || !sql_exec(to, settings_sql, err))
        return false;
    AUTO_STMT sqlite3_stmt *tables = sql_prepare(model, tables_sql, err);
    AUTO_STMT sqlite3_stmt *others = sql_prepare(model, indexes_and_views_sql, err);
    sqlite3_bind_int(tables, 1, BATCH_ROWS);
    while (!error_is_set(err) && sql_next(tables, err) &&
           sql_exec(to, sql_column_text(tables, 0), err))
        copy_rows(from, sql_column_text(tables, 1), to, sql_column_text(tables, 2), err);
    while (!error_is_set(err) && sql_next(others, err))
        sql_exec(to, sql_column_text(others, 0), err);
    AUTO_FREE char *last =
        allocate_text(err, "PRAGMA application_id = %d; COMMIT", EXPORT_APPLICATION_ID);
    return !error_is_set(err) && sql_exec(to, last, err);
}

static bool build(sqlite3 *from, const char *path, const atomic_bool *cancelled,
                  struct error *err) {
    AUTO_DB sqlite3 *to = database_connect(path, SQLITE_OPEN_READWRITE, err);
    if (to)
        sql_watch(to, cancelled);
    return to && fill(from, to, err);
}

static bool send_file(int fd, const atomic_bool *cancelled, FILE *out, struct error *err) {
    uint8_t buffer[COPY_BYTES];
    ssize_t count;
    while ((count = read(fd, buffer, sizeof buffer)) > 0 && not_cancelled(cancelled, err))
        if (fwrite(buffer, (size_t)count, 1, out) != 1)
            return error_errno(err, "cannot write the database");
    return count == 0 || error_errno(err, "cannot read a temporary file");
}

/* SQLite cannot write to a pipe. The file loses its name first, as the reader may end us. */
static bool build_and_send(sqlite3 *from, const struct export_request *request, FILE *out,
                           struct error *err) {
    CLEANUP(draft_discard) struct draft draft = {.fd = -1};
    AUTO_FREE char *name = allocate_text(err, "%s/hprof-export", request->temp_dir);
    if (!name || !draft_create(&draft, name, err) ||
        !build(from, draft.path, request->cancelled, err))
        return false;
    unlink(draft.path);
    return send_file(draft.fd, request->cancelled, out, err);
}

bool export_sqlite(sqlite3 *db, const struct export_request *request, FILE *out,
                   struct error *err) {
    return request->out_path ? build(db, request->out_path, request->cancelled, err)
                             : build_and_send(db, request, out, err);
}
