/* Sums objects by any key. It starts zeroed. */
#pragma once

#include "analysis/links.h"

struct share {
    uint32_t kind; /* these three are the key, and each may be 0 or NULL */
    const struct link *owner;
    const char *class_name;

    uint64_t objects, bytes;
    uint64_t more[2]; /* whatever else the analysis sums */
    uint32_t example; /* the node that was added with the most weight */
    uint64_t example_weight;
    uint32_t example_holder;
};

struct tally {
    VEC(struct share) shares;
    struct map by_key;
    struct share spare; /* takes what is added after a failure */
};

/* Counts one more object in the share that has the key of `key`, and returns that. It is valid
 * until the next call. */
struct share *tally_add(struct objects *objects, struct tally *tally, struct share key,
                        uint64_t bytes);
/* Makes the node the share's example if it is the first or the heaviest, and tells whether it did.
 */
bool share_consider(struct share *share, uint32_t node, uint64_t weight);
/* Ends the adding. Ties go by the key. */
void tally_sort_by_bytes(struct tally *tally);
void tally_free(struct tally *tally);
#define AUTO_TALLY CLEANUP(tally_free)
