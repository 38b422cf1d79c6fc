/* How much of the heap a damaged file lacks. Ids are addresses, so the references that dangle show
 * where the lost objects lay. */
#include "heap/heap.h"

enum { BLOCK_BYTES = 128 << 10 };
enum { USUAL_BLOCKS = 4 }; /* a whole dump too refers to objects that the JVM does not write */

bool heap_note_dangling(struct heap *heap, size_t first, size_t end, struct error *err) {
    for (size_t i = first; i < end; i++)
        if (heap->targets[i] == NO_NODE &&
            !map_put(&heap->missing_blocks, heap->target_ids.items[i] / BLOCK_BYTES, true, err))
            return false;
    return true;
}

/* Class objects are written first, wherever they lie, so they say nothing of their neighbours. */
bool heap_estimate_missing(struct heap *heap, struct error *err) {
    uint64_t blocks = heap->missing_blocks.count;
    struct id_walk walk = {0};
    for (uint32_t rank = 0; blocks && rank < heap->index.count; rank++) {
        uint64_t block = id_index_next(&heap->index, &walk) / BLOCK_BYTES;
        if (heap->index.node_by_rank[rank] >= heap->first_class_node ||
            map_get(&heap->missing_blocks, block) != true)
            continue;
        blocks--;
        map_put(&heap->missing_blocks, block, false, err);
    }
    heap->missing_bytes = (blocks - min_u64(blocks, USUAL_BLOCKS)) * BLOCK_BYTES;
    map_free(&heap->missing_blocks);
    return !error_is_set(err);
}
