/* What --entries and --object have in common. */
#pragma once

#include "objects/entry_pages.h"
#include "report/listing.h"

/* NULL where there are no keys. */
json_t *entry_key_text(struct objects *objects, struct entry entry);
/* Fails for an object that is neither an array nor a collection that we can decode. */
void check_has_entries(struct objects *objects, uint32_t node);
/* Gives `add` the listing and each entry of its page. Returns how many there are in all. */
int64_t list_entries_of(struct listing *listing, uint32_t node,
                        void (*add)(void *listing, uint64_t position, struct entry entry));
