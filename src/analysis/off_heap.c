#include "analysis/owners.h"
#include "analysis/surveys.h"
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

static struct value in_buffer(struct objects *objects, uint32_t buffer, enum meaning meaning) {
    return role_value(objects, buffer, ROLE_BUFFER, meaning);
}

static uint32_t viewed_by(struct objects *objects, uint32_t buffer) {
    uint32_t viewed = in_buffer(objects, buffer, FIELD_VIEWED).node;
    return rule_of(objects, viewed, ROLE_BUFFER) ? viewed : NO_NODE;
}

/* A cleaner that has run links to itself, and its task forgets the address. */
static bool was_freed(struct objects *objects, uint32_t buffer) {
    for (int depth = 0; depth < MAX_VIEWS && viewed_by(objects, buffer); depth++)
        buffer = viewed_by(objects, buffer);
    uint32_t cleaner = in_buffer(objects, buffer, FIELD_CLEANER).node;
    return cleaner && (in_buffer(objects, buffer, FIELD_CLEANER_NEXT).node == cleaner ||
                       integer_or(in_buffer(objects, buffer, FIELD_CLEANER_ADDRESS), 1) == 0);
}

static enum buffer_kind kind_of(struct objects *objects, uint32_t buffer) {
    if (in_buffer(objects, buffer, FIELD_FILE).node)
        return MAPPED_BUFFER;
    return in_buffer(objects, buffer, FIELD_CLEANER).node ? DIRECT_BUFFER : FOREIGN_BUFFER;
}

/* Garbage counts only if collecting it frees memory: not if it is a view, or if native code owns
 * the memory. */
static void add_range(struct objects *objects, uint32_t buffer, range_vec *ranges) {
    enum reachability strength = strength_of(objects, buffer);
    struct range range = {in_buffer(objects, buffer, FIELD_ADDRESS).bits,
                          (uint32_t)in_buffer(objects, buffer, FIELD_CAPACITY).bits, buffer,
                          viewed_by(objects, buffer) != NO_NODE,
                          strength == REACH_STRONG || strength == REACH_SOFT};
    if (range.start && range.bytes && !in_buffer(objects, buffer, FIELD_ARRAY).node &&
        !was_freed(objects, buffer) && (range.is_held || !range.is_view) &&
        (strength != REACH_UNREACHABLE || !objects->has_roots ||
         in_buffer(objects, buffer, FIELD_CLEANER).node))
        (void)PUSH(objects, *ranges, range);
}

void find_off_heap(struct analysis *analysis, struct tally *tally) {
    struct objects *objects = analysis->objects;
    range_vec ranges = {0};
    FOR_EACH_INSTANCE (node, objects, ROLE_BUFFER)
        add_range(objects, node, &ranges);
    VEC_SORT(ranges, compare_ranges);
    uint64_t covered = 0;
    for (const struct range *range = ranges.items, *whole = range;
         range && range < ranges.items + ranges.count && objects_ok(objects); range++) {
        uint64_t end = range->start + range->bytes,
                 fresh = end > covered ? end - max_u64(covered, range->start) : 0;
        whole = fresh ? range : whole;
        covered = max_u64(covered, end);
        struct share key = {kind_of(objects, whole->node) | (whole->is_held ? 0 : IS_COLLECTABLE),
                            whole->is_held ? owner_of(analysis, whole->node) : NULL};
        struct share *share = tally_add(objects, tally, key, fresh);
        share->more[MORE_VIEWS] += !fresh;
        share_consider(share, range->node, fresh);
    }
    tally_sort_by_bytes(tally);
    VEC_FREE(ranges);
}
