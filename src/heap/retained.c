/* One pass along the tour gives the dominators, the retained sizes and what each class retains. A
 * join's dominator is the nearest of its parent's dominators that is no deeper than its
 * semidominator. */
#include "heap/heap.h"

/* A node on the way from the roots to where the pass is, by its depth in the walk. */
struct open_node {
    uint64_t units; /* that it retains so far */
    uint32_t node, cls;
    uint32_t dominator;    /* a depth */
    uint32_t level;        /* in the dominator tree */
    uint32_t hidden_link;  /* what `chain` had at that level */
    uint32_t hidden_outer; /* what `outermost` had for its class */
};

struct pass {
    struct heap *heap;
    VEC(struct open_node) open;
    u32_vec chain;       /* by level: the depths of the last node's dominators, and its own */
    uint32_t *outermost; /* by class: the depth of an open instance that no other dominates, or 0 */
    uint64_t *class_units;
};

static ALWAYS_INLINE void set_retained(struct heap *heap, uint32_t node, uint64_t units) {
    heap->retained_low[node] = (uint32_t)units;
    if (UNLIKELY(units >> 32))
        heap->retained_high[node] = (uint32_t)(units >> 32);
}

static ALWAYS_INLINE void leave(struct pass *pass, uint32_t depth) {
    const struct open_node *left = &pass->open.items[depth];
    pass->open.items[left->dominator].units += left->units;
    pass->class_units[left->cls] += pass->outermost[left->cls] == depth ? left->units : 0;
    pass->outermost[left->cls] = left->hidden_outer;
    pass->chain.items[left->level] = left->hidden_link;
    set_retained(pass->heap, left->node, left->units);
}

/* Of the levels up to `level`: the last whose node is no deeper than `depth`. */
static uint32_t level_within(const uint32_t *chain, uint32_t level, uint32_t depth) {
    if (chain[level] <= depth)
        return level;
    uint32_t low = 0;
    while (level - low > 1) {
        uint32_t middle = low + (level - low) / 2;
        *(chain[middle] > depth ? &level : &low) = middle;
    }
    return low;
}

/* A class retains what its outermost instances retain: one under another is counted already. */
static ALWAYS_INLINE void enter(struct pass *pass, struct tour_step step) {
    struct heap *heap = pass->heap;
    struct open_node *open = pass->open.items;
    uint32_t *chain = pass->chain.items;
    uint32_t dominator = step.depth - 1, level = open[dominator].level;
    if (step.is_join) {
        uint32_t *depth = &heap->join_depths[joins_number(&heap->joins, step.node)].depth;
        level = level_within(chain, level, *depth);
        dominator = *depth = chain[level];
    }
    uint32_t cls = node_class_index(heap, step.node), outer = pass->outermost[cls];
    uint32_t outer_level = open[outer].level;
    bool is_nested = (outer != 0) & (outer_level <= level) & (chain[outer_level] == outer);
    open[step.depth] = (struct open_node){nodes_size(&heap->table, step.node),
                                          step.node,
                                          cls,
                                          dominator,
                                          level + 1,
                                          chain[level + 1],
                                          outer};
    chain[level + 1] = step.depth;
    pass->outermost[cls] = is_nested ? outer : step.depth;
    heap->dominator[step.node] = open[dominator].node;
}

static bool follow_tour(struct pass *pass, struct error *err) {
    struct heap *heap = pass->heap;
    struct tour_reader reader = {&heap->tour};
    uint32_t depth = 0;
    do {
        pass->open.count = pass->chain.count = depth;
        if (!VEC_RESERVE(pass->open, TOUR_BATCH + 1, err) ||
            !VEC_RESERVE(pass->chain, TOUR_BATCH + 1, err))
            return false;
        for (const struct tour_step *step = reader.steps; step < reader.steps + reader.count;
             step++) {
            PREFETCH(&heap->table.all.items[step[TOUR_AHEAD].node]);
            PREFETCH(&heap->dominator[step[TOUR_AHEAD].node]);
            PREFETCH(&heap->retained_low[step[TOUR_AHEAD].node]);
            prefetch_join(heap, step);
            for (; depth >= step->depth; depth--)
                leave(pass, depth);
            enter(pass, *step);
            depth++;
        }
        progress_tick(heap->progress, reader.done);
    } while (tour_read(&reader));
    for (; depth > 0; depth--)
        leave(pass, depth);
    set_retained(heap, NO_NODE, pass->open.items[0].units);
    return true;
}

bool heap_retain(struct heap *heap, struct error *err) {
    progress_phase(heap->progress, "Summing retained sizes", PROGRESS_OBJECTS, heap->tour.count);
    struct pass pass = {heap};
    bool ok = BIG_NEW(heap->dominator, heap->nodes, err) &&
              BIG_NEW(heap->retained_low, heap->nodes, err) &&
              (heap->all_units <= UINT32_MAX || BIG_NEW(heap->retained_high, heap->nodes, err)) &&
              BIG_NEW(pass.outermost, heap->classes.all.count, err) &&
              BIG_NEW(pass.class_units, heap->classes.all.count, err) && follow_tour(&pass, err);
    for (size_t i = 0; ok && i < heap->classes.all.count; i++)
        heap->classes.all.items[i].totals.retained_bytes = pass.class_units[i] * SIZE_UNIT;
    VEC_FREE(pass.open);
    VEC_FREE(pass.chain);
    big_free(pass.outermost);
    big_free(pass.class_units);
    return ok;
}

struct tally {
    uint64_t objects, units;
};

static void add_tally(struct heap *heap, size_t cls, uint8_t reachability, struct tally tally) {
    struct class_totals *totals = &heap->classes.all.items[cls].totals;
    uint64_t bytes = tally.units * SIZE_UNIT;
    totals->objects += tally.objects;
    totals->bytes += bytes;
    totals->reachable_objects += reachability != REACH_UNREACHABLE ? tally.objects : 0;
    totals->reachable_bytes += reachability != REACH_UNREACHABLE ? bytes : 0;
    heap->by_reachability[reachability].objects += tally.objects;
    heap->by_reachability[reachability].bytes += bytes;
}

bool heap_count(struct heap *heap, struct error *err) {
    AUTO_BIG struct tally *tallies = NULL;
    size_t count = heap->classes.all.count * REACH_LIMIT;
    if (!BIG_NEW(tallies, count, err))
        return false;
    const uint8_t *reachability = heap->reachability;
    for (size_t node = 1, end = heap->nodes; node < end; node++) {
        struct tally *tally =
            &tallies[(size_t)node_class_index(heap, node) * REACH_LIMIT + reachability[node]];
        tally->objects++;
        tally->units += nodes_size(&heap->table, node);
    }
    for (size_t i = 0; i < count; i++)
        if (tallies[i].objects && i / REACH_LIMIT != REPEATS_CLASS)
            add_tally(heap, i / REACH_LIMIT, (uint8_t)(i % REACH_LIMIT), tallies[i]);
    return true;
}
