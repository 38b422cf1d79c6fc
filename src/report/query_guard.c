#include "report/query_guard.h"

#include <limits.h>

#include "sql/virtual.h"
#include "sql/vtab.h"

/* These take a value that only names what they are about. Any other sets something. */
static const char *const asking_pragmas[] = {
    "%info", "%list", "integrity_check", "quick_check", "foreign_key_check", NULL};
/* These do something even with no value. */
static const char *const acting_pragmas[] = {"optimize", "shrink_memory", "incremental_vacuum",
                                             "wal_checkpoint", NULL};
/* A system's SQLite may have these, which load code, or take and show addresses in memory. */
static const char *const unsafe_functions[] = {"load_extension", "fts3_tokenizer", "fts5", NULL};
/* And these, which show the connection's insides, or need such a tokenizer. */
static const char *const unsafe_tables[] = {"sqlite_stmt", "sqlite_dbpage", "fts3tokenize", NULL};

static bool is_like(const char *name, const char *pattern) {
    return sqlite3_strlike(pattern, name, 0) == 0;
}

/* SQLite asks this before each pragma, also for each row that calls pragma_table_info(). A pragma
 * reports no missing table, so the tables that it is about are added here. The classes must
 * have been loaded before. */
static void add_described(struct objects *objects, const char *pragma, const char *table) {
    if (objects->is_loaded && is_like(pragma, "module_list"))
        register_class_tables(objects);
    else if (objects->is_loaded && table && is_like(pragma, "table_%info"))
        register_class_table(objects, table);
}

static bool is_like_any(const char *name, const char *const *patterns) {
    while (*patterns && !is_like(name, *patterns))
        patterns++;
    return *patterns != NULL;
}

/* A pragma takes effect as soon as it is prepared. What writes is refused after that. */
static int authorize(void *objects, int action, const char *first, const char *second,
                     const char *schema UNUSED, const char *view UNUSED) {
    bool is_allowed = action != SQLITE_ATTACH;
    if (action == SQLITE_FUNCTION)
        is_allowed = !is_like_any(second, unsafe_functions);
    if (action == SQLITE_PRAGMA) {
        add_described(objects, first, second);
        is_allowed =
            second ? is_like_any(first, asking_pragmas) : !is_like_any(first, acting_pragmas);
    }
    return is_allowed ? SQLITE_OK : SQLITE_DENY;
}

void query_guard_begin(struct objects *objects, bool limits_memory) {
    for (const char *const *table = unsafe_tables; *table; table++)
        sqlite3_create_module(objects->db, *table, NULL, NULL); /* which removes it */
    sqlite3_set_authorizer(objects->db, authorize, objects);
    if (!limits_memory)
        return;
    sqlite3_limit(objects->db, SQLITE_LIMIT_LENGTH, MOST_VALUE_BYTES);
    sqlite3_hard_heap_limit64(MOST_SQLITE_BYTES);
}

void query_guard_end(struct objects *objects) {
    sqlite3_set_authorizer(objects->db, NULL, NULL);
    sqlite3_limit(objects->db, SQLITE_LIMIT_LENGTH, INT_MAX);
}
