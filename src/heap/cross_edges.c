#include "heap/cross_edges.h"

struct batch {
    uint64_t from[PACKED_BATCH], to[PACKED_BATCH];
};

static size_t read_batch(const struct edge_list *list, uint64_t first, struct batch *batch) {
    size_t count = packed_read(&list->from, first, batch->from);
    packed_read(&list->distance, first, batch->to);
    for (size_t i = 0; i < count; i++)
        batch->to[i] = batch->from[i] - batch->to[i];
    return count;
}

static void count_targets(const struct edge_list *list, uint64_t *ends) {
    struct batch batch;
    for (uint64_t first = 0; first < list->from.count; first += PACKED_BATCH)
        for (size_t i = 0, count = read_batch(list, first, &batch); i < count; i++)
            ends[batch.to[i] + 1]++;
}

/* Two loops, so that the cache misses of each overlap. */
static void place_sources(const struct edge_list *list, struct sorted_edges *sorted) {
    struct batch batch;
    for (uint64_t first = 0; first < list->from.count; first += PACKED_BATCH) {
        size_t count = read_batch(list, first, &batch);
        for (size_t i = 0; i < count; i++)
            batch.to[i] = sorted->ends[batch.to[i]]++;
        for (size_t i = 0; i < count; i++)
            sorted->sources[batch.to[i]] = (uint32_t)batch.from[i];
    }
}

/* A counting sort. */
bool cross_edges_sort(struct cross_edges *edges, size_t vertices, struct sorted_edges *sorted,
                      struct error *err) {
    const struct edge_list *lists = edges->lists;
    for (size_t i = 0; i < RECENT_EDGES; i++)
        if (!cross_edges_keep(edges, edges->recent[i], err))
            return false;
    if (!BIG_NEW(sorted->ends, vertices + 1, err) ||
        !BIG_NEW(sorted->sources, lists[0].from.count + lists[1].from.count, err))
        return false;
    count_targets(&lists[0], sorted->ends);
    count_targets(&lists[1], sorted->ends);
    for (size_t v = 1; v < vertices; v++)
        sorted->ends[v] += sorted->ends[v - 1];
    place_sources(&lists[0], sorted);
    place_sources(&lists[1], sorted);
    cross_edges_free(edges);
    return true;
}

void cross_edges_free(struct cross_edges *edges) {
    for (size_t i = 0; i < COUNT_OF(edges->lists); i++) {
        packed_free(&edges->lists[i].from);
        packed_free(&edges->lists[i].distance);
    }
}

void sorted_edges_free(struct sorted_edges *sorted) {
    big_free(sorted->ends);
    big_free(sorted->sources);
}
