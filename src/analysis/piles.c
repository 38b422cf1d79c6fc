/* Goes down the stored dominator tree for as long as the memory stays together. Where it spreads
 * out, it has piled up. */
#include "analysis/piles.h"

#include <string.h>

enum {
    LEAST_BYTES = 4 << 20, /* a JVM's own start-up leaves less than this in any one place */
    FIRST_PERCENT = 10,    /* for a suspect that has none beside it */
    TOGETHER_PERCENT = 70,
};

struct finder {
    struct objects *objects;
    struct pile *piles;
    suspect_vec *suspects;
    uint64_t live_bytes;
};

/* What waits for a finalizer does not count as free: a backlog of those is a leak. */
static bool collector_may_free(struct objects *objects, uint32_t node) {
    enum reachability strength = strength_of(objects, node);
    return strength == REACH_SOFT || strength == REACH_WEAK || strength == REACH_PHANTOM;
}

/* From the last row up, so that children come before their parent. Until a row's own turn, its
 * `retained` sums what the collector may free below it. */
static void link_piles(struct finder *finder, const struct tables *tables) {
    finder->piles[0].row = tables->tree.items;
    for (uint32_t rank = (uint32_t)tables->tree.count; rank-- > 1;) {
        const struct tree_row *row = &tables->tree.items[rank];
        struct pile *pile = &finder->piles[rank], *parent = &finder->piles[row->parent];
        pile->row = row;
        pile->next_sibling = parent->first_child;
        parent->first_child = rank;
        if (row->retained >= finder->live_bytes / 1000)
            pile->node = node_of(finder->objects, row->id);
        uint64_t freed = collector_may_free(finder->objects, pile->node)
                             ? row->retained
                             : min_u64(pile->retained, row->retained);
        pile->retained = row->retained - freed;
        parent->retained += freed;
    }
}

static bool is_large(const struct finder *finder, uint64_t bytes, unsigned percent) {
    return bytes >= LEAST_BYTES && bytes * 100 >= finder->live_bytes * percent;
}

static bool has_role(struct finder *finder, uint32_t rank, enum role role) {
    return class_is(finder->objects, finder->piles[rank].row->cls, role);
}

static bool is_container(struct finder *finder, uint32_t rank) {
    return has_role(finder, rank, ROLE_COLLECTION) || has_role(finder, rank, ROLE_PART) ||
           finder->piles[rank].row->cls->is_array;
}

static uint32_t add_suspect(struct finder *finder, uint32_t rank, uint64_t objects,
                            uint64_t retained) {
    struct pile *pile = &finder->piles[rank];
    (void)PUSH(finder->objects, *finder->suspects,
               (struct suspect){SUSPECT_PLAIN, pile->node, objects, retained, .row = rank,
                                .parent_node = finder->piles[pile->row->parent].node});
    return pile->suspect = (uint32_t)finder->suspects->count;
}

/* An array or a node is better known as the collection that it is part of. */
static void add_container(struct finder *finder, uint32_t rank) {
    const struct pile *piles = finder->piles;
    for (uint32_t parent; (parent = piles[rank].row->parent) && is_container(finder, parent);
         rank = parent) {
        bool is_wrapped =
            collection_inside(finder->objects, piles[parent].node) == piles[rank].node;
        if (!is_wrapped && has_role(finder, rank, ROLE_COLLECTION))
            break;
    }
    add_suspect(finder, rank, 1, piles[rank].retained);
}

static bool are_alike(const struct pile *a, const struct pile *b) {
    return a->row->field == b->row->field && strcmp(a->row->cls->name, b->row->cls->name) == 0;
}

/* Large objects have rows of their own, so a group may be spread over several. */
static void add_group(struct finder *finder, uint32_t first, unsigned percent) {
    struct pile *piles = finder->piles;
    uint64_t objects = 0, retained = 0;
    for (uint32_t rank = first; rank; rank = piles[rank].next_sibling) {
        if (are_alike(&piles[rank], &piles[first])) {
            objects += piles[rank].row->objects;
            retained += piles[rank].retained;
        }
    }
    if (objects < 2 || !is_large(finder, retained, percent) ||
        class_described_by(finder->objects, piles[first].node))
        return;
    uint32_t suspect = add_suspect(finder, first, objects, retained);
    for (uint32_t rank = first; rank; rank = piles[rank].next_sibling)
        if (are_alike(&piles[rank], &piles[first]))
            piles[rank].suspect = suspect;
}

static void examine(struct finder *finder, uint32_t rank);

/* Several large loaders or threads of one class are one suspect. */
static bool has_large_twin(struct finder *finder, uint32_t rank) {
    const struct pile *piles = finder->piles;
    bool may_have = has_role(finder, rank, ROLE_LOADER) || has_role(finder, rank, ROLE_THREAD);
    for (uint32_t other = piles[rank].next_sibling; other && may_have;
         other = piles[other].next_sibling)
        if (are_alike(&piles[rank], &piles[other]) &&
            piles[other].retained * 2 >= piles[rank].retained)
            return true;
    return false;
}

static void examine_children(struct finder *finder, uint32_t parent) {
    const struct pile *piles = finder->piles;
    size_t before = finder->suspects->count;
    for (uint32_t rank = piles[parent].first_child; rank && piles[rank].node;
         rank = piles[rank].next_sibling) {
        unsigned percent =
            parent && finder->suspects->count > before ? LEAST_PERCENT : FIRST_PERCENT;
        if (piles[rank].suspect)
            continue;
        if (piles[rank].row->objects == 1 && is_large(finder, piles[rank].retained, percent) &&
            !has_large_twin(finder, rank))
            examine(finder, rank);
        else
            add_group(finder, rank, percent);
    }
}

/* For a row of one large object. The stored tree's depth bounds the recursion. */
static void examine(struct finder *finder, uint32_t rank) {
    const struct pile *pile = &finder->piles[rank], *child = &finder->piles[pile->first_child];
    size_t before = finder->suspects->count;
    if (is_container(finder, rank)) {
        if (pile->first_child && child->row->objects == 1 &&
            child->retained * 100 >= pile->retained * TOGETHER_PERCENT)
            examine(finder, pile->first_child);
        else
            add_container(finder, rank);
        return;
    }
    if (pile->row->folded <= 1 && !has_role(finder, rank, ROLE_STRING))
        examine_children(finder, rank);
    if (finder->suspects->count == before && !has_role(finder, rank, ROLE_LOADER))
        add_suspect(finder, rank, 1, pile->retained);
}

struct pile *find_piles(struct analysis *analysis, suspect_vec *suspects) {
    struct objects *objects = analysis->objects;
    const struct tables *tables = &analysis->tables;
    read_tree(&analysis->tables);
    struct finder finder = {objects, NULL, suspects,
                            objects_ok(objects) ? tables->tree.items[0].retained : 0};
    if (finder.live_bytes < LEAST_BYTES ||
        !BIG_NEW(finder.piles, tables->tree.count, &objects->error))
        return NULL;
    link_piles(&finder, tables);
    examine_children(&finder, 0);
    for (struct pile *pile = finder.piles + 1; pile < finder.piles + tables->tree.count; pile++)
        if (!pile->suspect && pile->retained)
            pile->suspect = finder.piles[pile->row->parent].suspect;
    return finder.piles;
}
