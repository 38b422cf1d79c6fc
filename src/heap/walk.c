/* The depth-first walk. It waits for memory much of the time, so it does no more than follow the
 * edges, and hands its moves to another thread that builds the spanning tree and the tour from
 * them. */
#include "heap/edges.h"
#include "heap/spanning_tree.h"

enum { LOOK_AHEAD = 16, WRITE_AHEAD = 128, BATCH_MOVES = 1 << 17, DROP_TURNS = 8 };

struct batch {
    struct heap *heap;
    struct spanning_tree *tree;
    size_t count;
    struct move moves[BATCH_MOVES + WRITE_AHEAD];
};

struct walk {
    const struct heap *heap;
    VEC(struct move) pending;
    uint32_t depth; /* these two are of the node in hand */
    uint8_t strength;
    struct error *err;
};

/* An edge counts only if it is as strong as its target's best path: a weak reference, or an object
 * that is itself only weakly held, does not keep alive what is held strongly. MAT counts all. */
static ALWAYS_INLINE bool push_edge(void *context, struct edge edge) {
    struct walk *walk = context;
    const struct heap *heap = walk->heap;
    uint8_t weakest = edge.strength > walk->strength ? edge.strength : walk->strength;
    if (UNLIKELY(weakest != REACH_STRONG) && weakest != heap->reachability[edge.to] &&
        !heap->options.like_mat)
        return true;
    PREFETCH(joins_word(&heap->joins, edge.to));
    PREFETCH(&heap->table.all.items[edge.to]);
    return VEC_PUSH(walk->pending, walk->err,
                    (struct move){edge.to, walk->depth, via_of(heap, edge), weakest});
}

/* Its references need not wait for it to say where they are. */
static ALWAYS_INLINE void prefetch_node(const struct heap *heap, uint32_t node) {
    uint64_t edge = nodes_guess_start(&heap->table, node);
    PREFETCH(&heap->table.all.items[node]);
    PREFETCH(&heap->targets[edge]);
    PREFETCH(&heap->slots.items[edge]);
}

/* A large array's elements lie anywhere, but a collector puts what each holds right behind it. */
static ALWAYS_INLINE void look_ahead(const struct walk *walk, uint32_t depth) {
    enum { NEAR = 2, FAR = 4, LINE = 64, NODE_LINES = 5, EDGE_LINES = 4 };
    const struct heap *heap = walk->heap;
    const struct move *next = walk->pending.items + walk->pending.count;
    if (walk->pending.count < LOOK_AHEAD || next[-LOOK_AHEAD].depth != depth)
        return;
    for (size_t i = 0; i < NODE_LINES; i++)
        PREFETCH_PAST(&heap->table.all.items[next[-FAR].to], i * LINE);
    PREFETCH(joins_word(&heap->joins, next[-FAR].to));
    uint64_t edge = edges_start(heap, next[-NEAR].to);
    for (size_t i = 0; i < EDGE_LINES; i++)
        PREFETCH_PAST(&heap->targets[edge], i * LINE);
    PREFETCH(&heap->slots.items[edge]);
    PREFETCH_PAST(&heap->slots.items[edge], LINE);
}

/* Only joins get a mark. */
static ALWAYS_INLINE enum arrival arrive_at(const struct heap *heap, uint32_t node) {
    struct join_word *word = joins_word(&heap->joins, node);
    if (!word_has(&word->joins, node))
        return AT_OWN_NODE;
    if (word_has(&word->marks, node))
        return AT_OLD_JOIN;
    word_add(&word->marks, node);
    prefetch_node(heap, node);
    return AT_NEW_JOIN;
}

static bool fill_batch(struct walk *given, struct batch *batch) {
    struct walk walk = *given; /* a copy stays in registers */
    size_t count = 0;
    bool ok = true;
    while (ok && walk.pending.count && count < BATCH_MOVES) {
        struct move move = walk.pending.items[--walk.pending.count];
        look_ahead(&walk, move.depth);
        move.arrival = (uint8_t)arrive_at(walk.heap, move.to);
        /* The other thread read this batch last, and its core may be far away. */
        PREFETCH_TO_WRITE(&batch->moves[count + WRITE_AHEAD]);
        batch->moves[count++] = move;
        walk.depth = move.depth + 1;
        walk.strength = move.strength;
        ok = move.arrival == AT_OLD_JOIN || for_each_edge(walk.heap, move.to, push_edge, &walk);
    }
    batch->count = count;
    *given = walk;
    return ok;
}

static bool add_batch(void *arg, struct error *err) {
    struct batch *batch = arg;
    return spanning_tree_add(batch->tree, batch->heap, batch->moves, batch->count, err);
}

/* One batch fills while the other is added. */
static bool walk_depth_first(struct heap *heap, struct batch *batches, struct error *err) {
    struct walk walk = {heap, .strength = REACH_STRONG, .err = err};
    struct task_group adding = {0};
    joins_clear_marks(&heap->joins);
    bool ok = for_each_edge(heap, NO_NODE, push_edge, &walk);
    for (size_t turn = 0; ok && walk.pending.count; turn++) {
        ok = fill_batch(&walk, &batches[turn % 2]) && pool_finish(heap->pool, &adding, err);
        if (ok) {
            progress_update(heap->progress, heap->tour.count);
            if (turn % DROP_TURNS == 0) /* a large array leaves much room behind */
                big_drop(walk.pending.items, walk.pending.count + BATCH_MOVES,
                         walk.pending.capacity, sizeof(struct move));
            pool_submit(heap->pool, &adding, add_batch, &batches[turn % 2]);
        }
    }
    VEC_FREE(walk.pending);
    return pool_finish(heap->pool, &adding, err) && ok;
}

struct spanning_tree *heap_span(struct heap *heap, struct error *err) {
    progress_phase(heap->progress, "Walking the graph", PROGRESS_OBJECTS, heap->nodes);
    struct spanning_tree *tree = spanning_tree_new(heap, err);
    AUTO_BIG struct batch *batches = NULL;
    bool ok = tree && BIG_NEW(batches, 2, err);
    for (size_t i = 0; ok && i < 2; i++) {
        batches[i].heap = heap;
        batches[i].tree = tree;
    }
    if (!ok || !walk_depth_first(heap, batches, err)) {
        spanning_tree_free(tree);
        return NULL;
    }
    VEC_FREE(heap->slots);
    VEC_FREE(tree->levels);
    return tree;
}
