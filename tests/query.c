#include "query.h"

#include "heap/heap.h"
#include "report/workspace.h"
#include "sql/virtual.h"

static sqlite3_stmt *prepare(sqlite3 *db, const char *sql) {
    struct error err = {0};
    sqlite3_stmt *stmt = sql_prepare(db, sql, &err);
    REQUIRE(stmt, "%s: %s", sql, err.message);
    return stmt;
}

char *query_rows(sqlite3 *db, const char *sql) {
    struct error err = {0};
    struct capture rows;
    AUTO_STMT sqlite3_stmt *stmt = prepare(db, sql);
    capture_start(&rows);
    for (int row = 0; sql_next(stmt, &err); row++) {
        for (int i = 0; i < sqlite3_column_count(stmt); i++) {
            const char *text = sql_column_text(stmt, i);
            fprintf(rows.file, "%s%s", i ? "|" : row ? ";" : "", text ? text : "NULL");
        }
    }
    REQUIRE_OK(&err);
    return capture_end(&rows);
}

int64_t query_int(sqlite3 *db, const char *sql) {
    AUTO_STMT sqlite3_stmt *stmt = prepare(db, sql);
    REQUIRE(sqlite3_step(stmt) == SQLITE_ROW && sqlite3_column_type(stmt, 0) == SQLITE_INTEGER,
            "no integer from %s", sql);
    return sqlite3_column_int64(stmt, 0);
}

static void give_address(sqlite3_context *context, int count UNUSED, sqlite3_value **args UNUSED) {
    sqlite3_result_pointer(context, sqlite3_user_data(context), "workspace", NULL);
}

static void release(void *workspace) {
    ((struct workspace *)workspace)->db = NULL; /* it is closing */
    workspace_close(workspace);
}

/* An SQL function owns it, so that it goes when the test closes the connection. */
struct workspace *workspace_on(sqlite3 *db) {
    struct error err = {0};
    AUTO_STMT sqlite3_stmt *known = sql_prepare(db, "SELECT _workspace()", &(struct error){0});
    if (known && sql_next(known, &err))
        return sqlite3_value_pointer(sqlite3_column_value(known, 0), "workspace");
    struct workspace *workspace = workspace_of(db, NULL, &err);
    REQUIRE_OK(&err);
    sqlite3_create_function_v2(db, "_workspace", 0, SQLITE_UTF8, workspace, give_address, NULL,
                               NULL, release);
    return workspace;
}

sqlite3 *with_virtual_tables(sqlite3 *db) {
    struct objects *objects = workspace_on(db)->objects;
    register_class_tables(objects);
    REQUIRE_OK(&objects->error);
    return db;
}

struct store *open_store(sqlite3 *db) {
    struct error err = {0};
    struct store *store = store_open(db, &err);
    REQUIRE_OK(&err);
    return store;
}

uint64_t stored_value(struct store *store, enum column_id column, uint64_t index) {
    static struct error err; /* stays clear, and is too large to zero for every value */
    uint64_t value = store_value(store, column, index, &err);
    REQUIRE_OK(&err);
    return value;
}

struct object stored_object(struct store *store, uint64_t id) {
    struct error err = {0};
    uint32_t node = store_find_node(store, id, &err);
    REQUIRE(node != NO_NODE, "there is no object 0x%" PRIx64 " %s", id, err.message);
    uint32_t dominator = stored_value(store, COLUMN_DOMINATOR, node);
    return (struct object){.id = stored_value(store, COLUMN_ID, node),
                           .bytes = stored_value(store, COLUMN_SIZE, node) * SIZE_UNIT,
                           .retained_bytes = stored_value(store, COLUMN_RETAINED, node),
                           .node = node,
                           .class_index = stored_value(store, COLUMN_CLASS, node),
                           .dominator_node = dominator,
                           .dominator_id = stored_value(store, COLUMN_ID, dominator),
                           .reachability = stored_value(store, COLUMN_REACHABILITY, node)};
}

struct object query_object(sqlite3 *db, uint64_t id) {
    AUTO_STORE struct store *store = open_store(db);
    return stored_object(store, id);
}

const char *query_class_name(sqlite3 *db, uint64_t id) {
    return query_rows(
        db, format("SELECT name FROM class WHERE _index = %u", query_object(db, id).class_index));
}
