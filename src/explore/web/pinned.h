/* A database that is held open, so that every workspace on it reads the same bytes, whatever
 * happens to its name. */
#pragma once

#include "report/workspace.h"

struct pinned;

/* `file` is a database, or a dump or a pipe, which is imported. What `options` points to must
 * outlive the result. NULL on failure. */
struct pinned *pinned_open(const char *file, const struct import_options *options,
                           struct error *err);
void pinned_close(struct pinned *pinned); /* accepts NULL */

/* The rest are thread-safe. */

/* NULL on failure. */
struct workspace *pinned_workspace(const struct pinned *pinned, struct listener listener,
                                   struct error *err);
/* Fails if someone has written into the file itself, as `cp` does. */
bool pinned_is_intact(const struct pinned *pinned, struct error *err);
/* Where temporary files can go. */
const char *pinned_temp_folder(const struct pinned *pinned);
