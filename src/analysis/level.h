/* One level of the dominator tree, for opening it by hand. As folds.h decides,
 * a collection's level has its items in place of its table and entries, and the level of a chain's
 * head has what all the links retain. Any other level has just the node's children.
 *
 * The node's own bytes and the `retained_bytes` of its rows add up to what it retains. */
#pragma once

#include "analysis/folds.h"

/* One object, or many of one class name that are held in one way. */
struct level_row {
    uint32_t first, objects; /* among the level's members, which go largest first */
    uint64_t bytes;
    uint64_t retained_bytes; /* of folded members, only their own bytes */
    enum way way;
    bool is_held_alike; /* all in the same field, or by the same tie */
};

struct level {
    uint32_t row_count;
    const struct level_row *rows; /* largest first */
    const uint32_t *members;
};

/* For NO_NODE, the top of the tree. Empty on failure. It is a memo, and lasts as long as one. */
struct level level_of(struct analysis *analysis, uint32_t node);
/* The node's own children, with nothing folded, largest first. It lasts as long as a memo too. */
const uint32_t *children_by_size(struct objects *objects, uint32_t node, uint32_t *count);

/* In ascending order. */
void sort_keys(struct objects *objects, u64_vec *keys);
