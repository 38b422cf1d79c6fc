/* Where the database of a dump goes, and when an earlier one is used again. */
#pragma once

#include "import/import.h"

/* Whether `dump` can be read only once, like stdin or a pipe. */
bool is_stream(const char *dump);
bool is_same_file(const char *a, const char *b);

/* A connection to `file` if that is a database. A dump is imported first, under a free name, unless
 * that has been done. NULL on failure. */
sqlite3 *open_or_import(const char *file, const struct import_options *options, struct error *err);
/* Imports to `path`, or with NULL to the usual name, unless that has been done with these rules.
 * Another file there is replaced only with `force`. Returns the path, to free; NULL on failure. */
char *import_to_name(const char *dump, const struct import_options *options, const char *path,
                     bool force, struct error *err);
