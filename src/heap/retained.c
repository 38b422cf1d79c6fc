/* Retained sizes, and the totals by class and by reachability. */
#include "heap/heap.h"

bool heap_retain(struct heap *heap, struct error *err) {
    progress_phase(heap->progress, "Summing retained sizes", PROGRESS_OBJECTS, heap->order.count);
    if (!BIG_NEW(heap->retained, heap->nodes, err))
        return false;
    for (size_t i = heap->order.count - 1; i > 0; i--) {
        uint32_t node = heap->order.items[i];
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

/* A class retains what its outermost instances retain: an instance under another of its class is
 * already counted. So the tree is walked, keeping count of the open instances of each class. */
static bool retain_by_class(struct heap *heap, struct error *err) {
    AUTO_BIG uint32_t *first_child = NULL;
    AUTO_BIG uint32_t *next_sibling = NULL;
    AUTO_BIG uint32_t *open = NULL;
    if (!BIG_NEW(first_child, heap->nodes, err) || !BIG_NEW(next_sibling, heap->nodes, err) ||
        !BIG_NEW(open, heap->classes.all.count, err))
        return false;
    for (size_t i = heap->order.count - 1; i > 0; i--) {
        uint32_t node = heap->order.items[i];
        next_sibling[node] = first_child[heap->dominator[node]];
        first_child[heap->dominator[node]] = node;
    }
    for (uint32_t node = first_child[NO_NODE]; node != NO_NODE;) {
        if (open[heap->class_of.items[node]]++ == 0)
            node_class(heap, node)->totals.retained_bytes += heap->retained[node];
        uint32_t next = first_child[node];
        for (; next == NO_NODE && node != NO_NODE; node = heap->dominator[node]) {
            open[heap->class_of.items[node]]--;
            next = next_sibling[node];
        }
        node = next;
    }
    return true;
}

bool heap_total(struct heap *heap, struct error *err) {
    count_objects(heap);
    return retain_by_class(heap, err);
}
