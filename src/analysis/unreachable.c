#include "analysis/unreachable.h"

#include "base/sort.h"
#include "format/tags.h"

struct walker {
    struct objects *objects;
    uint8_t *seen; /* a bit for each node */
    u32_vec pending;
};

/* True if the node is unreachable and new. */
static bool enter(struct walker *walker, uint32_t node) {
    uint8_t bit = (uint8_t)(1 << node % 8);
    if (!node || strength_of(walker->objects, node) != REACH_UNREACHABLE ||
        walker->seen[node / 8] & bit)
        return false;
    walker->seen[node / 8] |= bit;
    return PUSH(walker->objects, walker->pending, node);
}

static uint64_t walk(struct walker *walker) {
    struct objects *objects = walker->objects;
    uint64_t bytes = 0;
    while (walker->pending.count && objects_ok(objects)) {
        uint32_t node = walker->pending.items[--walker->pending.count];
        bytes += bytes_of(objects, node);
        for (struct span span = references_from(objects, node);
             span.next < span.end && objects_ok(objects); span.next++)
            enter(walker, reference_target(objects, span.next));
    }
    return bytes;
}

static bool has_referrer(struct objects *objects, uint32_t node) {
    struct span span = referrers_of(objects, node);
    return span.next < span.end;
}

static void add_heads(struct walker *walker, struct head_group *by_class, bool in_circles) {
    struct objects *objects = walker->objects;
    for (uint32_t node = 1; node < objects->nodes && objects_ok(objects); node++) {
        if (strength_of(objects, node) != REACH_UNREACHABLE)
            continue;
        const struct object_class *cls = class_of(objects, node);
        if (!cls->is_listed || primitive_elements_of(cls) == TYPE_INT ||
            has_referrer(objects, node) != in_circles || !enter(walker, node))
            continue;
        struct head_group *group = &by_class[cls->index];
        uint64_t bytes = walk(walker);
        group->cls = cls;
        group->objects++;
        group->bytes += bytes;
        if (bytes > group->largest_bytes) {
            group->largest = node;
            group->largest_bytes = bytes;
        }
    }
}

static int by_bytes(const void *left, const void *right) {
    const struct head_group *a = left, *b = right;
    return a->bytes != b->bytes ? compare_u64(b->bytes, a->bytes)
                                : compare_u64(a->largest, b->largest);
}

void find_unreachable(struct objects *objects, head_group_vec *groups) {
    struct walker walker = {objects};
    AUTO_BIG struct head_group *by_class = NULL;
    if (objects->has_roots && BIG_NEW(by_class, objects->class_count, &objects->error) &&
        BIG_NEW(walker.seen, objects->nodes / 8 + 1, &objects->error)) {
        add_heads(&walker, by_class, false);
        add_heads(&walker, by_class, true);
        for (uint32_t i = 0; i < objects->class_count; i++)
            if (by_class[i].objects)
                (void)PUSH(objects, *groups, by_class[i]);
        VEC_SORT(*groups, by_bytes);
    }
    big_free(walker.seen);
    VEC_FREE(walker.pending);
}
