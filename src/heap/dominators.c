/* The first half of finding dominators: a depth-first walk, and each join's semidominator, as
 * Lengauer and Tarjan define it. It is an ancestor in the walk, so its depth stands for it. A node
 * with one holder has that for its semidominator, and can lower no other's, so it is left out: here
 * a vertex is a join's number in the order of the walk. Vertex 0 is node 0. retained.c has the
 * second half. Both take O(m log n) for any graph, and do not recurse. */
#include "base/packed.h"
#include "heap/edges.h"

enum { LOOK_AHEAD = 16 };

struct vertex {
    uint32_t ancestor; /* the nearest join above it; compression moves it up */
    uint32_t least;    /* its join; once it is done, the least semidominator up to `ancestor` */
};

struct spanning_tree {
    VEC(struct vertex) vertices;
    struct packed from, to; /* of the edges that may lead from a later vertex to an earlier */
};

struct pending_edge {
    uint32_t to, join, depth; /* the depth is that of its holder */
    uint16_t via;
    uint8_t strength; /* of the weakest edge on the way */
};

/* A node on the way from the roots to where the walk is. */
struct level {
    uint32_t first_vertex; /* it is an ancestor of this one, and of all later ones so far */
    uint32_t vertex;       /* the nearest at or above it */
};

struct walk {
    struct heap *heap;
    struct spanning_tree *tree;
    VEC(struct pending_edge) pending;
    VEC(struct level) levels;
    uint32_t depth;
    uint8_t strength;
    struct error *err;
};

/* Only joins get a mark. */
static ALWAYS_INLINE bool was_met(const struct heap *heap, uint32_t node) {
    return word_has(&joins_word(&heap->joins, node)->marks, node);
}

/* An edge counts only if it is as strong as its target's best path: a weak reference, or an object
 * that is itself only weakly held, does not keep alive what is held strongly. MAT counts all. */
static ALWAYS_INLINE bool push_edge(void *context, struct edge edge) {
    struct walk *walk = context;
    const struct heap *heap = walk->heap;
    uint8_t weakest = edge.strength > walk->strength ? edge.strength : walk->strength;
    if (UNLIKELY(weakest != REACH_STRONG) && weakest != heap->reachability[edge.to] &&
        !heap->options.like_mat)
        return true;
    uint32_t join = joins_number(&heap->joins, edge.to);
    if (join != NO_JOIN)
        PREFETCH(&heap->join_depths[join]);
    if (!was_met(heap, edge.to))
        PREFETCH(&heap->table.all.items[edge.to]);
    uint16_t via = join == NO_JOIN ? via_of(heap, edge) : 0;
    return VEC_PUSH(walk->pending, walk->err,
                    (struct pending_edge){edge.to, join, walk->depth, via, weakest});
}

static ALWAYS_INLINE bool enter(struct walk *walk, struct pending_edge edge) {
    struct heap *heap = walk->heap;
    struct spanning_tree *tree = walk->tree;
    struct level level = {(uint32_t)tree->vertices.count, walk->levels.items[edge.depth].vertex};
    bool is_join = edge.join != NO_JOIN;
    if (is_join) {
        if (!VEC_PUSH(tree->vertices, walk->err, (struct vertex){level.vertex, edge.join}))
            return false;
        word_add(&joins_word(&heap->joins, edge.to)->marks, edge.to);
        level.vertex = level.first_vertex;
        heap->join_depths[edge.join] = (struct join_depth){level.vertex, edge.depth};
    }
    walk->levels.count = walk->depth = edge.depth + 1;
    walk->strength = edge.strength;
    progress_tick(heap->progress, heap->tour.count);
    struct tour_step step = {edge.to, walk->depth, edge.via, is_join};
    return VEC_PUSH(walk->levels, walk->err, level) && tour_add(&heap->tour, step, walk->err) &&
           for_each_edge(heap, edge.to, push_edge, walk);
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

/* Another way to a join. It starts at the two ends' common ancestor, or higher if a join on the way
 * from there has a higher one, which is not known yet. */
static ALWAYS_INLINE bool meet_again(struct walk *walk, struct pending_edge edge) {
    struct join_depth *join = &walk->heap->join_depths[edge.join];
    const struct level *levels = walk->levels.items;
    if (join->depth > edge.depth || levels[join->depth].first_vertex > join->vertex)
        join->depth =
            deepest_ancestor(levels, (uint32_t)min_u64(join->depth, edge.depth + 1), join->vertex);
    uint32_t from = levels[edge.depth].vertex;
    return from <= join->vertex || !join->depth ||
           (packed_push(&walk->tree->from, from, walk->err) &&
            packed_push(&walk->tree->to, join->vertex, walk->err));
}

/* The elements of a large array lie anywhere, but a collector puts what each holds right behind it.
 */
static ALWAYS_INLINE void look_ahead(const struct walk *walk, uint32_t depth) {
    enum { NEAR = 2, FAR = 4, LINE = 64, NODE_LINES = 5, EDGE_LINES = 4 };
    const struct heap *heap = walk->heap;
    const struct pending_edge *next = walk->pending.items + walk->pending.count;
    if (walk->pending.count < LOOK_AHEAD || next[-LOOK_AHEAD].depth != depth)
        return;
    for (size_t i = 0; i < NODE_LINES; i++)
        PREFETCH_PAST(&heap->table.all.items[next[-FAR].to], i * LINE);
    PREFETCH(joins_word(&heap->joins, next[-FAR].to));
    PREFETCH(&heap->joins.ranks[next[-FAR].to / 64]);
    if (next[-FAR].join != NO_JOIN)
        PREFETCH(&heap->join_depths[next[-FAR].join]);
    uint64_t edge = edges_start(heap, next[-NEAR].to);
    for (size_t i = 0; i < EDGE_LINES; i++)
        PREFETCH_PAST(&heap->targets[edge], i * LINE);
    PREFETCH(&heap->slots.items[edge]);
    PREFETCH_PAST(&heap->slots.items[edge], LINE);
}

static bool walk_depth_first(struct walk *walk) {
    joins_clear_marks(&walk->heap->joins);
    if (!VEC_PUSH(walk->tree->vertices, walk->err, (struct vertex){0}) ||
        !VEC_PUSH(walk->levels, walk->err, (struct level){0}) ||
        !for_each_edge(walk->heap, NO_NODE, push_edge, walk))
        return false;
    while (walk->pending.count) {
        struct pending_edge edge = walk->pending.items[--walk->pending.count];
        look_ahead(walk, edge.depth);
        if (was_met(walk->heap, edge.to) ? !meet_again(walk, edge) : !enter(walk, edge))
            return false;
    }
    return true;
}

struct spanning_tree *heap_span(struct heap *heap, struct error *err) {
    progress_phase(heap->progress, "Walking the graph", PROGRESS_OBJECTS, heap->nodes);
    struct spanning_tree *tree = allocate(sizeof *tree, err);
    struct walk walk = {heap, tree, .strength = REACH_STRONG, .err = err};
    bool ok = tree && BIG_NEW(heap->join_depths, heap->joins.count, err) &&
              VEC_RESERVE(tree->vertices, (size_t)heap->joins.count + 1, err) &&
              walk_depth_first(&walk);
    VEC_FREE(walk.pending);
    VEC_FREE(walk.levels);
    VEC_FREE(heap->slots);
    if (ok)
        return tree;
    spanning_tree_free(tree);
    return NULL;
}

void spanning_tree_free(struct spanning_tree *tree) {
    if (!tree)
        return;
    VEC_FREE(tree->vertices);
    packed_free(&tree->from);
    packed_free(&tree->to);
    free(tree);
}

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
