/* Making, recognising and opening our databases. */
#pragma once

#include "store/sql.h"

enum {
    DATABASE_APPLICATION_ID = 0x48505246, /* "HPRF" */
    EXPORT_APPLICATION_ID = 0x48505258,   /* "HPRX": plain tables for other tools */
};

/* Gives the empty file at `path` our tables, inside a transaction without a journal: until
 * database_complete, it is good for nothing. With NULL, the database has no name. */
sqlite3 *database_create(const char *path, struct error *err);
bool database_complete(sqlite3 *db, struct error *err);

/* A connection that takes no locks, with SQLITE_OPEN_ flags. NULL on failure. */
sqlite3 *database_connect(const char *path, int flags, struct error *err);

/* From the file's header; -1 unless it is a regular file and an SQLite database. */
int64_t database_application_id(const char *path);
/* By the file's header alone. False for anything but a regular file, which it does not touch. */
bool database_is_ours(const char *path);
/* The annotated definitions of the tables. */
const char *database_schema(void);
/* Makes an empty temporary table as today's schema has it, which hides the stored one. */
bool database_hide_table(sqlite3 *db, const char *name, struct error *err);
/* Stands in with empty ones for the tables that an older database lacks. */
bool database_add_later_tables(sqlite3 *db, struct error *err);
/* Fails unless it is ours, and of a version that this release reads. */
bool database_check(sqlite3 *db, struct error *err);
/* Read-only. Refuses a later version. NULL on failure. */
sqlite3 *database_open(const char *path, struct error *err);
/* The same for a file that is open, and may have no name. The descriptor must outlive it. */
sqlite3 *database_open_descriptor(int fd, struct error *err);
/* Reads every page, where other uses check only those that they need. */
bool database_verify(const char *path, struct error *err);
/* The name of the newest of our databases in the current folder, to free. NULL if there is none,
 * or on failure with `err` set. */
char *database_find_newest(struct error *err);
