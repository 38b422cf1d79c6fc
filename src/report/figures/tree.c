#include "report/figures/tree.h"

#include <string.h>

#include "format/names.h"
#include "objects/origins.h"

bool tree_start(struct tree *tree, struct error *err) {
    uint32_t name = tree_name(tree, NODE_THREAD, "all", err);
    return name != MAP_MISSING && VEC_PUSH(tree->nodes, err, (struct tree_node){.name = name});
}

void tree_free(struct tree *tree) {
    VEC_FREE(tree->nodes);
    map_free(&tree->children);
    interner_free(&tree->names);
}

enum node_kind node_kind_of(struct objects *objects, const char *class_name) {
    return class_name[0] != '<' && tier_of_name(objects, class_name) == TIER_APPLICATION
               ? NODE_APPLICATION
               : NODE_LIBRARY;
}

uint32_t tree_name(struct tree *tree, enum node_kind kind, const char *text, struct error *err) {
    AUTO_FREE char *stable = tree->compares ? stable_name(text, err) : NULL;
    AUTO_FREE char *key = allocate_text(err, "%d%s", (int)kind, stable ? stable : text);
    return key ? interner_add(&tree->names, key, strlen(key), err) : MAP_MISSING;
}

uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t name, struct error *err) {
    if (parent == MAP_MISSING || name == MAP_MISSING)
        return MAP_MISSING;
    uint64_t key = (uint64_t)parent << 32 | name;
    uint32_t node = map_get(&tree->children, key);
    if (node != MAP_MISSING)
        return node;
    node = (uint32_t)tree->nodes.count;
    return VEC_PUSH(tree->nodes, err, (struct tree_node){parent, name}) &&
                   map_put(&tree->children, key, node, err)
               ? node
               : MAP_MISSING;
}

/* A tie goes to the earlier node, so a parent always ranks before its children. */
int compare_ranks(const void *a, const void *b) {
    const struct ranked_node *first = a, *second = b;
    return first->share != second->share ? (first->share < second->share ? 1 : -1)
                                         : compare_u64(first->node, second->node);
}

struct ranked_node tree_rank(const struct tree *tree, uint32_t node) {
    struct ranked_node rank = {.node = node};
    for (enum side side = 0; side < SIDES; side++) {
        double whole = (double)tree->nodes.items[TREE_ROOT].total[side];
        double share = whole > 0 ? (double)tree->nodes.items[node].total[side] / whole : 0;
        rank.share = share > rank.share ? share : rank.share;
    }
    return rank;
}

static struct ranked_node *rank_nodes(const struct tree *tree, struct error *err) {
    const struct tree_node *nodes = tree->nodes.items;
    struct ranked_node *ranks = allocate(tree->nodes.count * sizeof *ranks, err);
    for (uint32_t node = 0; ranks && node < tree->nodes.count; node++) {
        ranks[node] = tree_rank(tree, node);
        /* Sums that overflowed in a forged file must not put a child before its parent. */
        if (ranks[node].share > ranks[nodes[node].parent].share)
            ranks[node].share = ranks[nodes[node].parent].share;
    }
    if (ranks)
        qsort(ranks, tree->nodes.count, sizeof *ranks, compare_ranks);
    return ranks;
}

json_t *tree_json(const struct tree *tree, u32_vec *drawn, struct error *err) {
    AUTO_FREE struct ranked_node *ranks = rank_nodes(tree, err);
    AUTO_FREE uint32_t *node_place = allocate(tree->nodes.count * sizeof *node_place, err);
    AUTO_FREE uint32_t *name_place = allocate(tree->names.keys.count * sizeof *name_place, err);
    size_t kept = min_u64(tree->nodes.count, MAX_DRAWN_NODES);
    if (!ranks || !node_place || !name_place || (drawn && !VEC_RESERVE(*drawn, kept, err)))
        return NULL;
    json_t *names = json_array(), *kinds = json_array(), *nodes = json_array();
    json_t *frame_kinds = tree->has_frame_kinds ? json_array() : NULL;
    for (uint32_t place = 0; place < kept; place++) {
        const struct tree_node *node = &tree->nodes.items[ranks[place].node];
        node_place[ranks[place].node] = place;
        if (drawn)
            drawn->items[drawn->count++] = ranks[place].node;
        if (!name_place[node->name]) { /* counts from 1 */
            json_array_append_new(kinds, json_integer(tree_kind(tree, node->name)));
            json_array_append_new(names, json_string(tree_text(tree, node->name)));
            name_place[node->name] = (uint32_t)json_array_size(names);
        }
        const int64_t numbers[] = {node_place[node->parent], name_place[node->name] - 1,
                                   node->total[NEW],         node->self,
                                   node->total[OLD],         node->old_self};
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            json_array_append_new(nodes, json_integer(numbers[i]));
        for (enum frame_kind kind = FRAME_INTERPRETED; frame_kinds && kind <= FRAME_NATIVE; kind++)
            json_array_append_new(frame_kinds, json_integer(node->frame_kinds.of[kind]));
    }
    return json_pack("{so so so so* sI}", "names", names, "kinds", kinds, "nodes", nodes,
                     "frameKinds", frame_kinds, "omitted",
                     (json_int_t)(tree->nodes.count - kept) + tree->omitted);
}
