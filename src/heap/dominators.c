/* Finds each join's semidominator, as Lengauer and Tarjan define it. That is an ancestor in the
 * depth-first walk, so its depth stands for it. retained.c gets the dominators from these. Both
 * take O(m log n) for any graph, and do not recurse. */
#include "heap/spanning_tree.h"

enum { LOOK_AHEAD = 16 };

/* The least semidominator on the path from `v` up to the last vertex after `current`. The path is
 * reversed on the way up and compressed on the way down, so no stack is needed. */
static ALWAYS_INLINE uint32_t eval(struct vertex *all, uint32_t v, uint32_t current) {
    uint32_t below = 0;
    while (all[v].ancestor > current) {
        uint32_t above = all[v].ancestor;
        all[v].ancestor = below;
        below = v;
        v = above;
    }
    struct vertex top = all[v];
    while (below) {
        uint32_t next = all[below].ancestor;
        top.least = (uint32_t)min_u64(top.least, all[below].least);
        all[below] = top;
        below = next;
    }
    return top.least;
}

/* A counting sort. Afterwards the sources of vertex v's edges end at ends[v]. */
static void sort_edges(const struct spanning_tree *tree, uint64_t *ends, uint32_t *sources) {
    uint64_t from[PACKED_BATCH], to[PACKED_BATCH];
    for (uint64_t first = 0; first < tree->to.count; first += PACKED_BATCH)
        for (size_t i = 0, count = packed_read(&tree->to, first, to); i < count; i++)
            ends[to[i] + 1]++;
    for (size_t v = 1; v < tree->vertices.count; v++)
        ends[v] += ends[v - 1];
    for (uint64_t first = 0; first < tree->to.count; first += PACKED_BATCH) {
        size_t count = packed_read(&tree->to, first, to);
        packed_read(&tree->from, first, from);
        for (size_t i = 0; i < count; i++)
            to[i] = ends[to[i]]++; /* in a loop of its own, so that the cache misses overlap */
        for (size_t i = 0; i < count; i++)
            sources[to[i]] = (uint32_t)from[i];
    }
}

/* Vertices are done in descending order, and each that is done counts as linked to its ancestor. */
static void find_semidominators(struct heap *heap, struct spanning_tree *tree, const uint64_t *ends,
                                const uint32_t *sources) {
    struct vertex *all = tree->vertices.items;
    for (uint32_t w = (uint32_t)tree->vertices.count - 1; w > 0; w--) {
        PREFETCH(&heap->join_depths[all[w - min_u64(w, LOOK_AHEAD)].least]);
        uint32_t *depth = &heap->join_depths[all[w].least].depth, least = *depth;
        for (uint64_t i = ends[w]; least && i-- > ends[w - 1];) {
            PREFETCH(&all[sources[i - min_u64(i, LOOK_AHEAD)]]);
            least = (uint32_t)min_u64(least, eval(all, sources[i], w));
        }
        all[w].least = *depth = least;
        progress_tick(heap->progress, tree->vertices.count - w);
    }
}

bool heap_dominate(struct heap *heap, struct spanning_tree *tree, struct error *err) {
    progress_phase(heap->progress, "Finding dominators", PROGRESS_OBJECTS, tree->vertices.count);
    AUTO_BIG uint64_t *ends = NULL;
    AUTO_BIG uint32_t *sources = NULL;
    bool ok = BIG_NEW(ends, tree->vertices.count + 1, err) && BIG_NEW(sources, tree->to.count, err);
    if (ok) {
        sort_edges(tree, ends, sources);
        packed_free(&tree->from);
        packed_free(&tree->to);
        find_semidominators(heap, tree, ends, sources);
    }
    spanning_tree_free(tree);
    return ok;
}
