/* The one place that knows how the versions of the database differ. A database is never changed to
 * be read: what an older one lacks is worked out from what it has. */
#pragma once

#include "store/sql.h"

enum { DATABASE_VERSION = 2 };

/* A query for each thing that some version keeps in another way. */
struct version {
    const char *rules_sql;     /* the digest of the rules that the stored results follow, or NULL */
    const char *referents_sql; /* as the table _referent; a strength may be a class's name */
    const char *implied_sql;   /* as the table _implied_edge */
    bool implies_by_id;        /* the last gives ids, not nodes */
    const char *root_kind_sql; /* of the object whose id is ?1 */
    const char *restored_bytes_sql; /* what is live only by the holders of heap/restore.h */
    const char *missing_sql;        /* the bytes of heap that a damaged file seems to lack */
    bool has_near_ids;              /* its input went through that filter */
};

/* The tables and views that version 1 lacks, and has nothing to fill with; then NULL. */
extern const char *const later_tables[];

/* NULL, with `err` set, unless this release reads the database's version. */
const struct version *version_of(sqlite3 *db, struct error *err);
