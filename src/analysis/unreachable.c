#include "analysis/unreachable.h"

#include <string.h>

#include "base/sort.h"
#include "format/tags.h"

struct walker {
    struct objects *objects;
    uint8_t *seen; /* a bit for each node */
    u32_vec pending;
    bool enters_weak;    /* what a root leads to, but not strongly */
    u64_vec *head_bytes; /* gets those of each head; or NULL */
};

/* True if the node is new, and no root holds it. */
static bool enter(struct walker *walker, uint32_t node) {
    uint8_t bit = (uint8_t)(1 << node % 8);
    enum reachability strength = node ? strength_of(walker->objects, node) : REACH_STRONG;
    if ((walker->enters_weak ? strength == REACH_STRONG : strength != REACH_UNREACHABLE) ||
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
        if (walker->head_bytes)
            (void)PUSH(objects, *walker->head_bytes, bytes);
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

static void find_heads(struct objects *objects, head_group_vec *groups, u64_vec *head_bytes) {
    struct walker walker = {objects, .head_bytes = head_bytes};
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

void find_unreachable(struct objects *objects, head_group_vec *groups) {
    find_heads(objects, groups, NULL);
}

uint64_t bytes_under_largest_heads(struct objects *objects, uint64_t count) {
    head_group_vec groups = {0};
    u64_vec heads = {0};
    uint64_t bytes = 0;
    find_heads(objects, &groups, &heads);
    if (heads.count && sort_by_bits(&heads, 0, 64, &objects->error))
        for (size_t i = heads.count - min_u64(heads.count, count); i < heads.count; i++)
            bytes += heads.items[i];
    VEC_FREE(groups);
    VEC_FREE(heads);
    return bytes;
}

static void follow(void *walker, uint32_t holder UNUSED, uint32_t node, uint64_t position UNUSED) {
    enter(walker, node);
}

uint64_t find_kept_by_loose(struct objects *objects, const char *class_name, uint8_t **kept) {
    struct walker walker = {objects, .enters_weak = true};
    CLEANUP(graph_free) struct graph graph = {0};
    uint64_t bytes = 0;
    if (!graph_read(objects, &graph) ||
        !BIG_NEW(walker.seen, objects->nodes / 8 + 1, &objects->error))
        return 0;
    FOR_EACH_CLASS (cls, objects) {
        if (strcmp(cls->name, class_name) != 0)
            continue;
        FOR_EACH_NODE (node, objects, COLUMN_INSTANCE_START, cls->index)
            enter(&walker, node);
    }
    while (walker.pending.count && objects_ok(objects)) {
        uint32_t node = walker.pending.items[--walker.pending.count];
        bytes += strength_of(objects, node) == REACH_UNREACHABLE ? bytes_of(objects, node) : 0;
        for_each_strong_edge(objects, &graph, node, follow, &walker);
    }
    VEC_FREE(walker.pending);
    *kept = walker.seen;
    return bytes;
}
