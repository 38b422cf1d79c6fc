/* Writes a catalog back as binary hprof. */
#pragma once

#include <stdio.h>

#include "format/writer.h"
#include "parse/catalog.h"

/* Defines whatever is used but missing, and replaces what is malformed. */
bool catalog_mend(struct catalog *catalog, struct error *err);
/* `out` holds the header, and is emptied into `file` as it fills. */
bool catalog_write(const struct catalog *catalog, struct writer *out, FILE *file,
                   struct error *err);
/* Empties `out` into `file`. */
bool write_out(struct writer *out, FILE *file, struct error *err);
