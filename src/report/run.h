/* Runs reports on a database and feeds their rows to an output format. */
#pragma once

#include "report/output/output.h"
#include "store/sql.h"

enum { MAX_CHOSEN_REPORTS = 48 };
enum direction { NATURAL, ASCENDING, DESCENDING }; /* natural: text ascends, numbers descend */

struct report_request {
    struct chosen_report {
        const struct report *report;
        const char *argument;
        bool is_extra; /* on a page, and only if it has rows */
    } chosen[MAX_CHOSEN_REPORTS];
    size_t count;
    const char *file; /* as the user named it, for the commands that reports suggest; or NULL */
    const char *filters[FILTER_LIMIT]; /* patterns, or NULL */
    const char *sort;                  /* a column, or NULL; reports without it keep their order */
    enum direction direction;
    int64_t limit;      /* rows of each report; 0 for all */
    bool may_show_more; /* the user set no limit, so a page takes its own */
    sqlite3 *old;       /* for a comparison: its own connection to what is attached as `old` */
};

/* Whether the file has data for the report. */
bool report_is_present(sqlite3 *db, const struct report *report, struct error *err);
/* The caller sets the fields of `out` up to `frames`. */
bool reports_run(sqlite3 *db, const struct report_request *request, struct output *out,
                 struct error *err);

/* The virtual tables, with the private ones. reports_run does this where it needs to. */
bool register_object_readers(sqlite3 *db, struct error *err);

/* The file, for `output.source`. NULL on failure. */
json_t *report_source(sqlite3 *db, struct error *err);
/* Someone may have edited the database, so its text is checked again. Accepts NULL. */
json_t *report_text(const char *text, struct error *err);
