/* Runs reports as hprof-report would. Any failure fails the test; strings last until it ends. */
#pragma once

#include "query.h"
#include "report/reports/reports.h"
#include "report/workspace.h"

struct rendering {
    const char *reports;  /* their names, with spaces between */
    const char *format;   /* NULL for text */
    const char *argument; /* of a report that takes one */
    const char *class, *method, *thread, *sort, *under;
    enum direction direction;
    int64_t top, offset;
    int width;
    size_t frames;
};

/* The answer to any request, in the format of that name. */
char *ask(struct workspace *workspace, struct request request, const char *format);

/* RENDER(db, "cpu sites", "csv", .top = 3) */
#define RENDER(db, ...) render(db, (struct rendering){.reports = __VA_ARGS__})
char *render(sqlite3 *db, struct rendering rendering);

/* The JSON output, parsed. The caller owns it. */
#define RENDER_JSON(db, ...) render_json(db, (struct rendering){.reports = __VA_ARGS__})
json_t *render_json(sqlite3 *db, struct rendering rendering);

/* Some keys of one report's JSON rows: REPORT_ROWS(db, "method self", "methods") is like
 * "A.run|3;A.main|0". Strings are bare, and other values are JSON. */
#define REPORT_ROWS(db, keys, ...) report_rows(db, keys, (struct rendering){.reports = __VA_ARGS__})
char *report_rows(sqlite3 *db, const char *keys, struct rendering rendering);

char *row_values(const json_t *row, const char *keys); /* the same of one row */

#define REPORT_OMITTED(db, ...) report_omitted(db, (struct rendering){.reports = __VA_ARGS__})
int64_t report_omitted(sqlite3 *db, struct rendering rendering);
