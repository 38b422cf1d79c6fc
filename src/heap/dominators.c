/* Lengauer and Tarjan's algorithm with path compression: O(m log n) for any graph, and without
 * recursion. Within this file a vertex is a node's number in depth-first order. Vertex 0 is node 0,
 * and is never in a list, so 0 also means "none". */
#include "base/sort.h"
#include "heap/edges.h"

enum { LOOK_AHEAD = 16 };

struct spanning_tree {
    uint32_t *vertex_of; /* for each node */
    u32_vec parent;      /* for each vertex */
    u64_vec other_edges; /* those outside the tree, as vertices: to << 32 | from */
};

struct walk {
    struct heap *heap;
    u64_vec stack; /* edges still to follow: the node they lead to << 32 | the vertex they leave */
    uint32_t *vertex_of;
    uint32_t vertex;
    uint8_t reachability; /* of that vertex */
    struct error *err;
};

/* An edge counts only if it is as strong as its target's best path: a weak reference, or an object
 * that is itself only weakly held, does not keep alive what is held strongly. MAT counts all. */
static ALWAYS_INLINE bool push_edge(void *context, uint32_t from, uint32_t to, uint16_t via UNUSED,
                                    uint8_t strength) {
    struct walk *walk = context;
    const struct heap *heap = walk->heap;
    uint8_t weakest = strength > walk->reachability ? strength : walk->reachability;
    if (to == from || (UNLIKELY(weakest != REACH_STRONG) && weakest != heap->reachability[to] &&
                       !heap->options.like_mat))
        return true;
    PREFETCH(&walk->vertex_of[to]);
    PREFETCH(&heap->edge_starts.items[to]);
    return VEC_PUSH(walk->stack, walk->err, (uint64_t)to << 32 | walk->vertex);
}

static ALWAYS_INLINE bool enter(struct walk *walk, struct spanning_tree *tree, uint32_t node,
                                uint32_t parent) {
    struct heap *heap = walk->heap;
    walk->vertex = walk->vertex_of[node] = (uint32_t)tree->parent.count;
    walk->reachability = heap->reachability[node];
    tree->parent.items[tree->parent.count++] = parent;
    progress_tick(heap->progress, walk->vertex);
    return for_each_edge(heap, node, push_edge, walk);
}

static bool walk_depth_first(struct walk *walk, struct spanning_tree *tree) {
    walk->vertex_of = tree->vertex_of;
    if (!enter(walk, tree, NO_NODE, 0))
        return false;
    while (walk->stack.count) {
        uint64_t edge = walk->stack.items[--walk->stack.count];
        uint32_t node = (uint32_t)(edge >> 32), from = (uint32_t)edge;
        uint64_t seen = walk->vertex_of[node];
        if (seen ? !VEC_PUSH(tree->other_edges, walk->err, seen << 32 | from)
                 : !enter(walk, tree, node, from))
            return false;
    }
    return true;
}

struct spanning_tree *heap_span(struct heap *heap, struct error *err) {
    progress_phase(heap->progress, "Walking the graph", PROGRESS_OBJECTS, heap->nodes);
    struct spanning_tree *tree = allocate(sizeof *tree, err);
    struct walk walk = {.heap = heap, .err = err};
    bool ok = tree && BIG_NEW(tree->vertex_of, heap->nodes, err) &&
              VEC_RESERVE(tree->parent, heap->nodes, err) && walk_depth_first(&walk, tree);
    VEC_FREE(walk.stack);
    VEC_FREE(heap->edge_via);
    if (ok)
        return tree;
    spanning_tree_free(tree);
    return NULL;
}

void spanning_tree_free(struct spanning_tree *tree) {
    if (!tree)
        return;
    big_free(tree->vertex_of);
    VEC_FREE(tree->parent);
    VEC_FREE(tree->other_edges);
    free(tree);
}

/* Vertices are done in descending order, and a done vertex is linked to its parent, so the forest
 * needs no array of its own. Two more arrays serve twice. */
struct forest {
    uint32_t *ancestor; /* the parent at first; compression moves it up */
    uint32_t *semi;
    uint32_t *best; /* done: least semi on the path to `ancestor`. Before: head of its bucket */
    uint32_t *idom; /* while the vertex is in a bucket: the next in that bucket */
};

/* The vertex of least semidominator on the path from `v` up to the last vertex above `current`.
 * The path is reversed on the way up and compressed on the way down, so no stack is needed. */
static uint32_t eval(const struct forest *forest, uint32_t v, uint32_t current) {
    uint32_t *ancestor = forest->ancestor, *best = forest->best;
    uint32_t below = 0;
    while (ancestor[v] > current) {
        uint32_t above = ancestor[v];
        ancestor[v] = below;
        below = v;
        v = above;
    }
    while (below) {
        uint32_t next = ancestor[below];
        if (forest->semi[best[v]] < forest->semi[best[below]])
            best[below] = best[v];
        ancestor[below] = ancestor[v];
        v = below;
        below = next;
    }
    return best[v];
}

/* Each vertex whose semidominator is `w` learns its dominator, or a vertex that shares it. */
static void empty_bucket(const struct forest *forest, uint32_t w) {
    for (uint32_t v = forest->best[w], next; v; v = next) {
        next = forest->idom[v];
        uint32_t least = eval(forest, v, w);
        forest->idom[v] = forest->semi[least] < w ? least : w;
    }
}

static void link_vertex(const struct forest *forest, uint32_t w, uint32_t semi) {
    forest->semi[w] = semi;
    forest->best[w] = w;
    if (semi == forest->ancestor[w]) { /* most objects have one holder */
        forest->idom[w] = semi;
    } else {
        forest->idom[w] = forest->best[semi];
        forest->best[semi] = w;
    }
}

static void find_dominators(const struct forest *forest, const struct spanning_tree *tree,
                            struct progress *progress) {
    const uint64_t *edges = tree->other_edges.items;
    size_t left = tree->other_edges.count, vertices = tree->parent.count;
    for (uint32_t w = (uint32_t)vertices - 1; w > 0; w--) {
        empty_bucket(forest, w);
        uint32_t semi = forest->ancestor[w];
        for (; left && edges[left - 1] >> 32 == w; left--) {
            if (left > LOOK_AHEAD) {
                PREFETCH(&forest->ancestor[(uint32_t)edges[left - LOOK_AHEAD]]);
                PREFETCH(&forest->best[(uint32_t)edges[left - LOOK_AHEAD]]);
            }
            uint32_t from = (uint32_t)edges[left - 1];
            uint32_t candidate = from < w ? from : forest->semi[eval(forest, from, w)];
            semi = candidate < semi ? candidate : semi;
        }
        link_vertex(forest, w, semi);
        progress_tick(progress, vertices - w);
        if (UNLIKELY(w % BIG_DROP_ITEMS == 0))
            big_drop(tree->other_edges.items, left, tree->other_edges.count, sizeof *edges);
    }
    empty_bucket(forest, 0);
    for (size_t w = 1; w < vertices; w++)
        if (forest->idom[w] != forest->semi[w])
            forest->idom[w] = forest->idom[forest->idom[w]];
}

struct by_node {
    struct heap *heap;
    const uint32_t *vertex_of, *idom;
};

static void store_order(void *arg, size_t begin, size_t end) {
    const struct by_node *by_node = arg;
    for (size_t node = begin; node < end; node++)
        if (by_node->vertex_of[node])
            by_node->heap->order.items[by_node->vertex_of[node]] = (uint32_t)node;
}

/* Not during the walk, whose edges set the peak of memory. */
static bool derive_order(struct heap *heap, struct spanning_tree *tree, struct error *err) {
    if (!VEC_RESERVE(heap->order, tree->parent.count, err))
        return false;
    heap->order.count = tree->parent.count;
    pool_for(heap->pool, heap->nodes, store_order, &(struct by_node){heap, tree->vertex_of});
    BIG_FREE(tree->vertex_of);
    return true;
}

/* A dominator's own reference to an object is also the last step of a shortest path to it. */
static void store_by_node(void *arg, size_t begin, size_t end) {
    const struct by_node *by_node = arg;
    struct heap *heap = by_node->heap;
    for (size_t vertex = begin; vertex < end; vertex++) {
        uint32_t node = heap->order.items[vertex];
        heap->dominator[node] = heap->order.items[by_node->idom[vertex]];
        if (heap->dominator[node] != heap->path_parent[node])
            heap->via[node] = VIA_SEVERAL;
    }
}

bool heap_dominate(struct heap *heap, struct spanning_tree *tree, struct error *err) {
    size_t vertices = tree->parent.count;
    progress_phase(heap->progress, "Finding dominators", PROGRESS_OBJECTS, vertices);
    struct forest forest = {.ancestor = tree->parent.items};
    bool ok = derive_order(heap, tree, err) &&
              sort_by_bits(&tree->other_edges, 32, 32 + bit_width(vertices), err) &&
              BIG_NEW(forest.semi, vertices, err) && BIG_NEW(forest.best, vertices, err) &&
              BIG_NEW(forest.idom, vertices, err);
    if (ok)
        find_dominators(&forest, tree, heap->progress);
    spanning_tree_free(tree);
    big_free(forest.semi);
    big_free(forest.best);
    ok = ok && BIG_NEW(heap->dominator, heap->nodes, err);
    if (ok)
        pool_for(heap->pool, vertices, store_by_node, &(struct by_node){heap, .idom = forest.idom});
    big_free(forest.idom);
    return ok;
}
