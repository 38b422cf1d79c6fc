/* Finds the times at which a method had far more samples than is usual for it. A sample counts for
 * every method of its stack, since a spike's own work may be spread over many callees. */
#pragma once

#include "base/interner.h"
#include "report/stacks.h"

struct burst {
    const char *method; /* it lasts as long as the finder */
    int64_t first, end; /* intervals */
    int64_t samples, all_samples;
};

/* It starts zeroed, but for `intervals`. */
struct burst_finder {
    int64_t intervals;
    struct interner names;
    VEC(struct bursting_method) methods; /* by their numbers in stacks */
    u32_vec stacks;                      /* each has its distinct methods, and then MAP_MISSING */
};

/* All stacks come before the first sample. Gives the stack's number, or MAP_MISSING on failure. */
uint32_t bursts_add_stack(struct burst_finder *finder, const struct weighted_stack *stack,
                          int64_t samples, struct error *err);
/* In the order of time. */
void bursts_add_samples(struct burst_finder *finder, uint32_t stack, int64_t interval,
                        int64_t samples);
/* The largest that has not been given yet, and is not at the time of one that has. */
bool bursts_next(struct burst_finder *finder, struct burst *burst);
void bursts_free(struct burst_finder *finder);
