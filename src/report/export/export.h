/* Writes a database's content in a form that other tools read. */
#pragma once

#include <stdio.h>

#include "report/report.h"
#include "report/scope.h"

struct export_request {
    const char *profile; /* the name of a profile kind; NULL for the file's main one */
    const char *filters[FILTER_LIMIT]; /* patterns, or NULL */
    struct scope scope;                /* not for export_hprof */
    struct listener listener;
    bool redacts;
    const char *kept_fields; /* with `redacts`: patterns parted by |, or NULL */
    const char *out_path;    /* set if `out` is a new, empty file, which may be written by name */
    const char *temp_dir;    /* for export_sqlite */
    const atomic_bool *cancelled; /* as in a request */
};

/* For workspace_export. Each streams to `out`, which may be a pipe, and stops early once
 * ferror(out) is set. One that cannot do what is asked fails before it writes. */
typedef bool exporter(sqlite3 *db, const struct export_request *request, FILE *out,
                      struct error *err);

exporter export_collapsed, export_pprof, export_text, export_hprof, export_sqlite;
