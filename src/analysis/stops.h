/* The paths to some objects, merged into a tree. A stop is a step that has its object. The paths
 * are the stored ones, but where a local is in one, a lasting path takes its place if there is any,
 * and else the path from the most telling local. */
#pragma once

#include "analysis/paths.h"

struct stop {
    uint32_t parent; /* 0 above the first step */
    uint32_t node, shape, depth;
    const struct link *link;
    uint64_t rounds; /* objects that were folded into it as a chain */
};

/* It starts zeroed but for `shapes.analysis`. */
struct stops {
    struct shapes shapes;
    VEC(struct stop) all; /* from 1 */
    uint32_t *by_node;
    struct map better_parent, tried;
    u32_vec trail;
};

/* The last stop on the way to the node: its own, or that of the collection that it is part of. 0 on
 * failure. All calls together take time in proportion to the nodes on the paths. */
uint32_t stop_of(struct stops *stops, uint32_t node);
void stops_free(struct stops *stops);
