/* The explorer in a terminal, from opening the file until the user quits. Work on the file runs on
 * another thread, so that the screen shows its progress and a key can cancel it. */
#pragma once

#include "report/workspace.h"

/* `file` and `options` are as in workspace_open, and `file_flags` as in a request. The listener
 * hears at the end, when the terminal is as it was. True if the results are partial. */
bool browse(const char *file, const struct import_options *options, const char *const *file_flags,
            struct error *err);
