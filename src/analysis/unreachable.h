/* What no root leads to, by the objects that head it. */
#pragma once

#include "objects/graph.h"

/* The objects of one class that nothing refers to, or that stand for a circle of references. */
struct head_group {
    const struct object_class *cls;
    uint64_t objects;
    uint64_t bytes; /* that they lead to; what several lead to counts for the first */
    uint32_t largest;
    uint64_t largest_bytes;
};

typedef VEC(struct head_group) head_group_vec;

/* The largest first, without the collector's filler. Linear in the heap. */
void find_unreachable(struct objects *objects, head_group_vec *groups);

/* The most that `count` heads lead to. Linear in the heap. */
uint64_t bytes_under_largest_heads(struct objects *objects, uint64_t count);

/* Finds what the instances of a class that no root holds strongly would keep alive, with the
 * classes and loaders on the way. `kept` gets a big array with a bit for each node. Returns the
 * bytes of the unreachable ones. */
uint64_t find_kept_by_loose(struct objects *objects, const char *class_name, uint8_t **kept);
