/* The code that walks each kind of collection. docs/rules.md says which fields each one takes. */
#pragma once

#include "objects/collections.h"

/* Appends to `entries` until that has `limit`. The node is a collection, and no wrapper. */
void decode_collection(struct objects *objects, uint32_t node, size_t limit, entry_vec *entries);
