/* Reachability and shortest paths: a breadth-first search for each strength, strongest first. */
#include "heap/edges.h"
#include "heap/restore.h"

enum { LOOK_AHEAD = 16 };

typedef VEC(struct implied_edge) edge_vec;

struct search {
    struct heap *heap;
    uint32_t *queue; /* every node enters once, so it never wraps */
    size_t head, tail;
    uint8_t strength;
    edge_vec *arrivals;              /* at joins; a later one is of a stronger path */
    edge_vec referents[REACH_LIMIT]; /* edges that wait for a weaker search */
    struct error *err;
};

static ALWAYS_INLINE bool visit(void *context, uint32_t from, uint32_t to, uint16_t via,
                                uint8_t strength) {
    struct search *search = context;
    struct heap *heap = search->heap;
    if (heap->reachability[to] != REACH_UNREACHABLE && heap->reachability[to] <= search->strength)
        return true;
    if (UNLIKELY(strength > search->strength))
        return VEC_PUSH(search->referents[strength], search->err,
                        (struct implied_edge){from, to, via});
    heap->reachability[to] = search->strength;
    search->queue[search->tail++] = to;
    return !joins_has(&heap->joins, to) ||
           VEC_PUSH(*search->arrivals, search->err, (struct implied_edge){from, to, via});
}

/* The queue jumps about the heap, but it says early where to. */
static ALWAYS_INLINE void look_ahead(const struct search *search) {
    const struct heap *heap = search->heap;
    if (search->head + (size_t)2 * LOOK_AHEAD >= search->tail)
        return;
    uint32_t far = search->queue[search->head + (size_t)2 * LOOK_AHEAD];
    PREFETCH(&heap->table.all.items[far]);
    uint64_t near_edge = edges_start(heap, search->queue[search->head + LOOK_AHEAD]);
    PREFETCH(&heap->targets[near_edge]);
    PREFETCH(&heap->slots.items[near_edge]);
    uint32_t nearest = search->queue[search->head + LOOK_AHEAD / 2];
    uint64_t edge = edges_start(heap, nearest);
    for (uint64_t end = min_u64(edges_start(heap, (size_t)nearest + 1), edge + 4); edge < end;
         edge++) {
        PREFETCH(&heap->reachability[heap->targets[edge]]);
        PREFETCH((const void *)&heap->joins.shared[heap->targets[edge] / 64]);
    }
}

static bool search_at_strength(struct search *search) {
    for (size_t i = 0; i < search->referents[search->strength].count; i++) {
        struct implied_edge edge = search->referents[search->strength].items[i];
        if (!visit(search, edge.from, edge.to, edge.via, REACH_STRONG))
            return false;
    }
    for (; search->head < search->tail; search->head++) {
        look_ahead(search);
        progress_tick(search->heap->progress, search->head);
        if (UNLIKELY(search->head % BIG_DROP_ITEMS == 0))
            big_drop(search->queue, 0, search->head, sizeof *search->queue);
        if (!for_each_edge(search->heap, search->queue[search->head], visit, search))
            return false;
    }
    return true;
}

static void mark_held_by_garbage(const struct heap *heap, uint8_t *is_held) {
    for (size_t node = 1; node < heap->nodes; node++)
        if (heap->reachability[node] == REACH_UNREACHABLE)
            for (uint64_t i = edges_start(heap, node); i < edges_start(heap, node + 1); i++)
                set_bit(is_held, heap->targets[i]);
}

/* The collector fills gaps in the heap with these, and a dump does not tell them from real ones. */
static void count_filler(struct heap *heap, const uint8_t *is_held) {
    for (size_t node = 1; node < heap->first_class_node; node++) {
        if (heap->reachability[node] == REACH_UNREACHABLE &&
            node_class(heap, node)->element_type == TYPE_INT && !bit_at(is_held, node)) {
            heap->filler.objects++;
            heap->filler.bytes += node_bytes(heap, node);
        }
    }
}

/* From node 0, or else from the restored edges: those change only what they make stronger. */
static bool search_all(struct heap *heap, edge_vec *arrivals, struct error *err) {
    struct search search = {
        .heap = heap, .tail = !heap->restored.count, .arrivals = arrivals, .err = err};
    bool ok = BIG_NEW(search.queue, heap->nodes, err);
    for (size_t i = 0; ok && i < heap->restored.count; i++) {
        struct implied_edge edge = edge_of_restored(heap->restored.items[i]);
        ok = VEC_PUSH(search.referents[heap->reachability[edge.from]], err, edge);
    }
    for (search.strength = REACH_STRONG; search.strength < REACH_LIMIT; search.strength++) {
        ok = ok && search_at_strength(&search);
        VEC_FREE(search.referents[search.strength]);
    }
    big_free(search.queue);
    return ok;
}

static bool search_and_restore(struct heap *heap, edge_vec *arrivals, struct error *err) {
    AUTO_BIG uint8_t *is_held = NULL;
    if (!BIG_NEW(heap->reachability, heap->nodes, err))
        return false;
    heap->reachability[NO_NODE] = REACH_STRONG;
    if (!search_all(heap, arrivals, err) || !BIG_NEW(is_held, heap->nodes / 8 + 1, err))
        return false;
    mark_held_by_garbage(heap, is_held);
    count_filler(heap, is_held);
    return heap_restore(heap, is_held, err) &&
           (!heap->restored.count || search_all(heap, arrivals, err));
}

/* Restoring adds joins, so they get their numbers only afterwards. */
bool heap_reach(struct heap *heap, struct error *err) {
    progress_phase(heap->progress, "Finding live objects", PROGRESS_OBJECTS, heap->nodes);
    edge_vec arrivals = {0};
    bool ok = search_and_restore(heap, &arrivals, err) &&
              joins_rank(&heap->joins, heap->nodes, err) &&
              BIG_NEW(heap->join_paths, heap->joins.count, err);
    for (size_t i = 0; ok && i < arrivals.count; i++) {
        struct implied_edge edge = arrivals.items[i];
        heap->join_paths[joins_number(&heap->joins, edge.to)] =
            (struct join_path){edge.from, edge.via};
    }
    VEC_FREE(arrivals);
    return ok;
}
