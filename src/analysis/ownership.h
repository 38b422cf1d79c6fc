/* Who owns the rows of the stored dominator tree. */
#pragma once

#include "analysis/paths.h"

/* Loaders, threads and classes live for reasons of their own, whoever refers to them. */
bool is_top_by_nature(struct objects *objects, struct object_class *cls);

/* An object that several paths lead to is lifted in the tree, away from the field that owns it. A
 * thread that is at work on it is enough, as it is when memory runs out. This gives the node of
 * such a row, or else NO_NODE. It needs read_tree. */
uint32_t lifted_node(struct analysis *analysis, uint32_t rank);
