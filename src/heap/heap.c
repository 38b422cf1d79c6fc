/* The stages that give each node its place among the ids and its size. */
#include "heap/heap.h"

#include "heap/check.h"

static void set_repeats_aside(struct heap *heap) {
    struct packed_reader ids = {&heap->ids};
    packed_next(&ids); /* of node 0 */
    for (uint32_t node = 1; node < heap->nodes; node++) {
        uint64_t id = packed_next(&ids);
        if (id_index_node(&heap->index, id) != node && (id || !heap->options.like_mat)) {
            report_duplicate(heap->classes.catalog->findings, id, NO_POSITION);
            if (node < heap->first_class_node)
                heap->table.all.items[node].cls = REPEATS_CLASS;
        }
    }
}

bool heap_index(struct heap *heap, struct error *err) {
    progress_phase(heap->progress, "Indexing ids", PROGRESS_OBJECTS, 0);
    bool ok = id_index_build(&heap->index, &heap->ids, heap->id_bits, heap->pool, err);
    if (ok && heap->index.count < heap->nodes - 1)
        set_repeats_aside(heap);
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
        if (!evidence_note_gap(&heap->evidence, node_class_index(heap, node),
                               nodes_size(&heap->table, node), next - id, err) ||
            (node >= heap->first_class_node && !nodes_set_size(&heap->table, node, next - id, err)))
            return false;
        id = next;
        progress_tick(heap->progress, rank);
    }
    return true;
}

static bool size_nodes(struct heap *heap, struct error *err) {
    uint64_t all_units = 0;
    for (size_t node = 1; node < heap->nodes; node++) {
        const struct heap_class *cls = node_class(heap, node);
        const struct heap_class *described = node_described_class(heap, node);
        uint32_t length = nodes_size(&heap->table, node);
        uint64_t bytes =
            described ? sizes_of_class_object(&heap->sizing, &heap->classes, described, length)
                      : size_by_rule(cls->rule, length, heap->sizing.layout.alignment);
        all_units += bytes / SIZE_UNIT;
        heap->table.all.items[node].cls = cls->shown_as;
        if (!nodes_set_size(&heap->table, node, bytes / SIZE_UNIT, err))
            return false;
    }
    heap->all_units = all_units;
    return true;
}

bool heap_size(struct heap *heap, struct error *err) {
    progress_phase(heap->progress, "Sizing objects", PROGRESS_OBJECTS, heap->nodes);
    if (!note_gaps(heap, err))
        return false;
    heap->sizing = sizes_decide(&heap->classes, &heap->evidence, &heap->options);
    return size_nodes(heap, err);
}

uint16_t heap_wide_slot(const struct heap *heap, uint64_t position) {
    const uint64_t *found = heap->wide_slots.items;
    for (size_t span = heap->wide_slots.count; span > 1; span -= span / 2)
        found += found[span / 2] >> 16 <= position ? span / 2 : 0;
    return (uint16_t)*found;
}

void heap_free(struct heap *heap) {
    classes_free(&heap->classes);
    evidence_free(&heap->evidence);
    id_index_free(&heap->index);
    map_free(&heap->missing_blocks);
    packed_free(&heap->ids);
    packed_free(&heap->target_ids);
    nodes_free(&heap->table);
    joins_free(&heap->joins);
    void *arrays[] = {heap->roots.items,
                      heap->android_heaps.items,
                      heap->implied.items,
                      heap->restored.items,
                      heap->missing_ids.items,
                      heap->waiting.items,
                      heap->described_class.items,
                      heap->targets,
                      heap->slots.items,
                      heap->wide_slots.items,
                      heap->join_paths.items,
                      heap->join_depths,
                      heap->reachability,
                      heap->tour.bytes.items,
                      heap->dominator,
                      heap->retained_low,
                      heap->retained_high};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        big_free(arrays[i]);
    *heap = (struct heap){.scan = heap->scan,
                          .options = heap->options,
                          .streams = heap->streams,
                          .pool = heap->pool,
                          .progress = heap->progress};
}
