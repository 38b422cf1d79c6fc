/* Everything that one node holds: the one definition of the graph. Private to src/heap. */
#pragma once

#include "heap/heap.h"

struct edge {
    uint32_t from, to; /* `to` is never NO_NODE */
    uint8_t strength;  /* REACH_STRONG for all but a Reference's referent */
    uint16_t via;      /* 0 for a reference, whose slot is looked up only if it is wanted */
    uint64_t position; /* of a reference */
};

typedef bool edge_fn(void *context, struct edge edge);

static ALWAYS_INLINE uint16_t via_of(const struct heap *heap, struct edge edge) {
    return edge.via ? edge.via : edge_via(heap, edge.position);
}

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
    bool is_reference = cls->strength != REACH_STRONG;
    const uint32_t *targets = heap->targets;
    uint64_t end = edges_start(heap, (size_t)node + 1);
    for (uint64_t i = edges_start(heap, node); i < end; i++) {
        struct edge edge = {node, targets[i], REACH_STRONG, .position = i};
        if (UNLIKELY(is_reference) && edge_via(heap, i) == cls->referent_slot)
            edge.strength = cls->strength;
        if (edge.to != NO_NODE && !visit(context, edge))
            return false;
    }
    if (UNLIKELY(cls->has_implied_edges || node == NO_NODE)) {
        const struct implied_edge *implied = heap->implied.items;
        for (size_t i = first_implied_edge(heap, node);
             i < heap->implied.count && implied[i].from == node; i++)
            if (!visit(context, (struct edge){node, implied[i].to, REACH_STRONG, implied[i].via}))
                return false;
    }
    /* An edge to a root changes nothing, and most objects' classes are roots. */
    return cls->is_root || cls->node == NO_NODE || node == NO_NODE ||
           visit(context, (struct edge){node, cls->node, REACH_STRONG, VIA_CLASS});
}
