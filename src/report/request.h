/* What a workspace is asked. */
#pragma once

#include <stdatomic.h>

#include "report/report.h"
#include "report/scope.h"

enum { MAX_CHOSEN_REPORTS = 48 };
enum direction { NATURAL, ASCENDING, DESCENDING }; /* natural: text ascends, numbers descend */

/* Which tree to make of a profile's stacks. */
struct tree_choice {
    const char *weight; /* one of `weights` in stacks.h; NULL for the first that the file has */
    const char *focus;  /* a pattern: stacks start at these methods; or NULL */
    bool is_inverted;   /* from the leaves up */
    bool is_by_thread;  /* a stack's thread comes before it */
};

struct request {
    /* With none of these, it is for the reports of `set` that suit the file. */
    struct chosen_report {
        const struct report *report;
        const char *argument;
        bool is_extra;   /* on a page, and only if it has rows */
        bool is_in_file; /* with a range, the workspace sets it: the whole file has data for it */
    } chosen[MAX_CHOSEN_REPORTS];
    size_t count;
    const char *sql; /* in place of reports: one statement that only reads */

    const struct report_set *set; /* that the reports are from */
    struct workspace *old;        /* for diff_reports; the request uses it too */
    const char *file; /* as the user named it, for the commands that reports suggest; or NULL */
    const char *const
        *file_flags; /* the words that those need to read it in the same way, then NULL */

    const char *filters[FILTER_LIMIT]; /* patterns, or NULL */
    const char *match;                 /* words that a row must have, or NULL */
    bool hides_values;                 /* from `match`, since the caller will not show them */
    const char *under;                 /* the id of an object: only what that retains; or NULL */
    const char *sort;                  /* a column, or NULL; reports without it keep their order */
    enum direction direction;
    const char *group_by;     /* for --instances: a path of fields, or NULL */
    bool shows_values;        /* for --locals */
    struct tree_choice calls; /* for --call-tree */
    struct scope scope, old_scope;
    const char *step;      /* for --timeline; or NULL */
    int64_t offset, limit; /* the page of each report; a limit of 0 is none */
    bool is_default_limit; /* so a page or the overview may choose its own */
    bool wants_overview;   /* of the reports that suit the file, only the main ones */
    bool withholds_paths;  /* the workspace sets it: what rests on paths is null or left out */
    bool is_quick;         /* the database has no graph */
    bool limits_memory;    /* for `sql`: see query_guard.h */

    const atomic_bool *cancelled; /* any thread may set it, to end the work; may be NULL */
};

static inline void request_choose(struct request *request, const struct report *report,
                                  const char *argument) {
    request->chosen[request->count++] = (struct chosen_report){report, argument};
}

static inline bool request_has_range(const struct request *request) {
    return scope_has_range(request->scope) || scope_has_range(request->old_scope);
}

/* Finds what is wrong whatever the file, so that no import is wasted on a typing error. */
bool request_check(const struct request *request, struct error *err);

struct output;
/* Adds the reports that suit the file where none was named, and those that go with the named. */
bool request_complete(struct request *request, sqlite3 *db, struct output *out, struct error *err);
