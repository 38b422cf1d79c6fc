/* One open database, with its objects and its rules. It answers requests: it never exits or prints,
 * and no request changes the answer to a later one. One thread at a time may use a workspace, and
 * any number of them may be open. */
#pragma once

#include "import/import.h"
#include "report/caveats.h"
#include "report/export/export.h"
#include "report/output/output.h"
#include "report/request.h"

/* Its members are for src/report. */
struct workspace {
    sqlite3 *db;
    struct objects *objects;
    struct caveats caveats; /* read by the first request */
    bool has_results;       /* the tables that depend on the rules follow ours: see results.h */
    uint64_t memory_limit;  /* of a request; 0 for none */
    char *temp_folder;
    struct scoped scoped;       /* during a request */
    struct stack_cache *stacks; /* NULL until a tree is made of them */
};

/* `file` is a database or a dump, which is imported first unless that has been done. Labels and
 * rules in `options` hold for this workspace only; the rules must outlive it. Its limit on memory
 * holds for each request too. A database opens in
 * the same time whatever it holds, and `options` can cancel an import. NULL on failure. */
struct workspace *workspace_open(const char *file, const struct import_options *options,
                                 struct error *err);
/* Takes a connection, which it closes even on failure. It may be NULL from a call that failed. */
struct workspace *workspace_of(sqlite3 *db, const struct knowledge *knowledge, struct error *err);
/* The same, with the labels, rules and limits of `options`. */
struct workspace *workspace_with(sqlite3 *db, const struct import_options *options,
                                 struct error *err);
void workspace_close(struct workspace *workspace); /* accepts NULL */

static inline void workspace_cleanup(struct workspace **workspace) {
    workspace_close(*workspace);
}
#define AUTO_WORKSPACE CLEANUP(workspace_cleanup)

/* A filter or an order that a report does not take is ignored: request_check finds those first.
 * The caller sets the members of `out` up to `frames`. */
bool workspace_run(struct workspace *workspace, const struct request *request, struct output *out,
                   struct error *err);
/* The rows of the request's first report, as JSON has them. NULL on failure. */
json_t *workspace_rows(struct workspace *workspace, const struct request *request,
                       struct error *err);
/* Whether there is data for the report. Of the request, only `old` and `cancelled` count. */
bool workspace_has(struct workspace *workspace, const struct request *request,
                   const struct report *report, struct error *err);
bool workspace_export(struct workspace *workspace, exporter *write,
                      const struct export_request *request, FILE *out, struct error *err);

/* Tells of anything amiss with the imported file, or with the rules for it. True if the results are
 * partial. */
bool workspace_tell(struct workspace *workspace, struct listener listener, struct error *err);
