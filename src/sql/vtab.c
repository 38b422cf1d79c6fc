#include "sql/vtab.h"

#include <errno.h>
#include <string.h>

#include "base/embed.h"

EMBED_TEXT(virtual_sql, "sql/virtual.sql");

const char *virtual_schema(void) {
    return virtual_sql;
}

int vtab_disconnect(sqlite3_vtab *vtab) {
    sqlite3_free(((struct heap_vtab *)vtab)->refusal);
    free(vtab);
    return SQLITE_OK;
}

static int take_failure(struct objects *objects) {
    int status = objects->error.kind == ERROR_RESOURCES   ? SQLITE_NOMEM
                 : objects->error.kind == ERROR_CANCELLED ? SQLITE_INTERRUPT
                                                          : SQLITE_ERROR;
    objects->error.kind = ERROR_NONE;
    return status;
}

int vtab_connect(struct objects *objects, const void *definition, const char *declaration,
                 sqlite3_vtab **vtab, char **message) {
    if (!objects_load(objects)) {
        *message = sqlite3_mprintf("%s", objects->error.message);
        return take_failure(objects);
    }
    AUTO_FREE char *start = allocate_text(&(struct error){0}, "CREATE TABLE %s (", declaration);
    const char *listed = start && !strchr(declaration, ' ') ? strstr(virtual_sql, start) : NULL;
    AUTO_FREE char *sql =
        listed ? strndup(listed, (size_t)(strstr(listed, ";\n") - listed)) : strdup(declaration);
    int status = sql ? sqlite3_declare_vtab(objects->db, sql) : SQLITE_NOMEM;
    struct heap_vtab *own = status == SQLITE_OK ? calloc(1, sizeof *own) : NULL;
    if (!own)
        return status == SQLITE_OK ? SQLITE_NOMEM : status;
    sqlite3_vtab_config(objects->db, SQLITE_VTAB_INNOCUOUS);
    *own = (struct heap_vtab){.objects = objects, .definition = definition};
    *vtab = &own->base;
    return SQLITE_OK;
}

struct objects *objects_for(sqlite3_context *context) {
    objects_load(sqlite3_user_data(context));
    return sqlite3_user_data(context);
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
    return id_in_text((const char *)sqlite3_value_text(argument), id);
}

bool id_in_text(const char *text, uint64_t *id) {
    char *end = NULL;
    errno = 0;
    if (text && ((text[0] >= '0' && text[0] <= '9') || text[0] == '-'))
        *id = strtoull(text, &end, text[1] == 'x' || text[1] == 'X' ? 16 : 10);
    return end && !*end && !errno;
}

uint32_t node_in_text(struct objects *objects, const char *text) {
    uint64_t id;
    return id_in_text(text, &id) ? node_of(objects, id) : NO_NODE;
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

bool register_functions(struct objects *objects, const struct sql_function *functions, size_t count,
                        struct error *err) {
    for (size_t i = 0; i < count; i++)
        if (sqlite3_create_function(objects->db, functions[i].name, functions[i].arguments,
                                    SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, objects,
                                    functions[i].run, NULL, NULL) != SQLITE_OK)
            return sql_failed(objects->db, err);
    return true;
}
