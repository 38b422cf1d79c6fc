/* What the depth-first walk leaves for finding dominators. A node with one holder has that for its
 * dominator, and changes no other's, so it is left out: a vertex is a join's number in the order of
 * the walk. Vertex 0 is node 0. Private to src/heap. */
#pragma once

#include "heap/cross_edges.h"
#include "heap/heap.h"

/* A node on the way from the roots to where the walk is. */
struct level {
    uint32_t first_vertex; /* it is an ancestor of this one, and of all later ones so far */
    uint32_t vertex;       /* the nearest at or above it */
};

enum { FAR_ANCESTOR = UINT8_MAX };

struct spanning_tree {
    uint32_t vertex_count;
    uint8_t *gaps;         /* by vertex: its number less that of the nearest above it */
    u32_vec far_ancestors; /* in order, for the gaps that are FAR_ANCESTOR */
    VEC(struct level) levels;
    struct cross_edges edges;
};

enum arrival { AT_OWN_NODE, AT_NEW_JOIN, AT_OLD_JOIN };

/* An edge that the walk follows. */
struct move {
    uint32_t to, depth; /* the depth is that of its holder */
    uint16_t via;
    uint8_t strength; /* of the weakest edge on the way */
    uint8_t arrival;
};

struct spanning_tree *spanning_tree_new(struct heap *heap, struct error *err);
/* Adds to the tree and to the heap's tour. */
bool spanning_tree_add(struct spanning_tree *tree, struct heap *heap, const struct move *moves,
                       size_t count, struct error *err);
