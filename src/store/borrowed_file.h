/* An SQLite file that only reads, from a descriptor that stays its owner's. SQLite's own files can
 * be opened only by a name. For pages.c, which calls only the methods that reading needs. */
#pragma once

#include "store/sql.h"

/* `file` has room for one of SQLite's own. Returns a status, as xOpen does. */
int borrowed_file_open(int fd, sqlite3_file *file, int flags, int *out_flags);
