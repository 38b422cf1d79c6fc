/* Everything that one node holds: the one definition of the graph. Private to src/heap. */
#pragma once

#include "heap/heap.h"

/* `to` is never NO_NODE. `strength` is REACH_STRONG for all but a Reference's referent. */
typedef bool edge_fn(void *context, uint32_t from, uint32_t to, uint16_t via, uint8_t strength);

static inline size_t first_implied_edge(const struct heap *heap, uint32_t from) {
    size_t low = 0, high = heap->implied.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (heap->implied.items[middle].from < from)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Stops when `visit` fails. Node 0 holds the roots. Inlined, so that `visit` is too. */
static ALWAYS_INLINE bool for_each_edge(const struct heap *heap, uint32_t node, edge_fn *visit,
                                        void *context) {
    const struct heap_class *cls = node_class(heap, node);
    uint64_t end = edges_start(heap, (size_t)node + 1);
    for (uint64_t i = edges_start(heap, node); i < end; i++) {
        uint16_t via = edge_via(heap, i);
        bool is_referent = UNLIKELY(cls->strength != REACH_STRONG) && via == cls->referent_slot;
        if (heap->targets[i] != NO_NODE && !visit(context, node, heap->targets[i], via,
                                                  is_referent ? cls->strength : REACH_STRONG))
            return false;
    }
    if (UNLIKELY(cls->has_implied_edges || node == NO_NODE)) {
        for (size_t i = first_implied_edge(heap, node);
             i < heap->implied.count && heap->implied.items[i].from == node; i++)
            if (!visit(context, node, heap->implied.items[i].to, heap->implied.items[i].via,
                       REACH_STRONG))
                return false;
    }
    /* An edge to a root changes nothing, and most objects' classes are roots. */
    return cls->is_root || cls->node == NO_NODE || node == NO_NODE ||
           visit(context, node, cls->node, VIA_CLASS, REACH_STRONG);
}
