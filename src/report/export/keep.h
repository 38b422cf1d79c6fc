/* Chooses the values that --redact keeps: the layout constants, the names of threads, and --keep.
 */
#pragma once

#include "heap/redact.h"
#include "objects/values.h"

/* `patterns` are parted by |, and may be NULL. Fails if one of them matches no field. */
bool keep_choose(sqlite3 *db, const char *patterns, const atomic_bool *cancelled, struct kept *kept,
                 struct error *err);
