/* From a file to its findings, and to a repaired copy. */
#pragma once

#include "import/import.h"

/* A database without a name that has only `source` and `finding`. With `repaired`, a well-formed
 * file is put there too. NULL on failure. */
sqlite3 *validate_file(const char *file, const struct import_options *options, const char *repaired,
                       bool replace, struct error *err);
