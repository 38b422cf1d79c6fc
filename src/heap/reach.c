/* Reachability and shortest paths: a breadth-first search for each strength, strongest first. */
#include "heap/edges.h"
#include "heap/restore.h"

enum { LOOK_AHEAD = 16 };

typedef VEC(struct edge) edge_vec;

/* A node is marked if it has a path of the strength in hand, or a better one. */
struct search {
    struct heap *heap;
    uint32_t *queue; /* every node enters once, so it never wraps */
    size_t head, tail;
    uint8_t strength;
    uint64_t *settled;               /* the marks that are in `reachability` */
    edge_vec referents[REACH_LIMIT]; /* edges that wait for a weaker search */
    struct error *err;
};

static ALWAYS_INLINE bool visit(void *context, struct edge edge) {
    struct search *search = context;
    const struct heap *heap = search->heap;
    struct join_word *word = joins_word(&heap->joins, edge.to);
    if (word_has(&word->marks, edge.to))
        return true;
    if (UNLIKELY(edge.strength > search->strength))
        return VEC_PUSH(search->referents[edge.strength], search->err, edge);
    word_add(&word->marks, edge.to);
    search->queue[search->tail++] = edge.to;
    uint32_t join = joins_number(&heap->joins, edge.to);
    if (join != NO_JOIN)
        heap->join_paths.items[join] = (struct join_path){edge.from, via_of(heap, edge)};
    return true;
}

/* The queue jumps about the heap, but it says early where to. */
static ALWAYS_INLINE void look_ahead(const struct search *search) {
    const struct heap *heap = search->heap;
    const uint32_t *next = search->queue + search->head;
    if (search->head + (size_t)2 * LOOK_AHEAD >= search->tail)
        return;
    PREFETCH(&heap->table.all.items[next[(size_t)2 * LOOK_AHEAD]]);
    /* Most of a node's targets are near it, so their marks share its word. */
    PREFETCH(joins_word(&heap->joins, next[(size_t)2 * LOOK_AHEAD]));
    PREFETCH(&heap->targets[edges_start(heap, next[LOOK_AHEAD])]);
}

static void settle_marks(struct search *search) {
    struct heap *heap = search->heap;
    for (size_t i = 0; i < heap->joins.word_count; i++) {
        uint64_t added = bits_get(&heap->joins.words[i].marks) & ~search->settled[i];
        search->settled[i] |= added;
        if (added == UINT64_MAX)
            memset(heap->reachability + i * 64, search->strength, 64);
        for (; added && added != UINT64_MAX; added &= added - 1)
            heap->reachability[i * 64 + (size_t)__builtin_ctzll(added)] = search->strength;
    }
}

/* Marks what earlier searches found at this strength or a better one. */
static void recall_marks(struct search *search) {
    const struct heap *heap = search->heap;
    for (size_t i = 0; i < heap->joins.word_count; i++) {
        const uint8_t *known = heap->reachability + i * 64;
        bool is_even = memcmp(known, known + 1, 63) == 0;
        uint64_t marks = 0;
        for (size_t bit = 0; bit < (is_even ? 1 : 64); bit++)
            marks |= (uint64_t)(known[bit] && known[bit] <= search->strength) << bit;
        marks = is_even ? 0 - marks : marks;
        bits_set(&heap->joins.words[i].marks, search->settled[i] = marks);
    }
}

static bool search_at_strength(struct search *search) {
    const edge_vec *waiting = &search->referents[search->strength];
    if (!waiting->count && search->head == search->tail)
        return true;
    recall_marks(search);
    for (size_t i = 0; i < waiting->count; i++)
        if (!visit(search, waiting->items[i]))
            return false;
    for (; search->head < search->tail; search->head++) {
        look_ahead(search);
        progress_tick(search->heap->progress, search->head);
        if (UNLIKELY(search->head % BIG_DROP_ITEMS == 0))
            big_drop(search->queue, 0, search->head, sizeof *search->queue);
        if (!for_each_edge(search->heap, search->queue[search->head], visit, search))
            return false;
    }
    settle_marks(search);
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
static bool search_all(struct heap *heap, struct error *err) {
    struct search search = {.heap = heap, .tail = !heap->restored.count, .err = err};
    bool ok = BIG_NEW(search.queue, heap->nodes, err) &&
              BIG_NEW(search.settled, heap->joins.word_count, err);
    for (size_t i = 0; ok && i < heap->restored.count; i++) {
        struct implied_edge edge = edge_of_restored(heap->restored.items[i]);
        ok = VEC_PUSH(search.referents[heap->reachability[edge.from]], err,
                      (struct edge){edge.from, edge.to, REACH_STRONG, edge.via});
    }
    for (search.strength = REACH_STRONG; search.strength < REACH_LIMIT; search.strength++) {
        ok = ok && search_at_strength(&search);
        VEC_FREE(search.referents[search.strength]);
    }
    big_free(search.queue);
    big_free(search.settled);
    return ok;
}

static bool number_joins(struct heap *heap, struct error *err) {
    if (!joins_rank(&heap->joins, err) ||
        !VEC_RESERVE(heap->join_paths, heap->joins.count - heap->join_paths.count, err))
        return false;
    heap->join_paths.count = heap->joins.count;
    return true;
}

/* Moves each path to its join's new number. The marks tell which joins had one before. */
static void spread_paths(struct heap *heap, size_t old_count) {
    struct join_path *paths = heap->join_paths.items;
    for (size_t i = heap->joins.word_count, count = heap->joins.count; count > old_count;) {
        const struct join_word *word = &heap->joins.words[--i];
        for (uint64_t bits = bits_get(&word->joins), bit; bits; bits ^= bit) {
            bit = (uint64_t)1 << (63 - __builtin_clzll(bits));
            paths[--count] =
                bits_get(&word->marks) & bit ? paths[--old_count] : (struct join_path){0};
        }
    }
}

static bool restore_and_search(struct heap *heap, const uint8_t *is_held, struct error *err) {
    size_t old_count = heap->joins.count;
    for (size_t i = 0; i < heap->joins.word_count; i++)
        bits_set(&heap->joins.words[i].marks, bits_get(&heap->joins.words[i].joins));
    if (!heap_restore(heap, is_held, err) || !number_joins(heap, err))
        return false;
    spread_paths(heap, old_count);
    return !heap->restored.count || search_all(heap, err);
}

bool heap_reach(struct heap *heap, struct error *err) {
    progress_phase(heap->progress, "Finding live objects", PROGRESS_OBJECTS, heap->nodes);
    AUTO_BIG uint8_t *is_held = NULL;
    if (!number_joins(heap, err) || !BIG_NEW(heap->reachability, round_up(heap->nodes, 64), err))
        return false;
    heap->reachability[NO_NODE] = REACH_STRONG;
    if (!search_all(heap, err) || !BIG_NEW(is_held, heap->nodes / 8 + 1, err))
        return false;
    mark_held_by_garbage(heap, is_held);
    count_filler(heap, is_held);
    return restore_and_search(heap, is_held, err);
}
