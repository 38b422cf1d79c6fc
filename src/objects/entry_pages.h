/* A page of what a collection or an array holds. A collection can only be walked from its start, so
 * while a heap is explored, a long walk is kept as a memo for the next pages. */
#pragma once

#include "objects/collections.h"

struct entry_page {
    uint64_t first, end; /* the positions that are wanted */
    /* Where there are no keys, the entry has only a value. It must make no memo. */
    void (*visit)(void *context, uint64_t position, struct entry entry);
    void *context;
    uint64_t total; /* the result: how many entries there are */
};

/* Returns what could not be decoded, as collection_visit does. */
uint32_t visit_entry_page(struct objects *objects, uint32_t node, struct entry_page *page);
