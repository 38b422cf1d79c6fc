/* What hprof-query --schema says, in two small steps. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* With NULL, each table's meaning and the names of its columns. With a table's name, the meanings
 * of its columns. NULL on failure. */
json_t *sql_help(const char *table, struct error *err);
