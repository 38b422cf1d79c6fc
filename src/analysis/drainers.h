/* Guesses which thread should take from a queue that no executor owns. A dump does not say, but
 * such a thread usually has the queue's owner at hand, runs in its class, or holds one of its
 * items. */
#pragma once

#include "analysis/backlogs.h"

/* Fills the backlog's workers and blocked producers. `graph` has been read. */
void find_drainer(struct analysis *analysis, const struct waits *waits, const struct graph *graph,
                  struct backlog *backlog);
