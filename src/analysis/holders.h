/* The references that keep a set of objects alive. A reference counts if its holder would live
 * without the set, so all must be cut to free the set, and that is enough. Those whose paths have
 * one shape are one holding. */
#pragma once

#include "analysis/paths.h"

struct holding {
    uint32_t shape, group;
    struct edge example;
    uint8_t strength;
    uint64_t references, retained_bytes;
};

/* It starts zeroed but for `shapes.analysis`. */
struct holders {
    struct shapes shapes;
    VEC(struct holding) rows; /* by group; in each, the strong ones and the largest first */
    uint64_t freed_bytes;     /* if all the strong ones were cut */
    u32_vec node_by_shape;    /* the first object that each shape led to, from shape 1 */

    struct map row_by_key;
    uint32_t *shape_by_node, *parents;
    uint8_t *is_counted;
    u32_vec trail;
};

void holders_free(struct holders *holders);
#define AUTO_HOLDERS(name, analysis) CLEANUP(holders_free) struct holders name = {{analysis}}

/* Usually looks only at the node's neighbourhood. */
void find_holders_of_node(struct holders *holders, uint32_t node);
/* Of the instances of the classes that match one of the globs, subclasses too. Walks the graph. */
void find_holders_of_class(struct holders *holders, const char *globs);

/* A number for the part of the set that a node is in, or 0 if it is outside. */
typedef uint32_t group_fn(void *context, uint32_t node);
/* Walks the graph, and then on through each group, to find the groups that hold one another. A
 * row's bytes are all that it is the first to lead to. */
void find_holders_of_groups(struct holders *holders, group_fn *group_of, void *context);

/* The path through a holding's example. It has no steps if that is unreachable. */
void path_of_holding(struct holders *holders, const struct holding *holding, struct path *path);
