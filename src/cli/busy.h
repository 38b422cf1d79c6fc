/* Shows on a terminal that a tool is still at work, once it has been silent for a second. A thread
 * draws the line, so it moves whatever the work is. Unless stderr is a terminal, nothing happens.
 */
#pragma once

#include <stdio.h>

void busy_start(void); /* does nothing if it has started */
void busy_stop(void);  /* likewise */
/* Wipes the line, which then stays away for a second. Call it before writing to stderr. */
void busy_wipe(void);

/* A stream that writes to `file` and keeps the line out of its way; closing it closes `file`. It
 * has no descriptor. Returns `file` itself where the two cannot meet. */
FILE *busy_stream(FILE *file);
