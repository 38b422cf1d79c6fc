/* Makes a tree of a profile's stacks, for flame graphs and --call-tree. Each stack becomes a run of
 * *steps*: the names of its thread, its methods and its class. Once the runs are sorted, those that
 * pass through one node lie together, so only the nodes that are wanted need ever be made. */
#pragma once

#include "report/figures/tree.h"
#include "report/frame_kinds.h"
#include "report/stacks.h"
#include "report/workspace.h"

/* Names a node by the steps that lead to it, in the same room at any depth. The top is all zero. */
struct node_path {
    uint32_t depth;
    uint64_t hash;
};

/* "all", or the like of "12-9f3a1c2b4d5e". */
json_t *path_as_json(struct node_path path);
bool path_in_text(const char *text, struct node_path *path);

struct step_run {
    size_t start;          /* in the tree's `steps` */
    const uint32_t *steps; /* the same, once all are there */
    uint32_t count;
    uint32_t leaf; /* how many of them lead to the stack's innermost; UINT32_MAX if none do */
    int32_t frame; /* the depth in its trace of the first step, which may be no frame */
    enum side side;
    int64_t weight, objects;
    uint64_t trace, key; /* see stack_key */
    uint32_t node;       /* once the tree has grown: the last on its way that was opened */
    bool ends_there;
};

/* It starts zeroed but for the first group of members. */
struct stack_tree {
    struct tree_choice choice;
    struct node_path path; /* only the steps below this node are kept */
    uint32_t most_steps;   /* of each stack; 0 for all */

    struct tree tree; /* its root is the node at `path` */
    u32_vec trail;    /* the steps to that, if some stack has them */
    u32_vec steps;
    VEC(struct step_run) runs;
    struct frame_kinds kinds; /* of samples, unless two files are compared */

    struct objects *objects;
    enum side side;
    u32_vec name_by_method; /* 1 plus the name, for the side being read */
    u64_vec hash_by_name;
    byte_vec is_focus; /* by name */
    u32_vec stack;
};

/* The runs that pass through a node. */
struct branch {
    size_t first, end;
    uint32_t depth; /* below the root */
    uint32_t name;
    int64_t total[SIDES];
};

void stack_tree_free(struct stack_tree *stacks);
#define AUTO_STACK_TREE CLEANUP(stack_tree_free)

/* Reads the stacks that pass the filters: those of `old` too, unless it is NULL. */
bool stack_tree_read(struct stack_tree *stacks, struct workspace *workspace, struct workspace *old,
                     const struct profile_kind *kind, const char *const *filters,
                     struct error *err);
/* In place of that: whether any stack leads to `path`. */
bool stack_tree_has_path(struct stack_tree *stacks, struct workspace *workspace,
                         const struct profile_kind *kind, struct error *err);
/* If all runs begin with one step, moves the root down to it. */
void stack_tree_descend(struct stack_tree *stacks, struct error *err);

struct branch root_branch(const struct stack_tree *stacks);
/* Finds a branch's children in turn. `child` starts zeroed. */
bool next_child(const struct stack_tree *stacks, const struct branch *parent, struct branch *child);
/* How the method of a branch was running. */
struct kind_counts kinds_of_branch(const struct stack_tree *stacks, const struct branch *branch);
struct node_path path_below(const struct stack_tree *stacks, struct node_path path, uint32_t name);

/* Adds to `tree` at least the nodes that tree_json keeps, and counts the others as omitted. */
bool stack_tree_grow(struct stack_tree *stacks, struct error *err);
