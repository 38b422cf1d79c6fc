#include "heap/spanning_tree.h"

enum { PREFETCHED_MOVES = 256 };

struct spanning_tree *spanning_tree_new(struct heap *heap, struct error *err) {
    struct spanning_tree *tree = allocate(sizeof *tree, err);
    if (tree && BIG_NEW(heap->join_depths, heap->joins.count, err) &&
        BIG_NEW(tree->gaps, (size_t)heap->joins.count + 1, err)) {
        tree->vertex_count = 1;
        return tree;
    }
    spanning_tree_free(tree);
    return NULL;
}

void spanning_tree_free(struct spanning_tree *tree) {
    if (!tree)
        return;
    big_free(tree->gaps);
    VEC_FREE(tree->far_ancestors);
    VEC_FREE(tree->levels);
    cross_edges_free(&tree->edges);
    free(tree);
}

/* The deepest level before `end` that is an ancestor of the vertex. Level 0 always is. */
static uint32_t deepest_ancestor(const struct level *levels, uint32_t end, uint32_t vertex) {
    uint32_t low = end - 1;
    for (size_t stride = 1; levels[low].first_vertex > vertex; stride *= 2) {
        end = low;
        low -= (uint32_t)min_u64(low, stride);
    }
    while (end - low > 1) {
        uint32_t middle = low + (end - low) / 2;
        *(levels[middle].first_vertex > vertex ? &end : &low) = middle;
    }
    return low;
}

/* The new source is open, so it is above any later vertex. An earlier one is above it if that is
 * still open. */
static ALWAYS_INLINE bool add_cross_edge(struct spanning_tree *tree, struct cross_edge edge,
                                         struct error *err) {
    struct cross_edge *slot = &tree->edges.recent[edge.to % RECENT_EDGES], last = *slot;
    if (last.to == edge.to && edge.from <= last.from)
        return true;
    *slot = edge;
    return (last.to == edge.to && last.depth <= edge.depth &&
            tree->levels.items[last.depth].vertex == last.from) ||
           cross_edges_keep(&tree->edges, last, err);
}

/* Another way to a join. It starts at the two ends' common ancestor, or higher if a join on the way
 * from there has a higher one, which is not known yet. */
static ALWAYS_INLINE bool meet_again(struct spanning_tree *tree, struct join_depth *join,
                                     uint32_t depth, struct error *err) {
    const struct level *levels = tree->levels.items;
    if (join->depth > depth || levels[join->depth].first_vertex > join->vertex)
        join->depth =
            deepest_ancestor(levels, (uint32_t)min_u64(join->depth, depth + 1), join->vertex);
    uint32_t from = levels[depth].vertex;
    return from <= join->vertex || !join->depth ||
           add_cross_edge(tree, (struct cross_edge){from, join->vertex, depth}, err);
}

static ALWAYS_INLINE void enter(struct spanning_tree *tree, struct heap *heap, struct move move) {
    struct level level = {tree->vertex_count, tree->levels.items[move.depth].vertex};
    if (move.arrival == AT_NEW_JOIN) {
        uint32_t join = joins_number(&heap->joins, move.to);
        uint32_t gap = tree->vertex_count - level.vertex;
        tree->gaps[tree->vertex_count++] = (uint8_t)min_u64(gap, FAR_ANCESTOR);
        tree->far_ancestors.items[tree->far_ancestors.count] = level.vertex;
        tree->far_ancestors.count += gap >= FAR_ANCESTOR;
        level.vertex = level.first_vertex;
        heap->join_depths[join] = (struct join_depth){level.vertex, move.depth};
    }
    tree->levels.items[move.depth + 1] = level;
}

/* The joins are looked up ahead in loops of their own, where the cache misses overlap. */
static void prefetch_joins(const struct heap *heap, const struct move *moves, size_t count) {
    uint32_t nodes[PREFETCHED_MOVES];
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        nodes[found] = moves[i].to;
        found += moves[i].arrival != AT_OWN_NODE;
    }
    for (size_t i = 0; i < found; i++)
        PREFETCH(&heap->join_depths[joins_number(&heap->joins, nodes[i])]);
}

bool spanning_tree_add(struct spanning_tree *tree, struct heap *heap, const struct move *moves,
                       size_t count, struct error *err) {
    bool ok = VEC_RESERVE(tree->levels, (size_t)heap->tour.last.depth + count + 1, err) &&
              VEC_RESERVE(tree->far_ancestors, count, err) && tour_reserve(&heap->tour, count, err);
    struct tour tour = heap->tour; /* a copy stays in registers */
    for (size_t i = 0; ok && i < count; i++) {
        struct move move = moves[i];
        if (i % PREFETCHED_MOVES == 0)
            prefetch_joins(heap, moves + i, min_u64(PREFETCHED_MOVES, count - i));
        if (move.arrival == AT_OLD_JOIN) {
            struct join_depth *join = &heap->join_depths[joins_number(&heap->joins, move.to)];
            ok = meet_again(tree, join, move.depth, err);
            continue;
        }
        enter(tree, heap, move);
        tour_add(&tour, (struct tour_step){move.to, move.depth + 1, move.via,
                                           move.arrival == AT_NEW_JOIN});
    }
    heap->tour = tour;
    return ok;
}
