/* Runs reports on a workspace, and feeds their rows to an output format. For workspace.c. */
#pragma once

#include "report/workspace.h"

bool reports_run(struct workspace *workspace, const struct request *request, struct output *out,
                 struct error *err);
/* The rows of the request's first report, in place of writing them. NULL on failure. */
json_t *report_rows_of(struct workspace *workspace, const struct request *request, bool for_people,
                       struct error *err);
/* The file, for `output.source`. NULL on failure. */
json_t *report_source(const struct workspace *workspace, struct error *err);

/* In a comparison, the lesser of the two files'. */
static inline enum trust trust_in(const struct workspace *workspace,
                                  const struct request *request) {
    enum trust old = request->old ? request->old->caveats.trust : TRUST_ALL;
    return old > workspace->caveats.trust ? old : workspace->caveats.trust;
}
