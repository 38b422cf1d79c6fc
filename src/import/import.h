/* From a dump to a database. */
#pragma once

#include "base/progress.h"
#include "base/stages.h"
#include "knowledge/knowledge.h"
#include "store/draft.h"
#include "store/sql.h"

struct import_options {
    /* These change the result. */
    const char *member;  /* may be NULL */
    const char *layout;  /* as layout_parse takes it; may be NULL */
    const char *mapping; /* the path of an R8 or ProGuard mapping; may be NULL */
    uint32_t snapshot;   /* 0 for the last */
    bool like_mat;

    const char *const *labels; /* as labels.h has them; may be NULL */
    bool strict;               /* a file with errors fails with ERROR_DAMAGED */
    uint64_t memory_limit;     /* 0 for most of what is available */
    const char *temp_dir;      /* for arrays beyond that; NULL for the database's folder */
    int jobs;                  /* 0 for every CPU */
    struct progress *progress; /* may be NULL */
    struct stages *stages;     /* gets the times of the import; may be NULL */
    struct listener listener;
    const atomic_bool *cancelled; /* any thread may set it, to end the import; may be NULL */
    bool is_quick;                /* for import_temporary */

    /* Stores what the analyses find in the new database, as report/results.h does. Without it, they
     * run whenever a report needs them. */
    bool (*add_results)(sqlite3 *db, const struct import_options *options, struct error *err);
    const struct knowledge *knowledge; /* for that; NULL for the built-in */
};

/* The least `memory_limit`. */
enum { LEAST_MEMORY_BYTES = 64 << 20 };

/* Where an import to `path`, which may be NULL, puts its temporary files. To free. */
char *import_temp_folder(const struct import_options *options, const char *path, struct error *err);
uint64_t import_memory_limit(const struct import_options *options);

/* `dump` is a path, or "-" for stdin. A damaged dump is no failure: `source.partial` tells. */

/* Makes the database as a draft beside `path`, for the caller to publish or discard. */
bool import_to_draft(const char *dump, const struct import_options *options, const char *path,
                     struct draft *draft, struct error *err);
/* A database without a name, which vanishes when it is closed. With `is_quick` it has class counts
 * and shallow sizes only, which take one pass and little memory. NULL on failure. */
sqlite3 *import_temporary(const char *dump, const struct import_options *options,
                          struct error *err);

/* Whether the database at `path` was made from this very file, with the same options of those that
 * change the result. It may be of an earlier release. */
bool import_is_current(const char *dump, const struct import_options *options, const char *path);
/* The options that change the result, as flags: source.options. To free; NULL on failure. */
char *import_options_text(const struct import_options *options, struct error *err);
