/* One thread's calls since they were last moved into the profile: a node for each calling context.
 * A context is active at most once, so the path to `current` is the thread's stack. No lock. */
#pragma once

#include "agent/profile/profile.h"

enum { CALL_ROOT = 0, NOT_DELEGATING = -1 };

struct call_node {
    uint64_t calls, self_ns;
    uint32_t parent, method, depth;
    uint32_t last_child;  /* the one that was entered last, or CALL_ROOT */
    int32_t delegates_to; /* the class whose constructor this constructor is calling */
};

/* Starts zeroed. */
struct call_tree {
    struct call_node *nodes;
    uint32_t count, capacity, current;
    struct map children; /* by parent and method */
    uint64_t last_ns;
};

/* Gives the time since the last event to the current method, less what the probe took. */
static inline void call_tree_advance(struct call_tree *tree, uint64_t now_ns, uint64_t probe_ns) {
    if (tree->current != CALL_ROOT && now_ns > tree->last_ns + probe_ns)
        tree->nodes[tree->current].self_ns += now_ns - tree->last_ns - probe_ns;
    tree->last_ns = now_ns;
}

static inline uint32_t call_tree_depth(const struct call_tree *tree) {
    return tree->current == CALL_ROOT ? 0 : tree->nodes[tree->current].depth;
}

/* False, and nothing changes, without memory. */
bool call_tree_enter(struct call_tree *tree, uint32_t method);
/* Leaves the call at `depth`, counted from 1, and any inside it. */
static inline void call_tree_leave(struct call_tree *tree, uint32_t depth) {
    while (call_tree_depth(tree) >= depth) {
        tree->nodes[tree->current].delegates_to = NOT_DELEGATING;
        tree->current = tree->nodes[tree->current].parent;
    }
}

struct call_method {
    uint32_t frame;  /* in the profile */
    uint32_t family; /* a small number that overloads share, as they share a row in reports */
};

struct call_target {
    struct profile *profile;
    uint32_t thread; /* or NOT_RECORDED */
    struct call_method (*describe)(uint32_t method);
    u32_vec *active; /* room to count in, by family; all zero between calls */
};

/* Adds the counts to the profile's TALLY_CALLS. */
void call_tree_add_to(const struct call_tree *tree, const struct call_target *target);
/* Keeps only the calls that are active, with no counts. */
void call_tree_clear(struct call_tree *tree);
void call_tree_free(struct call_tree *tree);
