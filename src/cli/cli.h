/* What every tool does alike: start-up, messages and exit statuses. */
#pragma once

#include <stdio.h>

#include "base/error.h"

enum exit_status {
    STATUS_DONE = 0,
    STATUS_CHECK_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_PARTIAL = 3,
    STATUS_RESOURCES = 4,
};

/* Call first. From then on, a signal that ends the process removes any half-written file. */
void cli_start(const char *tool);
const char *cli_tool(void);

/* One line on stderr, after the tool's name. Safe for text from a dump. */
void cli_say(const char *format, ...) PRINTF_LIKE(1, 2);
/* Says what it hears, in that way. */
extern const struct listener cli_listener;
/* Say why, and exit with the fitting status. `subject` is a file's name, or NULL. */
_Noreturn void cli_fail(const char *subject, const struct error *err);
_Noreturn void cli_usage_error(const char *format, ...) PRINTF_LIKE(1, 2);

/* Opens a stream of results, one at a time. NULL and "-" are stdout. A regular file keeps what it
 * held until cli_close_output. `is_private` gives it mode 0600. */
FILE *cli_open_output(const char *path, bool is_private);
/* The temporary name of that file, or NULL if the stream is written in place. */
const char *cli_output_draft(void);
/* Closes a stream of results, and fails if any write to it did. */
void cli_close_output(FILE *file, const char *name);
