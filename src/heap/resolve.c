/* Turns the ids in references into nodes, and finds the nodes that several of them lead to. */
#include "heap/heap.h"

enum { LOOK_AHEAD = 24 };
_Static_assert(POOL_RANGE_ITEMS % PACKED_BATCH == 0, "a range starts with a batch");

struct resolving {
    struct heap *heap;
    size_t first; /* reference of the step in hand */
    atomic_uint_fast64_t dangling;
};

/* Returns how many dangle. Two loops, so that the cache misses of the second overlap. */
static size_t resolve_batch(const struct id_index *index, const uint64_t *ids, size_t count,
                            uint32_t *targets) {
    const struct id_page *hint = NULL;
    size_t dangling = 0;
    for (size_t i = 0; i < count; i++) {
        id_index_prefetch(index, ids[min_u64(i + LOOK_AHEAD, count - 1)]);
        targets[i] = id_index_rank(index, ids[i], &hint);
    }
    for (size_t i = 0; i < count; i++) {
        dangling += targets[i] == NO_RANK;
        targets[i] = targets[i] == NO_RANK ? NO_NODE : index->node_by_rank[targets[i]];
    }
    return dangling;
}

static void resolve_range(void *arg, size_t begin, size_t end) {
    struct resolving *resolving = arg;
    struct heap *heap = resolving->heap;
    uint64_t ids[PACKED_BATCH];
    for (size_t at = resolving->first + begin; at < resolving->first + end; at += PACKED_BATCH) {
        size_t count = packed_read(&heap->target_ids, at, ids);
        resolving->dangling += resolve_batch(&heap->index, ids, count, heap->targets + at);
        joins_note_holders(&heap->joins, heap->targets + at, count);
    }
}

/* A sound file needs only the first, for its finding. */
static bool note_dangling(struct heap *heap, size_t first, size_t end, struct error *err) {
    bool is_damaged = error_is_set(&heap->scan->damage), is_first = !heap->dangling_count;
    struct packed_reader ids = {&heap->target_ids, first};
    for (size_t i = first; i < end && (is_damaged || is_first); i++) {
        uint64_t id = packed_next(&ids);
        if (heap->targets[i] != NO_NODE)
            continue;
        heap->first_dangling_id = is_first ? id : heap->first_dangling_id;
        is_first = false;
        if (is_damaged && !heap_note_dangling(heap, id, err))
            return false;
    }
    return true;
}

/* In steps, so that the targets take the place of their ids in memory. */
bool heap_resolve(struct heap *heap, struct error *err) {
    if (!BIG_NEW(heap->targets, heap->reference_count, err) ||
        !joins_start(&heap->joins, heap->nodes, err))
        return false;
    struct resolving resolving = {.heap = heap};
    size_t step = max_u64(BIG_DROP_ITEMS, round_up(heap->reference_count / 8, BIG_DROP_ITEMS));
    for (size_t end; resolving.first < heap->reference_count; resolving.first = end) {
        end = min_u64(resolving.first + step, heap->reference_count);
        pool_for(heap->pool, end - resolving.first, resolve_range, &resolving);
        if (resolving.dangling > heap->dangling_count &&
            !note_dangling(heap, resolving.first, end, err))
            return false;
        heap->dangling_count = resolving.dangling;
        packed_drop(&heap->target_ids, end);
    }
    packed_free(&heap->target_ids);
    return true;
}
