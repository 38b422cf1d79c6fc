#include "sql/virtual.h"

#include <errno.h>
#include <string.h>

#include "base/embed.h"

EMBED_TEXT(virtual_sql, "sql/virtual.sql");

const char *virtual_schema(void) {
    return virtual_sql;
}

int vtab_connect(sqlite3 *db, struct objects *objects, const void *definition,
                 const char *declaration, sqlite3_vtab **vtab) {
    AUTO_FREE char *start = allocate_text(&(struct error){0}, "CREATE TABLE %s (", declaration);
    const char *listed = start && !strchr(declaration, ' ') ? strstr(virtual_sql, start) : NULL;
    AUTO_FREE char *sql = listed ? strndup(listed, (size_t)(strstr(listed, "\n);") + 2 - listed))
                                 : strdup(declaration);
    int status = sql ? sqlite3_declare_vtab(db, sql) : SQLITE_NOMEM;
    if (status != SQLITE_OK)
        return status;
    sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
    struct heap_vtab *own = calloc(1, sizeof *own);
    if (!own)
        return SQLITE_NOMEM;
    own->objects = objects;
    own->definition = definition;
    *vtab = &own->base;
    return SQLITE_OK;
}

int vtab_disconnect(sqlite3_vtab *vtab) {
    free(vtab);
    return SQLITE_OK;
}

static int take_failure(struct objects *objects) {
    int status = objects->error.kind == ERROR_RESOURCES ? SQLITE_NOMEM : SQLITE_ERROR;
    objects->error.kind = ERROR_NONE;
    return status;
}

int vtab_status(sqlite3_vtab *vtab) {
    struct objects *objects = ((struct heap_vtab *)vtab)->objects;
    if (objects_ok(objects))
        return SQLITE_OK;
    sqlite3_free(vtab->zErrMsg);
    vtab->zErrMsg = sqlite3_mprintf("%s", objects->error.message);
    return take_failure(objects);
}

int function_status(sqlite3_context *context, struct objects *objects) {
    if (objects_ok(objects))
        return SQLITE_OK;
    int status = take_failure(objects);
    sqlite3_result_error(context, objects->error.message, -1);
    sqlite3_result_error_code(context, status);
    return status;
}

bool plan_takes_equal(sqlite3_index_info *plan, int column) {
    int taken = 0;
    for (int i = 0; i < plan->nConstraint; i++)
        taken += plan->aConstraintUsage[i].argvIndex > 0;
    for (int i = 0; i < plan->nConstraint; i++) {
        if (plan->aConstraint[i].usable && plan->aConstraint[i].iColumn == column &&
            plan->aConstraint[i].op == SQLITE_INDEX_CONSTRAINT_EQ) {
            plan->aConstraintUsage[i].argvIndex = taken + 1;
            plan->aConstraintUsage[i].omit = 1;
            return true;
        }
    }
    return false;
}

/* A lookup costs about as much as ten rows of a scan. */
void plan_costs(sqlite3_index_info *plan, int number, double rows) {
    plan->idxNum = number;
    plan->estimatedRows = (sqlite3_int64)rows + 1;
    plan->estimatedCost = 10 + rows;
}

bool id_argument(sqlite3_value *argument, uint64_t *id) {
    int type = sqlite3_value_type(argument);
    *id = (uint64_t)sqlite3_value_int64(argument);
    if (type != SQLITE_TEXT)
        return type == SQLITE_INTEGER ||
               (type == SQLITE_FLOAT && (double)(int64_t)*id == sqlite3_value_double(argument));
    const char *text = (const char *)sqlite3_value_text(argument);
    char *end = NULL;
    errno = 0;
    if (text && ((text[0] >= '0' && text[0] <= '9') || text[0] == '-'))
        *id = strtoull(text, &end, text[1] == 'x' || text[1] == 'X' ? 16 : 10);
    return end && !*end && !errno;
}

uint32_t node_argument(struct objects *objects, sqlite3_value *argument) {
    uint64_t id;
    return id_argument(argument, &id) ? node_of(objects, id) : NO_NODE;
}

void result_value(sqlite3_context *context, struct sql_value value) {
    if (value.type == SQLITE_INTEGER)
        sqlite3_result_int64(context, value.integer);
    else if (value.type == SQLITE_FLOAT)
        sqlite3_result_double(context, value.real);
    else if (value.type == SQLITE_TEXT)
        sqlite3_result_text(context, value.bytes, -1,
                            SQLITE_TRANSIENT); // NOLINT(performance-no-int-to-ptr)
}

static void close_objects(void *objects) {
    objects_close(objects);
}

static void do_nothing(sqlite3_context *context UNUSED, int count UNUSED,
                       sqlite3_value **args UNUSED) {}

/* SQLite drops functions after it has disconnected the tables, so a function owns the objects. */
struct objects *virtual_register(sqlite3 *db, struct error *err) {
    struct objects *objects = objects_open(db, err);
    if (!objects)
        return NULL;
    if (sqlite3_create_function_v2(db, "_objects", 0, SQLITE_UTF8, objects, do_nothing, NULL, NULL,
                                   close_objects) != SQLITE_OK) {
        sql_failed(db, err);
        return NULL;
    }
    /* The classes come first, so that one with the name of a table of ours gives way. */
    return register_class_tables(objects, err) && register_object_tables(objects, err) &&
                   register_object_functions(objects, err)
               ? objects
               : NULL;
}
