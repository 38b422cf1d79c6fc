#include "report/query.h"

#include <math.h>
#include <string.h>

#include "base/units.h"
#include "report/listing.h"
#include "report/query_guard.h"
#include "report/query_hints.h"
#include "report/results.h"
#include "report/run.h"
#include "sql/virtual.h"
#include "sql/vtab.h"
#include "store/database.h"

#define ONLY_READING "only SQL that reads can be run"

static bool refused(sqlite3 *db, const char *sql, struct error *err) {
    if (sqlite3_errcode(db) == SQLITE_AUTH)
        return error_set(err, ERROR_INPUT, ONLY_READING);
    if (sqlite3_errcode(db) == SQLITE_TOOBIG)
        return error_set(err, ERROR_INPUT,
                         "a value is too big: the most is %s; take a part with substr()",
                         units_bytes(sqlite3_limit(db, SQLITE_LIMIT_LENGTH, -1)).text);
    if (sqlite3_errcode(db) == SQLITE_NOMEM && sqlite3_hard_heap_limit64(-1))
        return error_set(err, ERROR_INPUT,
                         "the query needs more than %s of memory; run it with hprof-query",
                         units_bytes(MOST_SQLITE_BYTES).text);
    if (sqlite3_errcode(db) != SQLITE_ERROR)
        return sql_failed(db, err);
    sqlite3_set_authorizer(db, NULL, NULL); /* or the hints would add every class's table */
    explain_refusal(db, sql, err);
    return false;
}

static sqlite3_stmt *prepare(sqlite3 *db, const char *sql, struct error *err) {
    sqlite3_stmt *stmt = NULL;
    AUTO_STMT sqlite3_stmt *second = NULL;
    const char *rest = NULL;
    if (sqlite3_prepare_v2(db, sql, -1, &stmt, &rest) != SQLITE_OK)
        refused(db, sql, err);
    else if (!stmt)
        error_record(err, ERROR_INPUT, "there is no SQL to run");
    else if (sqlite3_prepare_v2(db, rest, -1, &second, NULL) != SQLITE_OK || second)
        error_record(err, ERROR_INPUT, "give one SQL statement at a time");
    else if (!sqlite3_stmt_readonly(stmt) || sqlite3_column_count(stmt) == 0)
        error_record(err, ERROR_INPUT, ONLY_READING);
    else
        return stmt;
    sqlite3_finalize(stmt);
    return NULL;
}

static bool is_taken(const char *name, const json_t *names, const struct output *out) {
    return json_object_get(names, name) || output_reserves(out, name);
}

/* JSON needs each name once. They are kept in `names`. */
static struct column *columns_of(sqlite3_stmt *stmt, json_t *names, const struct output *out,
                                 struct error *err) {
    struct column *columns =
        allocate((size_t)(sqlite3_column_count(stmt) + 1) * sizeof *columns, err);
    for (int i = 0; columns && i < sqlite3_column_count(stmt); i++) {
        json_auto_t *given = report_text(sqlite3_column_name(stmt, i), err);
        json_t *name = json_incref(given);
        for (int copy = 2; name && is_taken(json_string_value(name), names, out); copy++) {
            json_decref(name);
            name = json_sprintf("%s:%d", json_string_value(given), copy);
        }
        if (!name || json_object_set_new(names, json_string_value(name), name) != 0)
            error_no_memory(err);
        else
            columns[i] =
                (struct column){json_string_value(name), COL_TEXT, json_string_value(name)};
    }
    return columns;
}

static json_t *blob_as_hex(const uint8_t *bytes, size_t count, struct error *err) {
    AUTO_FREE char *hex = allocate(2 * count + 1, err);
    for (size_t i = 0; hex && i < 2 * count; i++)
        hex[i] = "0123456789ABCDEF"[i % 2 ? bytes[i / 2] & 15 : bytes[i / 2] >> 4];
    return hex ? json_string(hex) : NULL;
}

static json_t *value_of(sqlite3_stmt *stmt, int index, struct error *err) {
    switch (sqlite3_column_type(stmt, index)) {
    case SQLITE_INTEGER:
        return json_integer(sqlite3_column_int64(stmt, index));
    case SQLITE_FLOAT: {
        double real = sqlite3_column_double(stmt, index);
        return isinf(real) ? json_string(real > 0 ? "Infinity" : "-Infinity") : json_real(real);
    }
    case SQLITE_TEXT:
        return report_text(sql_column_text(stmt, index), err);
    case SQLITE_BLOB: {
        const uint8_t *bytes = sqlite3_column_blob(stmt, index);
        return blob_as_hex(bytes, (size_t)sqlite3_column_bytes(stmt, index), err);
    }
    default:
        return json_null();
    }
}

/* A column that has a number is aligned as one. */
static void write_row(sqlite3_stmt *stmt, struct column *columns, struct output *out,
                      struct error *err) {
    json_auto_t *row = json_object();
    for (int i = 0; columns[i].type; i++) {
        json_t *value = value_of(stmt, i, err);
        if (json_is_number(value))
            columns[i].type = COL_NUMBER;
        if (json_object_set_new(row, columns[i].name, value) != 0)
            error_no_memory(err);
    }
    if (!error_is_set(err))
        out->format->row(out, row);
    out->rows_written++;
}

static bool has_words(sqlite3_stmt *stmt, struct match *match, struct error *err) {
    uint32_t found = 0;
    for (int i = 0; i < sqlite3_column_count(stmt); i++) {
        json_auto_t *value = value_of(stmt, i, err);
        found |= match_value(match, value, err);
    }
    return found == match_all_words(match);
}

/* An answer with no file is built in memory, by a program that goes on to answer others. */
static bool limits_memory(const struct request *request, const struct output *out) {
    return request->limits_memory || !out->file;
}

/* Adds the current row to the bytes of those that the format holds. */
static bool has_room(sqlite3_stmt *stmt, const struct output *out, uint64_t *held,
                     struct error *err) {
    enum { CELL_BYTES = 100 };
    *held = json_array_size(out->held_rows) ? *held : 0;
    for (int i = 0; i < sqlite3_column_count(stmt); i++) {
        int type = sqlite3_column_type(stmt, i);
        *held += CELL_BYTES + strlen(sqlite3_column_name(stmt, i));
        if (type == SQLITE_TEXT || type == SQLITE_BLOB)
            *held += (uint64_t)sqlite3_column_bytes(stmt, i) * (type == SQLITE_BLOB ? 2 : 1);
    }
    return *held <= MOST_HELD_BYTES ||
           error_set(
               err, ERROR_INPUT,
               "the rows take more than %s; ask for fewer, or for parts of values with substr()",
               units_bytes(MOST_HELD_BYTES).text);
}

/* The first row is fetched first, so that most failures come before any output. */
static bool write_rows(sqlite3_stmt *stmt, const struct request *request, struct output *out,
                       struct error *err) {
    json_auto_t *names = json_object();
    AUTO_FREE struct column *columns = columns_of(stmt, names, out, err);
    CLEANUP(match_free) struct match match = {0};
    if (request->match)
        match_start(&match, request->match, err);
    int status = error_is_set(err) ? SQLITE_NOMEM : sqlite3_step(stmt);
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        return refused(sqlite3_db_handle(stmt), sqlite3_sql(stmt), err);
    out->offset = request->offset;
    out->match = request->match;
    output_begin(out, 1);
    output_begin_table(out,
                       &(struct report){"query", "Query", .columns = columns, .streams = true});
    int64_t omitted = 0;
    uint64_t held_bytes = 0;
    for (; status == SQLITE_ROW && !output_has_failed(out) && !error_is_set(err);
         status = sqlite3_step(stmt)) {
        if (request->match && !has_words(stmt, &match, err))
            continue;
        if (omitted < request->offset ||
            (request->limit && (int64_t)out->rows_written == request->limit))
            omitted++;
        else if (!limits_memory(request, out) || has_room(stmt, out, &held_bytes, err))
            write_row(stmt, columns, out, err);
    }
    if (error_is_set(err) || (status != SQLITE_ROW && status != SQLITE_DONE))
        return refused(sqlite3_db_handle(stmt), sqlite3_sql(stmt), err);
    output_end_table(out, omitted, out->rows_written ? NULL : "No rows.");
    output_end(out);
    return true;
}

static sqlite3_stmt *sorted(sqlite3_stmt *stmt, const struct request *request, struct error *err) {
    sqlite3_str *names = sqlite3_str_new(NULL);
    int found = 0;
    for (int i = sqlite3_column_count(stmt); i > 0; i--)
        found = strcmp(sqlite3_column_name(stmt, i - 1), request->sort) == 0 ? i : found;
    for (int i = 0; i < sqlite3_column_count(stmt); i++)
        sqlite3_str_appendf(names, "%s%s", i ? ", " : "", sqlite3_column_name(stmt, i));
    if (!found)
        error_record(err, ERROR_INPUT, "cannot sort by '%s'; the columns are %s", request->sort,
                     sqlite3_str_value(names));
    sqlite3_free(sqlite3_str_finish(names));
    const char *text = sqlite3_sql(stmt), *name = request->sort;
    int length = (int)strlen(text) - (text[strlen(text) - 1] == ';');
    char *sql =
        request->direction == NATURAL
            ? sqlite3_mprintf(
                  "SELECT * FROM (%.*s\n) ORDER BY iif(typeof(\"%w\") = 'text', NULL, \"%w\") DESC, %d NULLS LAST",
                  length, text, name, name, found)
            : sqlite3_mprintf("SELECT * FROM (%.*s\n) ORDER BY %d %s NULLS LAST", length, text,
                              found, request->direction == ASCENDING ? "ASC" : "DESC");
    sqlite3_stmt *wrapped =
        found && (sql || error_no_memory(err)) ? prepare(sqlite3_db_handle(stmt), sql, err) : NULL;
    sqlite3_free(sql);
    return wrapped;
}

static bool run(sqlite3 *db, const char *sql, const struct request *request, struct output *out,
                struct error *err) {
    json_auto_t *held_rows UNUSED = out->held_rows = json_array();
    AUTO_STMT sqlite3_stmt *given = prepare(db, sql, err);
    AUTO_STMT sqlite3_stmt *in_order = given && request->sort ? sorted(given, request, err) : NULL;
    return !error_is_set(err) && write_rows(in_order ? in_order : given, request, out, err);
}

static bool mentions(const char *sql, const char *word) {
    for (const char *at = sql; (at = strcasestr(at, word)); at++)
        if (at[strlen(word)] != '_')
            return true;
    return false;
}

static bool load_what_it_needs(struct workspace *workspace, const char *sql, struct error *err) {
    struct objects *objects = workspace->objects;
    bool describes =
        mentions(sql, "table_info") || mentions(sql, "table_xinfo") || mentions(sql, "module_list");
    if (describes)
        objects_load(objects);
    return !(describes || mentions(sql, "problem") || mentions(sql, "suspect") ||
             mentions(sql, "dominator")) ||
           results_refresh(workspace, err);
}

/* A class becomes a table only when SQLite misses it, since adding them all can take seconds. */
static bool add_class_tables(struct workspace *workspace, const char *sql, struct error *err) {
    static const char missing[] = "no such table: ";
    struct objects *objects = workspace->objects;
    for (char last[sizeof err->message] = "";;) {
        AUTO_STMT sqlite3_stmt *stmt = NULL;
        sqlite3_prepare_v2(workspace->db, sql, -1, &stmt, NULL);
        AUTO_FREE char *message = allocate_text(err, "%s", sqlite3_errmsg(workspace->db));
        if (!message || strncmp(message, missing, strlen(missing)) != 0 ||
            strncmp(message, last, sizeof last - 1) == 0)
            break;
        snprintf(last, sizeof last, "%s", message);
        const char *name = message + strlen(missing), *dot = strchr(name, '.');
        if (!register_class_table(objects, name) && dot) /* it may follow a schema's name */
            register_class_table(objects, dot + 1);
    }
    return error_forward(err, &objects->error) && !error_is_set(err);
}

/* Each query is warned of a class once, whatever was asked before. */
static void forget_warnings(struct objects *objects) {
    for (uint32_t i = 0; i < objects->class_count; i++)
        objects->classes[i].was_warned_of = false;
}

bool query_run(struct workspace *workspace, const struct request *request, struct output *out,
               struct error *err) {
    json_auto_t *source UNUSED = out->source = report_source(workspace, err);
    if (!source || !load_what_it_needs(workspace, request->sql, err))
        return false;
    forget_warnings(workspace->objects);
    query_guard_begin(workspace->objects, limits_memory(request, out));
    bool ok = add_class_tables(workspace, request->sql, err) &&
              run(workspace->db, request->sql, request, out, err);
    query_guard_end(workspace->objects);
    return ok;
}

/* A line is "CREATE TABLE name ( -- meaning", or "    name TYPE, -- meaning". */
static void explain_line(sqlite3_stmt *insert, char *line, char **table, struct error *err) {
    char *meaning = strstr(line, "-- "), *name = line + strspn(line, " ");
    bool is_table = strncmp(line, "CREATE ", 7) == 0;
    if (!meaning || name == meaning)
        return;
    if (is_table)
        name = strchr(line + 7, ' ') + 1;
    char *end = name[0] == '"' ? strchr(++name, '"') : name + strcspn(name, " ,");
    *end = '\0';
    if (is_table)
        *table = name;
    if ((*table)[0] != '_' && name[0] != '_')
        SQL_FIND(insert, err, sql_text(*table), sql_text(is_table ? NULL : name),
                 sql_text(meaning + 3));
}

bool query_schema(const struct request *request, struct output *out, struct error *err) {
    AUTO_DB sqlite3 *db = database_create(NULL, err);
    AUTO_FREE char *text = allocate_text(err, "%s%s", virtual_schema(), database_schema());
    if (!db || !text ||
        !sql_exec(db, "CREATE TABLE explained (\"table\", \"column\", meaning)", err))
        return false;
    AUTO_STMT sqlite3_stmt *insert = sql_prepare(db, "INSERT INTO explained VALUES (?,?,?)", err);
    for (char *rest = text, *table = text; rest;)
        explain_line(insert, strsep(&rest, "\n"), &table, err);
    json_auto_t *source UNUSED = out->source =
        json_pack("{s:s, s:b}", "file", "schema", "partial", false);
    return !error_is_set(err) && run(db, "SELECT * FROM explained", request, out, err);
}
