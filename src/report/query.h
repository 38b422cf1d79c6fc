/* The user's own SQL, as a report named "query". */
#pragma once

#include "report/workspace.h"

/* For workspace.c. It takes `sql`, the order and the page from the request. */
bool query_run(struct workspace *workspace, const struct request *request, struct output *out,
               struct error *err);
/* The same, with a row that explains each table and column. It needs no file. */
bool query_schema(const struct request *request, struct output *out, struct error *err);
