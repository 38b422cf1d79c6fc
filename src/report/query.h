/* The user's own SQL, as a report named "query". */
#pragma once

#include "report/run.h"

/* Takes `sort`, `direction` and `limit` from the request. The SQL is one statement that only reads.
 */
bool query_run(sqlite3 *db, const char *sql, const struct report_request *request,
               struct output *out, struct error *err);
/* The same, with a row that explains each table and column. It needs no file. */
bool query_schema(const struct report_request *request, struct output *out, struct error *err);
