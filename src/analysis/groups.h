/* Sums objects by a key that the caller works out, such as the hash of a field's value. */
#pragma once

#include "objects/objects.h"

struct group {
    uint64_t objects;
    uint64_t retained_bytes; /* what one member retains of another counts once */
    uint32_t largest;
    uint32_t members_above; /* only while the sizes are summed */
};

/* It starts zeroed. */
struct groups {
    VEC(struct group) all;
    struct map by_key;
    u32_vec members;
    uint32_t *number_by_node; /* of its group, from 1 */
};

void groups_add(struct objects *objects, struct groups *groups, uint32_t node, uint64_t key);
/* Ends the adding, and finds the sizes. Linear in what the members retain. */
void groups_measure(struct objects *objects, struct groups *groups);
void groups_free(struct groups *groups);
