/* Checks each page of a database as SQLite reads it, so that damage is an error and opening costs
 * nothing. The sums lie in bytes that SQLite reserves at the end of each page, where any other
 * client passes over them. */
#pragma once

#include "store/sql.h"

/* The name of the SQLite VFS that does this. */
const char *pages_vfs(void);
/* Before a new database's first table: leaves room for sums, and has each page written with one. */
void pages_add_sums(sqlite3 *db);
/* Before `from` is copied over `to`: an older database has no room for sums. */
void pages_match(sqlite3 *to, sqlite3 *from);
/* Once another client has written to the file, the sums no longer count. This then reads the text
 * of the tables in `schema`, for damage that no page shows. Call it after the first query. */
bool pages_check_text(sqlite3 *db, const char *schema, struct error *err);

/* To that VFS, this and a number name an open file, which it only reads and leaves open. */
#define DESCRIPTOR_PREFIX "descriptor:"
