/* The edges that lead from a later vertex of the spanning tree to an earlier one. An edge matters
 * only for the vertices on the way down to its source, so of two edges to one target, that from an
 * ancestor is left out. Starts zeroed. Private to src/heap. */
#pragma once

#include "base/packed.h"

enum { RECENT_EDGES = 1024 };

struct cross_edge {
    uint32_t from, to;
    uint32_t depth; /* in the walk, at which `from` was the nearest vertex */
};

struct cross_edges {
    struct cross_edge recent[RECENT_EDGES]; /* by target; a later one may yet replace these */
    struct edge_list {
        struct packed from, distance;
    } lists[2]; /* the short ones are kept apart, which makes their batches narrow */
};

static ALWAYS_INLINE bool cross_edges_keep(struct cross_edges *edges, struct cross_edge edge,
                                           struct error *err) {
    struct edge_list *list = &edges->lists[edge.from - edge.to > UINT8_MAX];
    return !edge.from || (packed_push(&list->from, edge.from, err) &&
                          packed_push(&list->distance, edge.from - edge.to, err));
}

/* The sources of the edges to vertex v are those from ends[v - 1] up to ends[v]. */
struct sorted_edges {
    uint64_t *ends;
    uint32_t *sources;
};

/* Empties `edges`. */
bool cross_edges_sort(struct cross_edges *edges, size_t vertices, struct sorted_edges *sorted,
                      struct error *err);
void cross_edges_free(struct cross_edges *edges);
void sorted_edges_free(struct sorted_edges *sorted);
