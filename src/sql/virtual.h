/* The virtual tables and functions that show a database's objects to SQL. virtual.sql lists them.
 */
#pragma once

#include "objects/objects.h"

/* Adds all but the tables of classes, in constant time. They stay until the connection closes, and
 * so does the result, which they read from. `knowledge` is NULL for the built-in. NULL on failure.
 */
struct objects *virtual_register(sqlite3 *db, const struct knowledge *knowledge, struct error *err);
/* Adds the table of that name if it is a class's, and tells whether it is. Failures go in the
 * objects' error. */
bool register_class_table(struct objects *objects, const char *name);
/* Adds the table of every class, which SQLite takes quadratic time for. False on failure. */
bool register_class_tables(struct objects *objects);
