/* Pools of buffers, such as Netty's. An allocator has arenas, which reserve chunks and cut them up
 * for buffers. Small buffers share a page, and a released one may wait in a thread's cache. */
#pragma once

#include "analysis/off_heap.h"

/* Adds a group for each pool that has memory, and claims its chunks' buffers: see buffers.h. */
void find_buffer_pools(struct analysis *analysis, struct off_heap *found, struct map *claims);
