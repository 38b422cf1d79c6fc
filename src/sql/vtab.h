/* What the virtual tables and functions have in common. */
#pragma once

#include "objects/values.h"

/* The annotated definitions in virtual.sql. */
const char *virtual_schema(void);

struct heap_vtab {
    sqlite3_vtab base;
    struct objects *objects;
    const void *definition;
    char *refusal; /* why it cannot be read, or NULL */
};

/* `declaration` is a CREATE TABLE, or the name of one in virtual.sql. */
int vtab_connect(struct objects *objects, const void *definition, const char *declaration,
                 sqlite3_vtab **vtab, char **message);
int vtab_disconnect(sqlite3_vtab *vtab);
/* The members of a module. Its file defines the four functions that are not given. */
#define TABLE_METHODS(plan, find, next, column)                                                    \
    .xConnect = connect, .xDisconnect = vtab_disconnect, .xOpen = open_cursor,                     \
    .xClose = close_cursor, .xEof = at_end, .xBestIndex = (plan), .xFilter = (find),               \
    .xNext = (next), .xColumn = (column)

/* What a function reads from, with the classes loaded. */
struct objects *objects_for(sqlite3_context *context);
/* Hands the objects' failure, if any, over to SQLite. */
int vtab_status(sqlite3_vtab *vtab);
int function_status(sqlite3_context *context, struct objects *objects);

/* The usable constraint that `column` equals something, as the next argument. False if none. */
bool plan_takes_equal(sqlite3_index_info *plan, int column);
void plan_costs(sqlite3_index_info *plan, int number, double rows);

/* An integer, or text as reports print it: "0x…". False for anything else. */
bool id_argument(sqlite3_value *argument, uint64_t *id);
bool id_in_text(const char *text, uint64_t *id);
/* NO_NODE unless the text is an object's id. */
uint32_t node_in_text(struct objects *objects, const char *text);
uint32_t node_argument(struct objects *objects, sqlite3_value *argument);
void result_value(sqlite3_context *context, struct sql_value value);

struct sql_function {
    const char *name;
    int arguments;
    void (*run)(sqlite3_context *, int, sqlite3_value **);
};

bool register_functions(struct objects *objects, const struct sql_function *functions, size_t count,
                        struct error *err);
bool register_object_tables(struct objects *objects, struct error *err);
bool register_object_functions(struct objects *objects, struct error *err);
