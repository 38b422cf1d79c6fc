/* Tells whether a database is of a dump whose path or time has changed, as after copying both. */
#pragma once

#include "import/import.h"

/* `db` is open, from `path`. It has the dump's bytes, which are compared until the first that
 * differs. False on any failure. */
bool is_copy_of_imported(const char *dump, const struct import_options *options, sqlite3 *db,
                         const char *path);
