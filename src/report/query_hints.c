#include "report/query_hints.h"

#include <ctype.h>
#include <string.h>

#include "sql/vtab.h"

/* Each gives one phrase, or NULL. */
static const char columns_sql[] =
    "SELECT ?1 || ' has ' || group_concat(iif(name GLOB '*[^A-Za-z0-9_]*', '\"' || name || '\"', name), ', ')"
    " FROM pragma_table_xinfo(?1) WHERE name NOT GLOB '_*' AND NOT (hidden AND name = 'rowid') OR NOT (hidden OR ?1 IN (SELECT name FROM sqlite_schema))";

static const char tables_sql[] =
    "SELECT 'the tables are ' || group_concat(name, ', ') || ' and each class' FROM ("
    "  SELECT name FROM sqlite_schema WHERE type != 'index' AND name NOT GLOB '_*' AND name NOT GLOB 'sqlite_*'"
    "  UNION SELECT name FROM pragma_module_list WHERE instr(?1, 'CREATE TABLE ' || name || ' (') ORDER BY 1)";

static const char classes_sql[] =
    "SELECT 'a class takes its full name in quotes: ' || group_concat('\"' || name || '\"', ', ') FROM ("
    "  SELECT name FROM class WHERE objects AND lower(substr('.' || replace(name, '$', '.'), -length(?1) - 1)) = lower('.' || replace(?1, '$', '.'))"
    "  GROUP BY name ORDER BY sum(objects) DESC, name LIMIT 5)";

static void add_hint(sqlite3 *db, const char *sql, const char *argument, sqlite3_str *message) {
    struct error ignored = {0};
    AUTO_STMT sqlite3_stmt *hint = sql_prepare(db, sql, &ignored);
    const char *text =
        SQL_FIND(hint, &ignored, sql_text(argument)) ? sql_column_text(hint, 0) : NULL;
    const char *said = sqlite3_str_value(message);
    if (text && said && !strstr(said, text))
        sqlite3_str_appendf(message, "; %s", text);
}

/* A word, what is in quotes with its quotes, or one character. */
static size_t token_length(const char *sql) {
    const char *closing = strchr("\"'`", *sql) ? strchr(sql + 1, *sql) : NULL;
    size_t length = 0;
    while (isalnum((unsigned char)sql[length]) || sql[length] == '_' || sql[length] == '$')
        length++;
    return closing ? (size_t)(closing + 1 - sql) : length + !length;
}

/* SQLite does not tell which tables it looked in, so each name that may be one is tried. */
static void add_columns(sqlite3 *db, const char *sql, sqlite3_str *message) {
    bool in_from = false, may_be_table = false;
    for (size_t length; *(sql += strspn(sql, " \t\r\n")); sql += length) {
        length = token_length(sql);
        size_t quote = length > 1 && strchr("\"'`", *sql);
        AUTO_FREE char *token = strndup(sql + quote, length - 2 * quote);
        if (!token)
            return;
        if (may_be_table)
            add_hint(db, columns_sql, token, message);
        bool is_from = !strcasecmp(token, "FROM") || !strcasecmp(token, "JOIN");
        in_from = is_from || (in_from && strcasecmp(token, "SELECT") != 0 &&
                              strcasecmp(token, "WHERE") != 0 && strcasecmp(token, "BY") != 0);
        may_be_table = is_from || (in_from && *sql == ',');
    }
}

static void add_tables(sqlite3 *db, const char *wanted, sqlite3_str *message) {
    add_hint(db, classes_sql, wanted, message);
    add_hint(db, tables_sql, virtual_schema(), message);
}

static const char *after(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

void explain_refusal(sqlite3 *db, const char *sql, struct error *err) {
    AUTO_FREE char *refusal = allocate_text(err, "%s", sqlite3_errmsg(db));
    if (!refusal)
        return;
    sqlite3_str *message = sqlite3_str_new(NULL);
    sqlite3_str_appendall(message, refusal);
    const char *table = after(refusal, "no such table: ");
    if (!sqlite3_str_value(message))
        error_no_memory(err);
    else if (table)
        add_tables(db, table, message);
    else if (after(refusal, "no such column: "))
        add_columns(db, sql, message);
    else if (after(refusal, "near \".\": "))
        sqlite3_str_appendall(message, "; a class's name takes double quotes");
    else if (after(refusal, "no such function: "))
        sqlite3_str_appendall(
            message, "; besides SQLite's, there are field, string, class_name and length_of");
    error_record(err, ERROR_INPUT, "%s%s", sqlite3_str_value(message),
                 after(refusal, "no such ") ? "; hprof-query --schema explains them" : "");
    sqlite3_free(sqlite3_str_finish(message));
}
