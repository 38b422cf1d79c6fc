#include "report/figures/stack_tree.h"

#include <inttypes.h>
#include <string.h>

#include "base/pattern.h"
#include "base/sort.h"

enum { HASH_DIGITS = 12 };

json_t *path_as_json(struct node_path path) {
    return path.depth ? json_sprintf("%" PRIu32 "-%0*" PRIx64, path.depth, HASH_DIGITS, path.hash)
                      : json_string("all");
}

bool path_in_text(const char *text, struct node_path *path) {
    size_t digits = strspn(text, "0123456789");
    *path = (struct node_path){0};
    if (digits > 9 || text[digits] != '-' || strlen(text + digits + 1) != HASH_DIGITS ||
        strspn(text + digits + 1, "0123456789abcdef") != HASH_DIGITS)
        return strcmp(text, "all") == 0;
    *path = (struct node_path){(uint32_t)strtoul(text, NULL, 10),
                               strtoull(text + digits + 1, NULL, 16)};
    return path->depth > 0;
}

struct node_path path_below(const struct stack_tree *stacks, struct node_path path, uint32_t name) {
    uint64_t hash = hash_add(path.hash, stacks->hash_by_name.items[name]);
    return (struct node_path){path.depth + 1, hash >> (64 - 4 * HASH_DIGITS)};
}

void stack_tree_free(struct stack_tree *stacks) {
    tree_free(&stacks->tree);
    frame_kinds_free(&stacks->kinds);
    VEC_FREE(stacks->trail);
    VEC_FREE(stacks->steps);
    VEC_FREE(stacks->runs);
    VEC_FREE(stacks->name_by_method);
    VEC_FREE(stacks->hash_by_name);
    VEC_FREE(stacks->is_focus);
    VEC_FREE(stacks->stack);
}

/* A path does not depend on whose code a method is, since rules may change that. */
static uint32_t name_of(struct stack_tree *stacks, enum node_kind kind, const char *text,
                        struct error *err) {
    uint32_t name = tree_name(&stacks->tree, kind, text, err);
    bool is_method = kind == NODE_LIBRARY || kind == NODE_APPLICATION;
    const char *focus = stacks->choice.focus;
    if (name == stacks->hash_by_name.count &&
        VEC_PUSH(stacks->hash_by_name, err, hash_add_text(is_method ? 0 : kind, text)))
        (void)VEC_PUSH(stacks->is_focus, err, is_method && focus && pattern_matches(focus, text));
    return name;
}

static uint32_t method_name(struct stack_tree *stacks, const struct stack_frame *frame,
                            struct error *err) {
    while (stacks->name_by_method.count <= frame->method_number)
        if (!VEC_PUSH(stacks->name_by_method, err, 0))
            return MAP_MISSING;
    uint32_t *known = &stacks->name_by_method.items[frame->method_number];
    if (!*known)
        *known = 1 + name_of(stacks, node_kind_of(stacks->objects, frame->class_name),
                             frame->method, err);
    return *known - 1;
}

/* Puts the steps in `stacks->stack`, after a place that is left for the thread. */
static bool spell(struct stack_tree *stacks, const struct weighted_stack *stack,
                  struct error *err) {
    stacks->stack.count = 0;
    if (!VEC_RESERVE(stacks->stack, stack->depth + 2, err))
        return false;
    uint32_t *steps = stacks->stack.items + 1;
    size_t count = stack->depth + (stack->class_name || !stack->depth), last = count - 1;
    bool is_inverted = stacks->choice.is_inverted;
    for (size_t i = 0; i < stack->depth; i++)
        steps[is_inverted ? last - i : i] =
            method_name(stacks, stack->frames[stack->depth - 1 - i], err);
    if (count > stack->depth)
        steps[is_inverted ? 0 : last] = stack->class_name
                                            ? name_of(stacks, NODE_CLASS, stack->class_name, err)
                                            : name_of(stacks, NODE_LIBRARY, "<empty trace>", err);
    stacks->stack.count = 1 + count;
    return !error_is_set(err);
}

/* Finds where in `stacks->stack` the run starts, and its leaf. A method that recurs is taken where
 * it comes first, so that no stack counts twice. False if the stack has no place in the tree. */
static bool find_start(struct stack_tree *stacks, const struct weighted_stack *stack,
                       struct step_run *run, struct error *err) {
    uint32_t *steps = stacks->stack.items;
    size_t at = 1, end = stacks->stack.count, leaf = stacks->choice.is_inverted ? 1 : end - 1;
    while (stacks->choice.focus && at < end && !stacks->is_focus.items[steps[at]])
        at++;
    if (at == end)
        return false;
    bool has_leaf = leaf >= at;
    if (stacks->choice.is_by_thread && stack->thread)
        steps[--at] = name_of(stacks, NODE_THREAD, stack->thread, err);
    if (error_is_set(err) || end - at < stacks->path.depth)
        return false;
    struct node_path path = {0};
    while (path.depth < stacks->path.depth)
        path = path_below(stacks, path, steps[at++]);
    run->start = at;
    run->frame = stacks->choice.is_inverted ? (int32_t)at - 1 : (int32_t)stack->depth - (int32_t)at;
    run->leaf = has_leaf && leaf + 1 >= at ? (uint32_t)(leaf + 1 - at) : UINT32_MAX;
    return path.hash == stacks->path.hash;
}

static bool append_steps(u32_vec *to, const uint32_t *steps, size_t count, struct error *err) {
    if (!VEC_RESERVE(*to, count + 1, err))
        return false;
    memcpy(to->items + to->count, steps, count * sizeof *steps);
    to->count += count;
    return true;
}

static bool add_stack(void *context, const struct weighted_stack *stack, struct error *err) {
    struct stack_tree *stacks = context;
    struct step_run run = {.side = stacks->side,
                           .weight = stack->weight,
                           .objects = stack->values[0],
                           .trace = stack->trace,
                           .key = stack_key(stack)};
    if (!spell(stacks, stack, err) || !find_start(stacks, stack, &run, err))
        return !error_is_set(err);
    const uint32_t *steps = stacks->stack.items + run.start;
    run.count = (uint32_t)min_u64(stacks->stack.count - run.start,
                                  stacks->most_steps ? stacks->most_steps : UINT32_MAX);
    run.start = stacks->steps.count;
    return (stacks->runs.count ||
            append_steps(&stacks->trail, steps - stacks->path.depth, stacks->path.depth, err)) &&
           append_steps(&stacks->steps, steps, run.count, err) && VEC_PUSH(stacks->runs, err, run);
}

static bool add_first_stack(void *context, const struct weighted_stack *stack, struct error *err) {
    return add_stack(context, stack, err) && !((struct stack_tree *)context)->runs.count;
}

static uint32_t shared_steps(const struct step_run *a, const struct step_run *b) {
    uint32_t shared = 0;
    while (shared < a->count && shared < b->count && a->steps[shared] == b->steps[shared])
        shared++;
    return shared;
}

/* Any order will do that has a run before the longer ones that start with it. Among equals the
 * heaviest comes first. */
static int by_steps(const void *left, const void *right) {
    const struct step_run *a = left, *b = right;
    int order = memcmp(a->steps, b->steps, min_u64(a->count, b->count) * sizeof *a->steps);
    order = order ? order : compare_u64(a->count, b->count);
    order = order ? order : compare_u64((uint64_t)b->weight, (uint64_t)a->weight);
    return order ? order : compare_u64(a->trace, b->trace);
}

static bool start(struct stack_tree *stacks, struct workspace *workspace, struct error *err) {
    stacks->objects = workspace->objects;
    return tree_start(&stacks->tree, err) && VEC_PUSH(stacks->hash_by_name, err, 0) &&
           VEC_PUSH(stacks->is_focus, err, false); /* for the root's name */
}

bool stack_tree_read(struct stack_tree *stacks, struct workspace *workspace, struct workspace *old,
                     const struct profile_kind *kind, const char *const *filters,
                     struct error *err) {
    stacks->tree.compares = old != NULL;
    if (!start(stacks, workspace, err) ||
        (!old && profile_is_of_samples(kind) &&
         !frame_kinds_read(&stacks->kinds, workspace->db, kind == &native_kind, err)) ||
        !stacks_each_cached(&workspace->stacks, workspace->db, kind, filters, add_stack, stacks,
                            err))
        return false;
    stacks->side = OLD;
    stacks->name_by_method.count = 0;
    if (old && !stacks_each_cached(&old->stacks, old->db, kind, filters, add_stack, stacks, err))
        return false;
    for (size_t i = 0; i < stacks->runs.count; i++)
        stacks->runs.items[i].steps = stacks->steps.items + stacks->runs.items[i].start;
    VEC_SORT(stacks->runs, by_steps);
    return true;
}

bool stack_tree_has_path(struct stack_tree *stacks, struct workspace *workspace,
                         const struct profile_kind *kind, struct error *err) {
    return start(stacks, workspace, err) &&
           stacks_each_cached(&workspace->stacks, workspace->db, kind,
                              (const char *[FILTER_LIMIT]){NULL}, add_first_stack, stacks, err) &&
           stacks->runs.count;
}

void stack_tree_descend(struct stack_tree *stacks, struct error *err) {
    struct branch root = root_branch(stacks), child = {0};
    if (!next_child(stacks, &root, &child) || child.first != root.first || child.end != root.end ||
        !VEC_PUSH(stacks->trail, err, child.name))
        return;
    stacks->path = path_below(stacks, stacks->path, child.name);
    for (size_t i = 0; i < stacks->runs.count; i++) {
        struct step_run *run = &stacks->runs.items[i];
        run->steps++;
        run->count--;
        run->frame += stacks->choice.is_inverted ? 1 : -1;
        run->leaf -= run->leaf != UINT32_MAX;
    }
}

struct branch root_branch(const struct stack_tree *stacks) {
    struct branch root = {.end = stacks->runs.count};
    root.name = stacks->trail.count ? stacks->trail.items[stacks->trail.count - 1] : 0;
    for (size_t i = 0; i < root.end; i++)
        add_weight(&root.total[stacks->runs.items[i].side], stacks->runs.items[i].weight);
    return root;
}

bool next_child(const struct stack_tree *stacks, const struct branch *parent,
                struct branch *child) {
    const struct step_run *runs = stacks->runs.items;
    size_t at = child->end ? child->end : parent->first;
    while (at < parent->end && runs[at].count == parent->depth)
        at++;
    if (at == parent->end)
        return false;
    *child = (struct branch){at, at, parent->depth + 1, runs[at].steps[parent->depth]};
    for (; at < parent->end && runs[at].steps[parent->depth] == child->name; at++)
        add_weight(&child->total[runs[at].side], runs[at].weight);
    child->end = at;
    return true;
}

struct kind_counts kinds_of_branch(const struct stack_tree *stacks, const struct branch *branch) {
    struct kind_counts counts = {0};
    int64_t steps = ((int64_t)branch->depth - 1) * (stacks->choice.is_inverted ? 1 : -1);
    if (!stacks->kinds.stacks.count || tree_kind(&stacks->tree, branch->name) == NODE_THREAD)
        return counts;
    for (size_t i = branch->first; i < branch->end; i++) {
        const struct step_run *run = &stacks->runs.items[i];
        frame_kinds_add(&stacks->kinds, run->trace, (size_t)(run->frame + steps), &counts);
    }
    return counts;
}

/* The nodes that have yet to be opened, as a binary heap with the best ranked on top. */
struct frontier {
    VEC(struct branch) branches; /* by node */
    VEC(struct ranked_node) heap;
};

static void frontier_free(struct frontier *frontier) {
    VEC_FREE(frontier->branches);
    VEC_FREE(frontier->heap);
}

static void push(struct frontier *frontier, struct ranked_node node, struct error *err) {
    if (!VEC_PUSH(frontier->heap, err, node))
        return;
    struct ranked_node *heap = frontier->heap.items;
    size_t at = frontier->heap.count - 1;
    for (; at && compare_ranks(&node, &heap[(at - 1) / 2]) < 0; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = node;
}

static uint32_t pop(struct frontier *frontier) {
    struct ranked_node *heap = frontier->heap.items, top = heap[0];
    size_t count = --frontier->heap.count, at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && compare_ranks(&heap[child + 1], &heap[child]) < 0;
        if (compare_ranks(&heap[count], &heap[child]) < 0)
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return top.node;
}

/* Gives the tree's newest node the weights of its branch. */
static void fill(struct stack_tree *stacks, struct frontier *frontier, const struct branch *branch,
                 struct error *err) {
    uint32_t number = (uint32_t)stacks->tree.nodes.count - 1;
    struct tree_node *node = &stacks->tree.nodes.items[number];
    node->name = branch->name;
    memcpy(node->total, branch->total, sizeof node->total);
    for (size_t i = branch->first; i < branch->end; i++) {
        const struct step_run *run = &stacks->runs.items[i];
        if (run->count > branch->depth)
            break;
        add_weight(run->side == NEW ? &node->self : &node->old_self, run->weight);
    }
    if (VEC_PUSH(frontier->branches, err, *branch))
        push(frontier, tree_rank(&stacks->tree, number), err);
}

/* Each run adds the steps that it does not share with the one before it. */
static size_t count_nodes(const struct stack_tree *stacks) {
    const struct step_run *runs = stacks->runs.items;
    size_t count = 1;
    for (size_t i = 0; i < stacks->runs.count; i++)
        count += runs[i].count - (i ? shared_steps(&runs[i - 1], &runs[i]) : 0);
    return count;
}

bool stack_tree_grow(struct stack_tree *stacks, struct error *err) {
    CLEANUP(frontier_free) struct frontier frontier = {0};
    struct branch root = root_branch(stacks);
    fill(stacks, &frontier, &root, err);
    for (size_t opened = 0; opened < MAX_DRAWN_NODES && frontier.heap.count; opened++) {
        uint32_t node = pop(&frontier);
        struct branch parent = frontier.branches.items[node], child = {0};
        stacks->tree.nodes.items[node].frame_kinds = kinds_of_branch(stacks, &parent);
        for (size_t i = parent.first; i < parent.end; i++) {
            stacks->runs.items[i].node = node;
            stacks->runs.items[i].ends_there = stacks->runs.items[i].count == parent.depth;
        }
        while (!error_is_set(err) && next_child(stacks, &parent, &child) &&
               VEC_PUSH(stacks->tree.nodes, err, (struct tree_node){node}))
            fill(stacks, &frontier, &child, err);
    }
    stacks->tree.has_frame_kinds = stacks->kinds.stacks.count > 0;
    stacks->tree.omitted = (int64_t)(count_nodes(stacks) - stacks->tree.nodes.count);
    return !error_is_set(err);
}
