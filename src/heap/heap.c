/* The stages that give each node its place among the ids and its size. */
#include "heap/heap.h"

#include "heap/check.h"

static void set_repeats_aside(struct heap *heap) {
    for (uint32_t node = 1; node < heap->nodes; node++) {
        uint64_t id = heap->ids.items[node];
        if (id_index_node(&heap->index, id) != node && (id || !heap->options.like_mat)) {
            report_duplicate(heap->classes.catalog->findings, id, NO_POSITION);
            if (node < heap->first_class_node)
                heap->class_of.items[node] = REPEATS_CLASS;
        }
    }
}

bool heap_index(struct heap *heap, struct error *err) {
    progress_phase(heap->progress, "Indexing ids", PROGRESS_OBJECTS, 0);
    bool ok = id_index_build(&heap->index, heap->ids.items, heap->nodes, err);
    if (ok && heap->index.count < heap->nodes - 1)
        set_repeats_aside(heap);
    VEC_FREE(heap->ids);
    return ok;
}

/* A class object keeps its own gap where other objects have their length. */
static bool note_gaps(struct heap *heap, struct error *err) {
    const struct id_index *index = &heap->index;
    struct id_walk walk = {0};
    uint64_t id = index->count ? id_index_next(index, &walk) : 0;
    for (uint32_t rank = 0; rank + 1 < index->count; rank++) {
        uint32_t node = index->node_by_rank[rank];
        uint64_t next = id_index_next(index, &walk);
        if (!evidence_note_gap(&heap->evidence, heap->class_of.items[node], heap->size.items[node],
                               next - id, err))
            return false;
        if (node >= heap->first_class_node)
            heap->size.items[node] = (uint32_t)min_u64(next - id, UINT32_MAX);
        id = next;
        progress_tick(heap->progress, rank);
    }
    return true;
}

static void size_nodes(void *arg, size_t begin, size_t end) {
    struct heap *heap = arg;
    for (size_t node = max_u64(begin, 1); node < end; node++) {
        const struct heap_class *cls = node_class(heap, node);
        const struct heap_class *described = node_described_class(heap, node);
        uint32_t length = heap->size.items[node];
        uint64_t bytes =
            described ? sizes_of_class_object(&heap->sizing, &heap->classes, described, length)
                      : size_by_rule(cls->rule, length, heap->sizing.layout.alignment);
        heap->size.items[node] = (uint32_t)min_u64(bytes / SIZE_UNIT, UINT32_MAX);
        heap->class_of.items[node] = cls->shown_as;
    }
}

bool heap_size(struct heap *heap, struct error *err) {
    progress_phase(heap->progress, "Sizing objects", PROGRESS_OBJECTS, heap->nodes);
    if (!note_gaps(heap, err))
        return false;
    heap->sizing = sizes_decide(&heap->classes, &heap->evidence, &heap->options);
    pool_for(heap->pool, heap->nodes, size_nodes, heap);
    return true;
}

void heap_free(struct heap *heap) {
    classes_free(&heap->classes);
    evidence_free(&heap->evidence);
    id_index_free(&heap->index);
    map_free(&heap->missing_blocks);
    void *arrays[] = {heap->roots.items,
                      heap->android_heaps.items,
                      heap->implied.items,
                      heap->restored.items,
                      heap->missing_ids.items,
                      heap->waiting.items,
                      heap->described_class.items,
                      heap->ids.items,
                      heap->class_of.items,
                      heap->size.items,
                      heap->edge_starts.items,
                      heap->edge_carries.items,
                      heap->target_ids.items,
                      heap->targets,
                      heap->edge_via.items,
                      heap->reachability,
                      heap->path_parent,
                      heap->via,
                      heap->dominator,
                      heap->order.items,
                      heap->retained};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        big_free(arrays[i]);
    *heap = (struct heap){.scan = heap->scan,
                          .options = heap->options,
                          .streams = heap->streams,
                          .pool = heap->pool,
                          .progress = heap->progress};
}
