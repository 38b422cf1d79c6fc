/* Retained sizes, and the totals by class and by reachability. */
#include "heap/heap.h"

bool heap_retain(struct heap *heap, struct error *err) {
    progress_phase(heap->progress, "Summing retained sizes", PROGRESS_OBJECTS, heap->order.count);
    if (!BIG_NEW(heap->retained, heap->nodes, err))
        return false;
    for (size_t i = heap->order.count - 1; i > 0; i--) {
        uint32_t node = heap->order.items[i];
        uint32_t soon = node_in_order(heap, i - PREFETCH_AHEAD);
        PREFETCH(&heap->retained[soon]);
        PREFETCH(&heap->size.items[soon]);
        PREFETCH(&heap->dominator[soon]);
        heap->retained[node] += node_bytes(heap, node);
        heap->retained[heap->dominator[node]] += heap->retained[node];
        progress_tick(heap->progress, heap->order.count - i);
    }
    return true;
}

static void count_objects(struct heap *heap) {
    for (size_t node = 1; node < heap->nodes; node++) {
        if (UNLIKELY(heap->class_of.items[node] == REPEATS_CLASS))
            continue;
        struct class_totals *totals = &node_class(heap, node)->totals;
        uint64_t bytes = node_bytes(heap, node);
        uint8_t reachability = heap->reachability[node];
        totals->objects++;
        totals->bytes += bytes;
        totals->reachable_objects += reachability != REACH_UNREACHABLE;
        totals->reachable_bytes += reachability != REACH_UNREACHABLE ? bytes : 0;
        heap->by_reachability[reachability].objects++;
        heap->by_reachability[reachability].bytes += bytes;
    }
}

/* Lists the tree so that all below a node follows it, up to the place in its `end`. This takes two
 * passes whose reads can overlap, where a walk of the tree would wait for each. */
static void list_tree(const struct heap *heap, uint32_t *listed, uint32_t *end) {
    for (size_t i = heap->order.count - 1; i > 0; i--) { /* for now, how many are below */
        uint32_t node = heap->order.items[i], soon = node_in_order(heap, i - PREFETCH_AHEAD);
        PREFETCH(&end[soon]);
        PREFETCH(&heap->dominator[soon]);
        end[heap->dominator[node]] += end[node] + 1;
    }
    end[NO_NODE] = 1;
    for (size_t i = 1; i < heap->order.count; i++) {
        uint32_t node = heap->order.items[i], soon = node_in_order(heap, i + PREFETCH_AHEAD);
        PREFETCH(&end[soon]);
        PREFETCH(&heap->dominator[soon]);
        uint32_t place = end[heap->dominator[node]];
        end[heap->dominator[node]] += end[node] + 1;
        end[node] = place + 1;
        listed[place] = node;
    }
}

/* A class retains what its outermost instances retain: an instance under another of its class is
 * already counted. */
static bool retain_by_class(struct heap *heap, struct error *err) {
    AUTO_BIG uint32_t *listed = NULL;
    AUTO_BIG uint32_t *end = NULL;
    AUTO_BIG uint32_t *counted_to = NULL; /* by class */
    if (!BIG_NEW(listed, heap->order.count + PREFETCH_AHEAD, err) ||
        !BIG_NEW(end, heap->nodes, err) || !BIG_NEW(counted_to, heap->classes.all.count, err))
        return false;
    list_tree(heap, listed, end);
    for (size_t place = 1; place < heap->order.count; place++) {
        uint32_t node = listed[place], soon = listed[place + PREFETCH_AHEAD];
        PREFETCH(&heap->class_of.items[soon]);
        PREFETCH(&heap->retained[soon]);
        PREFETCH(&end[soon]);
        if (place >= counted_to[heap->class_of.items[node]]) {
            counted_to[heap->class_of.items[node]] = end[node];
            node_class(heap, node)->totals.retained_bytes += heap->retained[node];
        }
    }
    return true;
}

bool heap_total(struct heap *heap, struct error *err) {
    count_objects(heap);
    return retain_by_class(heap, err);
}
