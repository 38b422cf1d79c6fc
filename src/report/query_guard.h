/* What the user's own SQL may do. It reads this database, and reaches no other file and none of
 * the process's memory. It changes nothing that a later request would notice. */
#pragma once

#include "objects/objects.h"

/* A process that goes on to answer others cannot let one query take its memory. */
enum { MOST_VALUE_BYTES = 48 << 20, MOST_HELD_BYTES = 32 << 20, MOST_SQLITE_BYTES = 512 << 20 };

/* Holds for what is prepared and run until query_guard_end. With `limits_memory`, the first and
 * the last of the limits above do too; the last is the whole process's, and stays. */
void query_guard_begin(struct objects *objects, bool limits_memory);
void query_guard_end(struct objects *objects);
