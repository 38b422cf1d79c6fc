/* The code that walks each kind of collection. docs/rules.md says which fields each one takes. */
#pragma once

#include "objects/collections.h"

/* The node is a collection, and wraps no other. */
void decode_collection(struct objects *objects, uint32_t node, entry_fn *visit, void *context);
/* The size that the collection's own fields give, or -1. It walks no entries. */
int64_t decode_count(struct objects *objects, uint32_t node);
