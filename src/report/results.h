/* The results that an import stores, so that the first screen reads no objects: the table
 * `problem`, the table `suspect`, and the holders in `dominator`. They depend on the rules, whose
 * digest is stored with them. */
#pragma once

#include "report/workspace.h"

/* For import_options.add_results. */
bool results_store(sqlite3 *db, const struct import_options *options, struct error *err);
/* Call this before reading them. If they follow other rules, or are of another release, temporary
 * tables of the same names hide them. */
bool results_refresh(struct workspace *workspace, struct error *err);
