/* Which part of a profile a request is about, and whether it shows native frames. For the length of
 * the request, temporary tables hide the stored ones and hold only that. So reports, figures and
 * exports read what they always do, and sort and cut only afterwards. */
#pragma once

#include <jansson.h>

#include "format/writer.h"
#include "store/sql.h"

/* As the flags have it. */
struct scope {
    const char *from, *until; /* or NULL */
    bool shows_native;
};

static inline bool scope_has_range(struct scope scope) {
    return scope.from || scope.until;
}

/* Finds what is wrong whatever the file. The flags' names start with `prefix`. */
bool scope_check(struct scope scope, const char *prefix, struct error *err);

/* A scope that is in force on a connection. It starts zeroed. */
struct scoped {
    int64_t from_ms, until_ms, step_ms; /* all 0 for the whole recording */
    json_t *caveats;                    /* {"code", "message"}; or NULL */
    struct writer undo;                 /* SQL */
};

/* Call scope_end whatever the result. `file` starts an error, as in "the old file". */
bool scope_begin(sqlite3 *db, struct scope scope, const char *file, struct scoped *scoped,
                 struct error *err);
/* After that, for a comparison with the database that is attached as `old`. Each table of a
 * profile, such as `sample`, then has the two sides as `old_sample` and `main_sample`. */
bool scope_begin_comparison(sqlite3 *db, struct scope of_old, struct scoped *scoped,
                            struct error *err);
void scope_end(sqlite3 *db, struct scoped *scoped);

#define NO_TIMES_OF_CALLS "cpu=times counts calls without saying when they were made"
