/* A tree of named weights, for a flame graph or a treemap. It starts zeroed. */
#pragma once

#include <jansson.h>

#include "base/interner.h"
#include "report/frame_kinds.h"

/* About 500 KB of page. A narrower frame would take a hundredfold zoom to see. */
enum { MAX_DRAWN_NODES = 20000 };
enum { TREE_ROOT = 0 };
enum side { NEW, OLD, SIDES };
/* Decides a node's colour. tree.js has the same list. */
enum node_kind { NODE_LIBRARY, NODE_APPLICATION, NODE_CLASS, NODE_THREAD };

struct tree_node {
    uint32_t parent, name;
    int64_t total[SIDES], self, old_self;
    struct kind_counts frame_kinds;
};

struct tree {
    VEC(struct tree_node) nodes; /* a parent comes before its children */
    struct map children;         /* by parent and name */
    struct interner names;       /* each starts with its kind, as a digit */
    int64_t omitted;             /* nodes that were never added */
    bool has_frame_kinds;
    bool compares; /* it has both sides, so names lose what differs between runs */
};

bool tree_start(struct tree *tree, struct error *err);
void tree_free(struct tree *tree);

/* Of a node that is about this class, or one of its methods. */
struct objects;
enum node_kind node_kind_of(struct objects *objects, const char *class_name);

/* These two find or add, and give MAP_MISSING on failure. `text` is valid UTF-8. */
uint32_t tree_name(struct tree *tree, enum node_kind kind, const char *text, struct error *err);
uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t name, struct error *err);

static inline enum node_kind tree_kind(const struct tree *tree, uint32_t name) {
    return (enum node_kind)(*(const char *)interner_key(&tree->names, name) - '0');
}

static inline const char *tree_text(const struct tree *tree, uint32_t name) {
    return (const char *)interner_key(&tree->names, name) + 1;
}

static inline void add_weight(int64_t *sum, int64_t weight) {
    if (__builtin_add_overflow(*sum, weight, sum))
        *sum = INT64_MAX;
}

struct ranked_node {
    double share; /* the larger of its two */
    uint32_t node;
};

struct ranked_node tree_rank(const struct tree *tree, uint32_t node);
int compare_ranks(const void *a, const void *b); /* the heaviest first */

/* The heaviest nodes, as {"names", "kinds", "nodes", "omitted"}. `nodes` lists, parents first, the
 * six numbers of each: its parent's place in that list, name, total, self, old total and old self.
 * Where they are known, `frameKinds` has four more for each: its samples as an interpreted,
 * compiled, inlined and native frame. `drawn` gets the number of each, unless it is NULL. */
json_t *tree_json(const struct tree *tree, u32_vec *drawn, struct error *err);
