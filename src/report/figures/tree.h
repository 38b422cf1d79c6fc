/* A tree of named weights, for a flame graph or a treemap. It starts zeroed. */
#pragma once

#include <jansson.h>

#include "base/interner.h"

enum { TREE_ROOT = 0 };
enum side { NEW, OLD, SIDES };
/* Decides a node's colour. tree.js has the same list. */
enum node_kind { NODE_LIBRARY, NODE_APPLICATION, NODE_CLASS, NODE_THREAD };

struct tree_node {
    uint32_t parent, name;
    int64_t total[SIDES], self, old_self;
};

struct tree {
    VEC(struct tree_node) nodes; /* a parent comes before its children */
    struct map children;         /* by parent and name */
    struct interner names;       /* each starts with its kind, as a digit */
    int64_t omitted;             /* nodes that were never added */
};

bool tree_start(struct tree *tree, struct error *err);
void tree_free(struct tree *tree);

/* These two find or add, and give MAP_MISSING on failure. `text` is valid UTF-8. */
uint32_t tree_name(struct tree *tree, enum node_kind kind, const char *text, struct error *err);
uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t name, struct error *err);

/* The heaviest nodes, as {"names", "kinds", "nodes", "omitted"}. `nodes` lists, parents first, the
 * six numbers of each: its parent's place in that list, name, total, self, old total and old self.
 */
json_t *tree_json(const struct tree *tree, struct error *err);
