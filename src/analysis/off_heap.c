/* The native memory behind direct and mapped buffers, counted once however many views it has. */
#include "analysis/leaks.h"
#include "analysis/owners.h"
#include "base/sort.h"

enum { MAX_VIEWS = 16 };

struct range {
    uint64_t start, bytes;
    uint32_t node;
    bool is_view, is_held;
};

typedef VEC(struct range) range_vec;

/* A range that is held comes before one that is not, and a buffer before its views. */
static int compare_ranges(const void *left, const void *right) {
    const struct range *a = left, *b = right;
    int order = compare_u64(a->start, b->start);
    order = order ? order : compare_u64(b->bytes, a->bytes);
    order = order ? order : compare_u64(b->is_held, a->is_held);
    order = order ? order : compare_u64(a->is_view, b->is_view);
    return order ? order : compare_u64(a->node, b->node);
}

static uint32_t viewed_by(struct objects *objects, uint32_t buffer) {
    uint32_t viewed = node_at(objects, buffer, "att") ? node_at(objects, buffer, "att")
                                                      : node_at(objects, buffer, "viewedBuffer");
    return is_instance_of(objects, viewed, "java.nio.Buffer") ? viewed : NO_NODE;
}

/* A Cleaner that has run links to itself, and its task forgets the address. */
static bool was_freed(struct objects *objects, uint32_t buffer) {
    for (int depth = 0; depth < MAX_VIEWS && viewed_by(objects, buffer); depth++)
        buffer = viewed_by(objects, buffer);
    uint32_t cleaner = node_at(objects, buffer, "cleaner");
    return cleaner && (node_at(objects, cleaner, "next") == cleaner ||
                       number_at(objects, cleaner, "thunk.address", 1) == 0);
}

static const char *kind_of(struct objects *objects, uint32_t buffer) {
    if (node_at(objects, buffer, "fd"))
        return "mapped";
    return node_at(objects, buffer, "cleaner") ? "direct" : "foreign";
}

/* Android's direct buffers lie in an array of the heap. A GC frees nothing with a view, or
 * with a buffer over memory that native code owns. */
static void add_range(struct objects *objects, uint32_t buffer, range_vec *ranges) {
    enum reachability strength = strength_of(objects, buffer);
    struct range range = {(uint64_t)number_at(objects, buffer, "address", 0),
                          (uint32_t)number_at(objects, buffer, "capacity", 0), buffer,
                          viewed_by(objects, buffer) != NO_NODE,
                          strength == REACH_STRONG || strength == REACH_SOFT};
    if (range.start && range.bytes && !node_at(objects, buffer, "hb") &&
        !was_freed(objects, buffer) && (range.is_held || !range.is_view) &&
        (strength != REACH_UNREACHABLE || !objects->has_roots ||
         node_at(objects, buffer, "cleaner")))
        (void)VEC_PUSH(*ranges, &objects->error, range);
}

static void fill_off_heap(struct rows *rows) {
    struct objects *objects = rows->objects;
    AUTO_NAMER struct namer namer = {objects};
    range_vec ranges = {0};
    for (uint32_t i = 0; i < objects->class_count; i++)
        if (objects->classes[i].objects &&
            class_ancestor(&objects->classes[i], "java.nio.MappedByteBuffer"))
            FOR_EACH_NODE (node, objects, COLUMN_INSTANCE_START, i)
                add_range(objects, node, &ranges);
    VEC_SORT(ranges, compare_ranges);
    uint64_t covered = 0;
    for (const struct range *range = ranges.items, *whole = range;
         range && range < ranges.items + ranges.count; range++) {
        uint64_t end = range->start + range->bytes,
                 fresh = end > covered ? end - max_u64(covered, range->start) : 0;
        whole = fresh ? range : whole;
        covered = max_u64(covered, end);
        uint32_t owner = whole->is_held ? owner_of(&namer, whole->node) : 0;
        ROW(rows, sql_text(name_text(&namer, owner)), sql_text(kind_of(objects, whole->node)),
            sql_int(!whole->is_held), sql_int(id_of(objects, range->node)), sql_int(fresh));
    }
    VEC_FREE(ranges);
}

const struct row_table off_heap_table = {
    "_off_heap", "CREATE TABLE x (holder, kind, collectable, id, bytes)", 5, 0, fill_off_heap};
