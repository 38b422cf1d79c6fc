/* What lists, sets, queues and maps hold. The rules say which classes those are, and which decoder
 * walks each. */
#pragma once

#include "objects/values.h"

struct entry {
    uint32_t key, value; /* an item of a list, set or queue is a key */
    uint32_t column;     /* of a table's cell, whose key is its row */
    uint8_t key_type,
        value_type; /* above TYPE_OBJECT for a primitive, which has bits and no node */
    uint64_t key_bits, value_bits;
};

static inline struct entry entry_of(struct value key, struct value value) {
    return (struct entry){key.node,   value.node, NO_NODE,   key.type,
                          value.type, key.bits,   value.bits};
}

static inline struct value entry_key(struct entry entry) {
    return (struct value){entry.key_type, entry.key_bits, entry.key};
}

static inline struct value entry_value(struct entry entry) {
    return (struct value){entry.value_type, entry.value_bits, entry.value};
}

typedef VEC(struct entry) entry_vec;
/* Returns whether it wants more. */
typedef bool entry_fn(void *context, struct entry entry);

/* False for a wrapper round something that is not decoded, which only seems empty. */
bool collection_is_readable(struct objects *objects, uint32_t node);
/* The same, but it also tries the first entry, for what a multimap keeps its values in. */
bool collection_can_be_listed(struct objects *objects, uint32_t node);
bool collection_is_map(struct objects *objects, uint32_t node);
/* Goes in the collection's own order where it has one. Returns what could not be decoded: the node,
 * or a collection inside it; NO_NODE if all is well. */
uint32_t collection_visit(struct objects *objects, uint32_t node, entry_fn *visit, void *context);
/* The same, but it appends at most `limit`. */
uint32_t collection_entries(struct objects *objects, uint32_t node, size_t limit,
                            entry_vec *entries);
/* What it says of its own size, or -1; and the same, or else the result of counting. */
int64_t collection_count(struct objects *objects, uint32_t node);
uint64_t collection_size(struct objects *objects, uint32_t node);
/* The array that holds its items, and the collection that it wraps; or NO_NODE. */
uint32_t collection_array(struct objects *objects, uint32_t node);
uint32_t collection_inside(struct objects *objects, uint32_t node);
