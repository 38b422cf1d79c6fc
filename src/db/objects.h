/* Field values and strings, decoded from the records that the database keeps. For one thread.
 * Whatever is absent gives nothing rather than an error, so calls can be chained; as with the
 * store, check `err` once afterwards. */
#pragma once

#include "db/store.h"

struct objects;

struct field_value {
    uint8_t type; /* 0 if there is no such object or field */
    uint64_t bits;
};

/* Borrows `store`. */
struct objects *objects_open(sqlite3 *db, struct store *store, struct error *err);
void objects_close(struct objects *objects); /* accepts NULL */

/* Follows a path of instance fields such as "holder.group". Where a name is declared twice, the
 * subclass's is meant. */
struct field_value objects_field(struct objects *objects, uint64_t id, const char *path,
                                 struct error *err);
/* The start of a String or char[] as UTF-8, to free; NULL for anything else. */
char *objects_string(struct objects *objects, struct field_value reference, uint32_t max_chars,
                     struct error *err);
