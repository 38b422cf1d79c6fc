#include "agent/profile/call_tree.h"

enum { FIRST_CAPACITY = 8, NOTABLE_NS = 100000, SHALLOW = 8 };

static uint64_t child_key(uint32_t parent, uint32_t method) {
    return (uint64_t)parent << 32 | method;
}

/* Not a VEC: a program may have a million virtual threads, each with a few nodes. */
static bool make_room(struct call_tree *tree) {
    if (tree->count < tree->capacity)
        return true;
    uint32_t capacity = tree->capacity ? 2 * tree->capacity : FIRST_CAPACITY;
    struct call_node *nodes = realloc(tree->nodes, capacity * sizeof *nodes);
    if (!nodes)
        return false;
    if (!tree->count)
        nodes[tree->count++] = (struct call_node){.delegates_to = NOT_DELEGATING};
    tree->nodes = nodes;
    tree->capacity = capacity;
    return true;
}

static uint32_t find_child(struct call_tree *tree, uint32_t method) {
    uint64_t key = child_key(tree->current, method);
    uint32_t child = map_get(&tree->children, key);
    if (child != MAP_MISSING)
        return child;
    if (!make_room(tree) || !map_put(&tree->children, key, tree->count, &(struct error){0}))
        return CALL_ROOT;
    tree->nodes[tree->count] = (struct call_node){.parent = tree->current,
                                                  .method = method,
                                                  .depth = call_tree_depth(tree) + 1,
                                                  .delegates_to = NOT_DELEGATING};
    return tree->count++;
}

bool call_tree_enter(struct call_tree *tree, uint32_t method) {
    uint32_t child = tree->count ? tree->nodes[tree->current].last_child : CALL_ROOT;
    if (child == CALL_ROOT || tree->nodes[child].method != method) {
        if ((child = find_child(tree, method)) == CALL_ROOT)
            return false;
        tree->nodes[tree->current].last_child = child;
    }
    tree->nodes[child].calls++;
    tree->current = child;
    return true;
}

struct branch {
    uint64_t total_ns;
    uint32_t first_child, next_sibling;
    struct call_method method;
};

struct transfer {
    const struct call_tree *tree;
    const struct call_target *target;
    struct branch *branches; /* one for each node */
    struct profile_trace *trace;
};

/* A child comes after its parent, so one pass from the end sums the totals. */
static bool link_branches(const struct transfer *transfer) {
    u32_vec *active = transfer->target->active;
    for (uint32_t i = transfer->tree->count; i-- > 1;) {
        const struct call_node *node = &transfer->tree->nodes[i];
        struct branch *branch = &transfer->branches[i], *parent = &transfer->branches[node->parent];
        branch->method = transfer->target->describe(node->method);
        branch->total_ns += node->self_ns;
        branch->next_sibling = parent->first_child;
        parent->first_child = i;
        parent->total_ns += branch->total_ns;
        if (!VEC_RESERVE(*active, branch->method.family + 1u, &transfer->target->profile->error))
            return false;
    }
    return true;
}

static uint32_t trace_of_node(const struct transfer *transfer, uint32_t number) {
    struct profile *profile = transfer->target->profile;
    const struct call_node *nodes = transfer->tree->nodes;
    size_t affordable = profile_context_depth(profile, nodes[number].self_ns >= NOTABLE_NS);
    size_t depth = min_u64(nodes[number].depth, profile->settings.depth);
    bool is_short = depth > SHALLOW && depth > affordable;
    depth = is_short ? affordable : depth;
    transfer->trace->thread = transfer->target->thread;
    for (size_t i = 0; i < depth; i++, number = nodes[number].parent)
        transfer->trace->frames[i] = transfer->branches[number].method.frame;
    if (is_short) {
        transfer->trace->frames[depth++] = profile->truncated_frame;
        profile->shortened_stacks++;
    }
    return profile_trace(profile, transfer->trace, depth);
}

static void add_node(const struct transfer *transfer, uint32_t number, bool is_outermost) {
    const struct call_node *node = &transfer->tree->nodes[number];
    uint64_t total_ns = transfer->branches[number].total_ns;
    if (!node->calls && !total_ns)
        return;
    struct profile *profile = transfer->target->profile;
    struct tally_key key = {trace_of_node(transfer, number)};
    uint64_t *counts = profile_counts(profile, TALLY_CALLS, profile_row(profile, TALLY_CALLS, key));
    counts[COUNT_CALLS] += node->calls;
    counts[COUNT_SELF_NS] += node->self_ns;
    counts[COUNT_TOTAL_NS] += is_outermost ? total_ns : 0;
    counts[COUNT_NESTED_NS] += total_ns;
}

/* Depth first, to know which calls are inside another of their method. */
static void add_nodes(const struct transfer *transfer) {
    uint32_t *active = transfer->target->active->items;
    const struct branch *branches = transfer->branches;
    for (uint32_t at = branches[CALL_ROOT].first_child; at != CALL_ROOT;) {
        add_node(transfer, at, active[branches[at].method.family]++ == 0);
        uint32_t next = branches[at].first_child;
        for (; next == CALL_ROOT && at != CALL_ROOT; at = transfer->tree->nodes[at].parent) {
            active[branches[at].method.family]--;
            next = branches[at].next_sibling;
        }
        at = next;
    }
}

void call_tree_add_to(const struct call_tree *tree, const struct call_target *target) {
    if (tree->count <= 1)
        return;
    struct error *err = &target->profile->error;
    AUTO_FREE struct branch *branches = allocate(tree->count * sizeof *branches, err);
    size_t most_frames = min_u64(target->profile->settings.depth, tree->count);
    AUTO_FREE struct profile_trace *trace = allocate((most_frames + 1) * sizeof(uint32_t), err);
    struct transfer transfer = {tree, target, branches, trace};
    if (branches && trace && link_branches(&transfer))
        add_nodes(&transfer);
}

/* The active node at depth d has a number of at least d, so it can move down to d in place. */
void call_tree_clear(struct call_tree *tree) {
    if (!tree->count)
        return;
    struct call_node *nodes = tree->nodes;
    uint32_t depth = call_tree_depth(tree), next = CALL_ROOT;
    for (uint32_t at = tree->current; at != CALL_ROOT; next = at, at = nodes[at].parent)
        nodes[at].last_child = next;
    map_free(&tree->children);
    for (uint32_t i = 1; i <= depth; i++) {
        struct call_node node = nodes[next];
        next = node.last_child;
        nodes[i] = (struct call_node){
            .parent = i - 1, .method = node.method, .depth = i, .delegates_to = node.delegates_to};
        /* If this fails, the context gets a second node, and the two add up. */
        map_put(&tree->children, child_key(i - 1, node.method), i, &(struct error){0});
    }
    nodes[CALL_ROOT].last_child = CALL_ROOT;
    tree->current = depth;
    tree->count = depth + 1;
    uint32_t capacity = 2 * tree->count + FIRST_CAPACITY;
    if (capacity < tree->capacity && (nodes = realloc(nodes, capacity * sizeof *nodes))) {
        tree->nodes = nodes;
        tree->capacity = capacity;
    }
}

void call_tree_free(struct call_tree *tree) {
    free(tree->nodes);
    map_free(&tree->children);
    *tree = (struct call_tree){0};
}
