/* What the JDK's and Android's lists, sets, maps and queues hold. They are decoded by the fields
 * that are present, so a class that has changed gives nothing rather than an error. */
#pragma once

#include "objects/values.h"

struct entry {
    uint32_t key, value; /* an item of a list, set or queue is a key */
};

typedef VEC(struct entry) entry_vec;

enum collection_kind { NOT_A_COLLECTION, COLLECTION_OF_ITEMS, COLLECTION_OF_ENTRIES };

enum collection_kind collection_kind_of(struct object_class *cls);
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
