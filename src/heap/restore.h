/* Holders that HotSpot leaves out of a dump, put back where the file has the evidence:
 * - It writes no fields of a java.lang.Class, so each class's ClassValue entries look like garbage.
 * - It writes no contents of a StackChunk, and some releases no frames of a parked virtual thread.
 */
#pragma once

#include "base/bits.h"
#include "heap/heap.h"

/* After a search for the live objects: adds to `restored` and `implied`. The search must go on
 * from those. A holder is never unreachable. `is_held` has a bit for each node that garbage refers
 * to. */
bool heap_restore(struct heap *heap, const uint8_t *is_held, struct error *err);
