/* When things happened: a count and an amount for each activity in each step of time. The steps
 * grow longer whenever that is needed to stay within a size. It starts zeroed. */
#pragma once

#include "format/extension.h"

struct moment {
    uint32_t step;     /* which, from the start of the recording */
    uint32_t activity; /* see activities.h */
    int64_t count, amount;
};

enum { RECENT_MOMENT_BITS = 12 };

struct moments {
    VEC(struct moment) all; /* two may have one step and activity, and then add up */
    size_t written;         /* those before this are in the file */
    unsigned coarseness;    /* how often the steps have grown */
    uint64_t bytes;         /* about what they take in a file */
    uint64_t next_check;    /* the size at which to make room again */
    uint32_t recent[1 << RECENT_MOMENT_BITS]; /* by hash, where a moment may be in `all` */
};

/* Each length divides the next, so the steps of an earlier flush fit into those of a later one. */
uint64_t moments_step_ms(const struct moments *moments);
void moments_add(struct moments *moments, uint64_t time_ms, struct moment moment,
                 uint64_t most_bytes, struct error *err);
/* Adds rows of the kind "at" for those that are not yet written. False if it left some for the next
 * call. */
bool moments_write(struct moments *moments, struct extension_lines *lines);
