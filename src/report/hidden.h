/* What looks unreachable and may be alive all the same: what heap/restore.h could not put back.
 * The caveats, the gates and --paths ask here. Failures go in the objects' error. */
#pragma once

#include "objects/objects.h"

#define UNREACHABLE_BYTES                                                                          \
    "SELECT reachability.bytes - filler_bytes FROM main.reachability, main.heap WHERE name = 'unreachable'"

enum hiding {
    HIDES_NOTHING,
    HIDES_NO_GARBAGE,    /* a collection came before the dump, so all in it is alive */
    HIDES_PARKED_FRAMES, /* among garbage, any object may be a local of a parked virtual thread */
    HIDES_CLASS_VALUES,  /* among garbage, ClassValue entries may be those of a live class */
};

/* It starts zeroed. */
struct hidden {
    enum hiding how; /* the first that applies */
    bool lacks_frames;
    uint64_t least_bytes, most_bytes; /* unreachable, but alive */
    uint64_t value_bytes;             /* that those ClassValue entries keep */
    uint8_t *kept_by_values;          /* a bit for each node; or NULL */
};

void hidden_find(struct objects *objects, struct hidden *hidden);
void hidden_free(struct hidden *hidden);
#define AUTO_HIDDEN CLEANUP(hidden_free)

/* How a node that is not strongly reachable may be held strongly after all. */
enum hiding hiding_of(struct objects *objects, const struct hidden *hidden, uint32_t node);
/* How much parked threads are likely to hold at most. Linear in the heap. */
uint64_t hidden_likely_locals(struct objects *objects);
/* A sentence on why the objects may be alive; NULL for HIDES_NOTHING. */
const char *hidden_reason(enum hiding how);
