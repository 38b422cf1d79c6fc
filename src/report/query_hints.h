/* What to say when a query names a table, a column or a function that there is not. */
#pragma once

#include "store/sql.h"

/* Records the connection's last failure, which was to prepare `sql`, with the names that would have
 * been right. */
void explain_refusal(sqlite3 *db, const char *sql, struct error *err);
