/* The edges of a stored heap: those that the import followed, as heap/edges.h defines them. They
 * are the references in the file, each object's edge to its class, and the implied edges that the
 * import stored: to the roots, from a thread to its locals, from a loader to its classes, and
 * from a class to its ClassValue entries. */
#pragma once

#include "objects/classes.h"

struct edge {
    uint32_t holder; /* NO_NODE for a root */
    uint32_t node;
    uint32_t slot; /* NO_SLOT if it is no reference */
};

enum edge_kind { EDGE_ROOT, EDGE_REFERENCE, EDGE_LOCAL, EDGE_CLASS, EDGE_DEFINED, EDGE_VALUES };

enum edge_kind edge_kind_of(struct objects *objects, struct edge edge);
/* NULL unless it is a field or a static. */
const struct object_field *edge_field(struct objects *objects, struct edge edge);
/* "next", "[3]", "<loader>", "<local>" and so on; NULL for a root. Valid as long as `buffer`. */
const char *edge_name(struct objects *objects, struct edge edge, char buffer[static 16]);

/* REACH_STRONG for all but a Reference's referent. */
static inline enum reachability edge_strength(struct objects *objects, struct edge edge) {
    const struct object_class *cls = class_of(objects, edge.holder);
    return edge.slot != NO_SLOT && edge.slot == cls->referent_slot ? cls->referent_strength
                                                                   : REACH_STRONG;
}

/* The first reference from one to the other, or else the edge that is none. */
struct edge edge_between(struct objects *objects, uint32_t holder, uint32_t node);
/* The same, but one that is as strong as the node's best path. */
struct edge holding_edge(struct objects *objects, uint32_t holder, uint32_t node);
/* What the node holds in that slot. */
uint32_t target_in_slot(struct objects *objects, uint32_t node, uint32_t slot);
/* False if the slot is null. */
bool find_slot(struct objects *objects, uint32_t node, uint32_t slot, uint64_t *position);

/* The references from a node, each known by its position. */
static inline struct span references_from(struct objects *objects, uint32_t node) {
    return node ? list_of(objects, COLUMN_REFERENCE_START, node) : (struct span){0};
}

static inline uint32_t reference_target(struct objects *objects, uint64_t position) {
    return stored_node(objects, COLUMN_REFERENCE_TARGET, position);
}

static inline uint32_t reference_slot(struct objects *objects, uint64_t position) {
    return (uint32_t)stored(objects, COLUMN_REFERENCE_SLOT, position);
}

uint32_t reference_holder(struct objects *objects, uint64_t position);

/* The references to a node. next_referrer fills in the holder and the slot of `edge`. */
static inline struct span referrers_of(struct objects *objects, uint32_t node) {
    return node ? list_of(objects, COLUMN_REFERRER_START, node) : (struct span){0};
}

bool next_referrer(struct objects *objects, struct span *span, struct edge *edge);

/* Appends the stored path: the nodes from a root down to this one. */
void append_route(struct objects *objects, uint32_t node, u32_vec *route);
void reverse_route(u32_vec *route, size_t start);
/* Whether `above` is on every path to `node`. */
bool dominates(struct objects *objects, uint32_t above, uint32_t node);

/* The edges that are no references, for walking the whole graph. It starts zeroed. */
struct graph {
    u64_vec implied;          /* holder << 32 | node, in order */
    struct map first_implied; /* by holder */
    struct class_edges {
        uint32_t class_node; /* NO_NODE if that is a root, to which an edge changes nothing */
        bool has_implied;    /* some instance has such edges */
    } * by_class;
};

bool graph_read(struct objects *objects, struct graph *graph);
void graph_free(struct graph *graph);

/* `position` is that of a reference, or NO_POSITION_OF_EDGE. */
#define NO_POSITION_OF_EDGE UINT64_MAX
typedef void strong_edge_fn(void *context, uint32_t holder, uint32_t node, uint64_t position);

/* NO_NODE holds the roots. Inlined, so that `visit` is too. */
static ALWAYS_INLINE void for_each_strong_edge(struct objects *objects, const struct graph *graph,
                                               uint32_t holder, strong_edge_fn *visit,
                                               void *context) {
    const struct object_class *cls = class_of(objects, holder);
    struct class_edges edges =
        cls->is_listed ? graph->by_class[cls->index] : (struct class_edges){.has_implied = true};
    for (struct span span = references_from(objects, holder);
         span.next < span.end && !error_is_set(&objects->error); span.next++)
        if (cls->referent_slot == NO_SLOT ||
            reference_slot(objects, span.next) != cls->referent_slot)
            visit(context, holder, reference_target(objects, span.next), span.next);
    for (size_t i = edges.has_implied ? map_get(&graph->first_implied, holder) : SIZE_MAX;
         i < graph->implied.count && graph->implied.items[i] >> 32 == holder; i++)
        visit(context, holder, (uint32_t)graph->implied.items[i], NO_POSITION_OF_EDGE);
    visit(context, holder, edges.class_node, NO_POSITION_OF_EDGE);
}
