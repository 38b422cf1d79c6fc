/* The references that keep a set of objects alive. A reference counts if its holder would live
 * without the set, so all must be cut to free it, and that is enough. They are merged by the shape
 * of the path that leads to them. */
#pragma once

#include "analysis/shapes.h"

struct holding {
    uint32_t shape, group;
    uint32_t node, holder; /* an example */
    uint8_t strength;
    uint64_t references, retained_bytes;
};

/* Starts zeroed but for `shapes.namer`. */
struct holders {
    struct shapes shapes;
    VEC(struct holding) rows;
    uint64_t freed_bytes; /* if all the strong ones were cut */

    struct map row_by_key;
    uint32_t *shape_by_node, *parents;
    uint8_t *is_counted;
    u32_vec trail;
};

void holders_free(struct holders *holders);

/* A number for the part of the set that a node is in, or 0 if it is outside. */
typedef uint32_t group_fn(void *context, uint32_t node);

/* Walks the whole graph. */
void find_holders_of_set(struct holders *holders, group_fn *group_of, void *context);
/* The same, and then on through each group, to find the groups that hold one another. A row's bytes
 * are all that it is the first to lead to. */
void find_holders_of_groups(struct holders *holders, group_fn *group_of, void *context);
/* Usually looks only at the node's neighbourhood. */
void find_holders_of_node(struct holders *holders, uint32_t node);
/* Adds the stored path of a node that is not strongly reachable. */
void add_weaker_path(struct holders *holders, uint32_t node);
