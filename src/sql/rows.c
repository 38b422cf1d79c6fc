#include "sql/rows.h"

#include <string.h>

enum plan { ALL_ROWS, BY_KEY, NO_ARGUMENT };

struct binding {
    struct objects *objects;
    const struct row_table *table;
};

struct cursor {
    sqlite3_vtab_cursor base;
    const struct row_table *table;
    struct rows rows;
    size_t first_cell; /* of the current row */
    sqlite3_int64 rowid;
};

void rows_add(struct rows *rows, const struct sql_value *cells, size_t count) {
    struct error *err = &rows->objects->error;
    if (!VEC_RESERVE(rows->cells, count, err))
        return;
    for (size_t i = 0; i < count; i++)
        rows->cells.items[rows->cells.count++] =
            cells[i].type == SQLITE_TEXT
                ? sql_text(allocate_text(err, "%s", (const char *)cells[i].bytes))
                : cells[i];
}

static void clear_cells(struct cursor *cursor) {
    for (size_t i = 0; i < cursor->rows.cells.count; i++)
        free((void *)cursor->rows.cells.items[i].bytes);
    cursor->rows.cells.count = cursor->first_cell = 0;
}

static void clear_arguments(struct cursor *cursor) {
    sqlite3_value_free(cursor->rows.argument);
    sqlite3_value_free(cursor->rows.key);
    cursor->rows.argument = cursor->rows.key = NULL;
}

static int connect(sqlite3 *db UNUSED, void *aux, int count UNUSED, const char *const *words UNUSED,
                   sqlite3_vtab **vtab, char **message) {
    const struct binding *binding = aux;
    return vtab_connect(binding->objects, binding->table, binding->table->name, vtab, message);
}

/* SQLITE_CONSTRAINT asks for another order of the join, in which the argument is known. SQLite
 * also tries each side of an OR without the argument, so its lack is no error yet. */
static int plan(sqlite3_vtab *vtab, sqlite3_index_info *info) {
    const struct objects *objects = ((struct heap_vtab *)vtab)->objects;
    const struct row_table *table = ((struct heap_vtab *)vtab)->definition;
    for (int i = 0; i < info->nConstraint; i++)
        if (info->aConstraint[i].iColumn == table->columns + 1) {
            vtab->zErrMsg = sqlite3_mprintf("too many arguments on %s() - max 1", table->name);
            return SQLITE_ERROR;
        }
    if (!plan_takes_equal(info, table->columns)) {
        for (int i = 0; i < info->nConstraint; i++)
            if (info->aConstraint[i].iColumn == table->columns)
                return SQLITE_CONSTRAINT;
        plan_costs(info, NO_ARGUMENT, 1e18);
    } else if (table->has_key && plan_takes_equal(info, 0)) {
        plan_costs(info, BY_KEY, 0);
        info->idxStr = "by id";
    } else {
        plan_costs(info, ALL_ROWS, 20 + (table->has_key ? (double)objects->nodes / 100 : 0));
    }
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *vtab, sqlite3_vtab_cursor **base) {
    struct cursor *cursor = calloc(1, sizeof *cursor);
    if (!cursor)
        return SQLITE_NOMEM;
    cursor->table = ((struct heap_vtab *)vtab)->definition;
    cursor->rows.objects = ((struct heap_vtab *)vtab)->objects;
    *base = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
    struct cursor *cursor = (struct cursor *)base;
    clear_cells(cursor);
    clear_arguments(cursor);
    VEC_FREE(cursor->rows.cells);
    VEC_FREE(cursor->rows.nodes);
    VEC_FREE(cursor->rows.entries);
    free(cursor);
    return SQLITE_OK;
}

static int at_end(sqlite3_vtab_cursor *base) {
    const struct cursor *cursor = (struct cursor *)base;
    return cursor->first_cell >= cursor->rows.cells.count;
}

static int refill(struct cursor *cursor) {
    while (at_end(&cursor->base) && cursor->rows.has_more && objects_ok(cursor->rows.objects)) {
        clear_cells(cursor);
        cursor->rows.has_more = false;
        cursor->table->fill(&cursor->rows);
    }
    return vtab_status(cursor->base.pVtab);
}

static int refuse_without_argument(const struct cursor *cursor) {
    error_record(&cursor->rows.objects->error, ERROR_INPUT, "%s needs an argument, as in %s(…)",
                 cursor->table->name, cursor->table->name);
    return vtab_status(cursor->base.pVtab);
}

static int find(sqlite3_vtab_cursor *base, int number, const char *name UNUSED, int count UNUSED,
                sqlite3_value **args) {
    struct cursor *cursor = (struct cursor *)base;
    clear_cells(cursor);
    clear_arguments(cursor);
    if (number == NO_ARGUMENT)
        return refuse_without_argument(cursor);
    if (!(cursor->rows.argument = sqlite3_value_dup(args[0])) ||
        (number == BY_KEY && !(cursor->rows.key = sqlite3_value_dup(args[1]))))
        return SQLITE_NOMEM;
    cursor->rows.nodes.count = cursor->rows.entries.count = 0;
    memset(cursor->rows.place, 0, sizeof cursor->rows.place);
    cursor->rows.has_more = true;
    cursor->rowid = 1;
    return refill(cursor);
}

static int next(sqlite3_vtab_cursor *base) {
    struct cursor *cursor = (struct cursor *)base;
    cursor->first_cell += (size_t)cursor->table->columns;
    cursor->rowid++;
    return refill(cursor);
}

static int column(sqlite3_vtab_cursor *base, sqlite3_context *context, int number) {
    const struct cursor *cursor = (struct cursor *)base;
    const struct sql_value *cells = &cursor->rows.cells.items[cursor->first_cell];
    if (number < cursor->table->columns)
        result_value(context, cells[number]);
    else if (number == cursor->table->columns)
        sqlite3_result_value(context, cursor->rows.argument);
    else if (number == cursor->table->columns + 2)
        sqlite3_result_int64(context, cursor->table->has_key ? cells[0].integer : cursor->rowid);
    return SQLITE_OK;
}

bool register_row_tables(struct objects *objects, const struct row_table *tables, size_t count,
                         struct error *err) {
    static const sqlite3_module module = {TABLE_METHODS(plan, find, next, column)};
    for (size_t i = 0; i < count; i++) {
        struct binding *binding = allocate(sizeof *binding, err);
        if (!binding)
            return false;
        *binding = (struct binding){objects, &tables[i]};
        if (sqlite3_create_module_v2(objects->db, tables[i].name, &module, binding, free) !=
            SQLITE_OK)
            return sql_failed(objects->db, err);
    }
    return true;
}
