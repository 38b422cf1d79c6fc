/* What lists, sets, queues and maps hold. The rules say which classes those are, and which decoder
 * walks each. */
#pragma once

#include "objects/values.h"

struct entry {
    uint32_t key, value; /* an item of a list, set or queue is a key */
};

typedef VEC(struct entry) entry_vec;

/* False for a wrapper round something that is not decoded, which only seems empty. */
bool collection_is_readable(struct objects *objects, uint32_t node);
/* Appends at most `limit`, in the collection's own order where it has one. */
void collection_entries(struct objects *objects, uint32_t node, size_t limit, entry_vec *entries);
/* What it says of its own size, or -1; and the same, or else the result of counting. */
int64_t collection_count(struct objects *objects, uint32_t node);
uint64_t collection_size(struct objects *objects, uint32_t node);
/* The array that holds its items, and the collection that it wraps; or NO_NODE. */
uint32_t collection_array(struct objects *objects, uint32_t node);
uint32_t collection_inside(struct objects *objects, uint32_t node);
