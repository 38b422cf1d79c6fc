/* The table `label`. A list of labels is words of the form KEY=VALUE, and then NULL. */
#pragma once

#include "store/sql.h"

/* The other functions need a list that has passed this. */
bool labels_check(const char *const *labels, struct error *err);
/* Replaces the labels that the connection sees. */
bool labels_write(sqlite3 *db, const char *const *labels, struct error *err);
/* The same on a read-only connection, until it is closed. */
bool labels_override(sqlite3 *db, const char *const *labels, struct error *err);
/* Replaces the database with a copy that has these labels, unless it has them already. */
bool labels_store(const char *path, const char *const *labels, bool *changed, struct error *err);
