/* How much of the heap a damaged file lacks, at least. Ids are addresses, so the references that
 * dangle show where lost objects lay, and a collector packs more objects between those. What was
 * lost with all that referred to it leaves no trace. */
#include "heap/heap.h"

#include "base/sort.h"

enum {
    BLOCK_BYTES = 1 << 10,   /* one dangling id stands for all in its block */
    SMALL_GAP = 64 << 10,    /* taken to be full of objects */
    REGION_BYTES = 1 << 20,  /* a collector's regions are multiples of this */
    USUAL_BYTES = 128 << 10, /* a whole dump too refers to objects that the JVM does not write */
};

bool heap_note_dangling(struct heap *heap, uint64_t id, struct error *err) {
    return map_get(&heap->missing_blocks, id / BLOCK_BYTES) != MAP_MISSING ||
           (map_put(&heap->missing_blocks, id / BLOCK_BYTES, true, err) &&
            VEC_PUSH(heap->missing_ids, err, id));
}

/* A walk up the addresses. A hole is the space between two objects that were read. */
struct survey {
    uint64_t read_bytes;
    uint64_t lost_span, spare_span; /* of the holes with a dangling id in them, and of the others */

    uint64_t at, last_gap;
    uint64_t hole_span;
    bool hole_is_lost;
};

/* A large gap may be free space, above all if it ends where a region starts. It counts if it
 * changes the result little, or repeats, as in a row of large arrays. An array that has whole
 * regions to itself may fill only half of them. */
static uint64_t used_part(const struct survey *survey, uint64_t gap) {
    uint64_t known = survey->read_bytes + survey->lost_span + survey->hole_span;
    if (gap < SMALL_GAP)
        return gap;
    bool may_be_free = gap > known / 16 || (survey->at + gap) % REGION_BYTES < SMALL_GAP;
    if (!survey->hole_is_lost || (may_be_free && gap != survey->last_gap))
        return 0;
    return (survey->at | gap) % REGION_BYTES ? gap : gap / 2;
}

static void move_to(struct survey *survey, uint64_t id, uint64_t bytes) {
    uint64_t gap = id - min_u64(id, survey->at);
    survey->hole_span += survey->at ? used_part(survey, gap) : 0;
    survey->last_gap = gap;
    survey->at = max_u64(survey->at, id + bytes);
}

static void end_hole(struct survey *survey) {
    *(survey->hole_is_lost ? &survey->lost_span : &survey->spare_span) += survey->hole_span;
    survey->hole_span = 0;
    survey->hole_is_lost = false;
}

/* Class objects are written first, wherever they lie, so they end no hole. */
static void survey_addresses(const struct heap *heap, struct survey *survey) {
    struct id_walk walk = {0};
    size_t next = 0;
    for (uint64_t rank = 0; rank <= heap->index.count; rank++) {
        bool is_past_all = rank == heap->index.count;
        uint64_t id = is_past_all ? UINT64_MAX : id_index_next(&heap->index, &walk);
        for (; next < heap->missing_ids.count && heap->missing_ids.items[next] < id; next++) {
            move_to(survey, heap->missing_ids.items[next], 0);
            survey->hole_is_lost = true;
        }
        uint32_t node = is_past_all ? NO_NODE : heap->index.node_by_rank[rank];
        if (node)
            move_to(survey, id, node_bytes(heap, node));
        if (node < heap->first_class_node)
            end_hole(survey);
    }
}

static double share(uint64_t part, uint64_t whole) {
    return whole ? (double)part / (double)whole : 0;
}

/* The lost part is taken to be as dense as the part that was read: in the addresses, and in what a
 * cut record says is left of it. */
bool heap_estimate_missing(struct heap *heap, struct error *err) {
    const struct scan *scan = heap->scan;
    struct survey survey = {0};
    map_free(&heap->missing_blocks);
    if (!error_is_set(&scan->damage))
        return true;
    if (heap->missing_ids.count && !sort_by_bits(&heap->missing_ids, 0, 64, err))
        return false;
    survey.read_bytes = heap->all_units * SIZE_UNIT;
    survey_addresses(heap, &survey);
    VEC_FREE(heap->missing_ids);
    uint64_t by_address =
        (uint64_t)((double)survey.lost_span *
                   share(survey.read_bytes, survey.read_bytes + survey.spare_span));
    uint64_t by_length =
        (uint64_t)((double)scan->cut_heap_bytes *
                   share(min_u64(survey.read_bytes, scan->object_bytes), scan->object_bytes));
    if (strcmp(scan->version, ONE_RECORD_VERSION) != 0)
        by_length /= 2; /* for a bound: small objects take twice their size in the file */
    uint64_t margin = USUAL_BYTES + by_address / 16;
    heap->missing_bytes = max_u64(by_address - min_u64(by_address, margin), by_length);
    return true;
}
