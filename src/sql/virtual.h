/* The virtual tables and functions that show a database's objects to SQL. virtual.sql lists them.
 */
#pragma once

#include "objects/values.h"

/* They stay until the connection closes. Returns what they read from, or NULL on failure. */
struct objects *virtual_register(sqlite3 *db, struct error *err);
/* The annotated definitions, in the style of schema.sql. */
const char *virtual_schema(void);

/* The rest is for writing one. */

struct heap_vtab {
    sqlite3_vtab base;
    struct objects *objects;
    const void *definition;
};

/* `declaration` is a CREATE TABLE, or the name of one in virtual.sql. */
int vtab_connect(sqlite3 *db, struct objects *objects, const void *definition,
                 const char *declaration, sqlite3_vtab **vtab);
int vtab_disconnect(sqlite3_vtab *vtab);
/* Hands the objects' failure, if any, over to SQLite. */
int vtab_status(sqlite3_vtab *vtab);
int function_status(sqlite3_context *context, struct objects *objects);

/* The usable constraint that `column` equals something, as the next argument. False if none. */
bool plan_takes_equal(sqlite3_index_info *plan, int column);
void plan_costs(sqlite3_index_info *plan, int number, double rows);

/* An integer, or text as reports print it: "0x…". False for anything else. */
bool id_argument(sqlite3_value *argument, uint64_t *id);
uint32_t node_argument(struct objects *objects, sqlite3_value *argument);
void result_value(sqlite3_context *context, struct sql_value value);

bool register_object_tables(struct objects *objects, struct error *err);
bool register_class_tables(struct objects *objects, struct error *err);
bool register_object_functions(struct objects *objects, struct error *err);
