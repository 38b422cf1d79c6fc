/* The workspaces of a server. A request borrows a desk, which has one on each file. Desks are
 * opened as needed, so slow work holds nobody up, and closed when idle. Thread-safe. */
#pragma once

#include "explore/web/pinned.h"

enum { MAX_DESKS = 32 };

struct desk {
    struct workspace *workspace, *old; /* `old` is there if it was asked for */
    json_t *warnings;                  /* what they have said during this loan */
};

struct desks;

/* Borrows the databases; `old` may be NULL. NULL on failure. */
struct desks *desks_new(const struct pinned *file, const struct pinned *old, struct error *err);
void desks_free(struct desks *desks); /* accepts NULL; none may be on loan */

/* Waits a moment behind quick work, but never behind slow work: if that has every desk, it fails
 * with ERROR_RESOURCES. NULL on failure. */
struct desk *desks_borrow(struct desks *desks, bool with_old, const atomic_bool *cancelled,
                          struct error *err);
void desks_return(struct desks *desks, struct desk *desk); /* accepts NULL for the desk */
/* Gives back the memory of idle desks. One thread calls it, a few times a second. */
void desks_tidy(struct desks *desks);
