/* The loaded libraries. One thread keeps the list up to date, and signal handlers read it. */
#pragma once

#include "agent/native/eh_frame.h"
#include "agent/native/symbols.h"

struct library {
    uint64_t start, end; /* of its code */
    _Atomic(struct eh_frame *) eh_frame;
    atomic_bool was_met; /* by a walk */

    /* Handlers leave the rest alone. */
    struct image image;
    struct symbols symbols;
    bool was_read;
    /* It came as another went, so a walk from before the last refresh may have been in that. */
    bool is_in_doubt;
};

/* Returns whether libraries_find may now answer differently. */
bool libraries_refresh(void);
void libraries_stop(void);
/* For an address that a walk met since the refresh before the last. It has its symbols. */
const struct library *libraries_find(uint64_t address);

/* The library whose code has the address, or NULL. Leave it in either case. */
const struct library *libraries_enter_sigsafe(uint64_t address);
void libraries_leave_sigsafe(void);
