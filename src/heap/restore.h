/* Holders that HotSpot leaves out of a dump, put back where the file has the evidence:
 * - It writes no fields of a java.lang.Class, so each class's ClassValue entries look like garbage.
 * - It writes no contents of a StackChunk, and some releases no frames of a parked virtual thread.
 */
#pragma once

#include "heap/heap.h"

/* After a search for the live objects: adds to `restored` and `implied`. The search must go on
 * from those. A holder is never unreachable. `is_held` has a bit for each node that garbage refers
 * to. */
bool heap_restore(struct heap *heap, const uint8_t *is_held, struct error *err);

static inline bool bit_at(const uint8_t *bits, size_t index) {
    return bits[index / 8] >> index % 8 & 1;
}

static inline void set_bit(uint8_t *bits, size_t index) {
    bits[index / 8] |= (uint8_t)(1 << index % 8);
}
