/* What a collection or an array holds, as the rows of --entries. */
#pragma once

#include "report/listing.h"

/* Walks no further than the listing's page, if the collection knows its size. */
void list_entries_of(struct listing *listing, uint32_t node);
/* Fails, in the objects' error, if it is neither an array nor a collection that we can decode. */
void check_has_entries(struct objects *objects, uint32_t node);
