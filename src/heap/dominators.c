/* Finds each join's semidominator, as Lengauer and Tarjan define it. That is an ancestor in the
 * depth-first walk, so its depth stands for it. retained.c gets the dominators from these. Both
 * take O(m log n) for any graph, and do not recurse. */
#include "heap/spanning_tree.h"

enum { LOOK_AHEAD = 16 };

struct vertex {
    uint32_t ancestor; /* the nearest join above it; compression moves it up */
    uint32_t least;    /* its join; once it is done, the least semidominator up to `ancestor` */
};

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

/* They take their full width only now that the graph's edges are gone. */
static void fill_vertices(const struct heap *heap, const struct spanning_tree *tree,
                          struct vertex *all) {
    const uint32_t *far = tree->far_ancestors.items;
    for (uint32_t v = 1; v < tree->vertex_count; v++)
        all[v].ancestor = tree->gaps[v] == FAR_ANCESTOR ? *far++ : v - tree->gaps[v];
    for (uint32_t join = 0; join < heap->joins.count; join++)
        all[heap->join_depths[join].vertex].least = join;
}

/* Vertices are done in descending order, and each that is done counts as linked to its ancestor. */
static void find_semidominators(struct heap *heap, struct vertex *all, uint32_t count,
                                struct sorted_edges edges) {
    const uint64_t *ends = edges.ends;
    const uint32_t *sources = edges.sources;
    for (uint32_t w = count - 1; w > 0; w--) {
        PREFETCH(&heap->join_depths[all[w - min_u64(w, LOOK_AHEAD)].least]);
        uint32_t *depth = &heap->join_depths[all[w].least].depth, least = *depth;
        for (uint64_t i = ends[w]; least && i-- > ends[w - 1];) {
            PREFETCH(&all[sources[i - min_u64(i, LOOK_AHEAD)]]);
            least = (uint32_t)min_u64(least, eval(all, sources[i], w));
        }
        all[w].least = *depth = least;
        progress_tick(heap->progress, count - w);
    }
}

bool heap_dominate(struct heap *heap, struct spanning_tree *tree, struct error *err) {
    progress_phase(heap->progress, "Finding dominators", PROGRESS_OBJECTS, tree->vertex_count);
    CLEANUP(sorted_edges_free) struct sorted_edges edges = {0};
    AUTO_BIG struct vertex *all = NULL;
    bool ok = cross_edges_sort(&tree->edges, tree->vertex_count, &edges, err) &&
              BIG_NEW(all, tree->vertex_count, err);
    if (ok) {
        fill_vertices(heap, tree, all);
        find_semidominators(heap, all, tree->vertex_count, edges);
    }
    spanning_tree_free(tree);
    return ok;
}
