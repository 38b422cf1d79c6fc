#include "objects/collections.h"

#include "objects/decoders.h"

enum { MAX_WRAPPERS = 8 };

uint32_t collection_inside(struct objects *objects, uint32_t node) {
    return role_node(objects, node, ROLE_COLLECTION, FIELD_INNER);
}

/* NO_NODE unless there is a collection at the heart of it. */
static uint32_t unwrap(struct objects *objects, uint32_t node) {
    for (int depth = 0; depth <= MAX_WRAPPERS; depth++) {
        const struct rule *rule = rule_of(objects, node, ROLE_COLLECTION);
        if (!rule || rule->decoder != DECODER_WRAPPER)
            return rule ? node : NO_NODE;
        node = collection_inside(objects, node);
    }
    return NO_NODE;
}

bool collection_is_readable(struct objects *objects, uint32_t node) {
    return unwrap(objects, node) != NO_NODE;
}

void collection_entries(struct objects *objects, uint32_t node, size_t limit, entry_vec *entries) {
    if ((node = unwrap(objects, node)))
        decode_collection(objects, node, entries->count + min_u64(limit, SIZE_MAX - entries->count),
                          entries);
}

/* A ConcurrentHashMap spreads its count over cells when threads contend. */
int64_t collection_count(struct objects *objects, uint32_t node) {
    node = unwrap(objects, node);
    struct value size = role_value(objects, node, ROLE_COLLECTION, FIELD_SIZE);
    if (size.type > TYPE_OBJECT)
        return (uint32_t)size.bits;
    struct value base = role_value(objects, node, ROLE_COLLECTION, FIELD_BASE_COUNT);
    uint32_t cells = role_node(objects, node, ROLE_COLLECTION, FIELD_COUNT_CELLS);
    for (struct span span = references_from(objects, cells);
         span.next < span.end && objects_ok(objects); span.next++)
        base.bits += value_meaning(objects, reference_target(objects, span.next),
                                   rule_of(objects, node, ROLE_COLLECTION), FIELD_CELL_COUNT)
                         .bits;
    return base.type > TYPE_OBJECT ? value_as_integer(base) : -1;
}

uint64_t collection_size(struct objects *objects, uint32_t node) {
    int64_t own = collection_count(objects, node);
    if (own >= 0)
        return (uint64_t)own;
    entry_vec entries = {0};
    collection_entries(objects, node, SIZE_MAX, &entries);
    uint64_t count = entries.count;
    VEC_FREE(entries);
    return count;
}

uint32_t collection_array(struct objects *objects, uint32_t node) {
    uint32_t array = role_node(objects, unwrap(objects, node), ROLE_COLLECTION, FIELD_ARRAY);
    return class_of(objects, array)->is_array ? array : NO_NODE;
}
