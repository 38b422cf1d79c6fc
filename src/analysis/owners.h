/* Finds the field or local that is to blame for an object being alive. */
#pragma once

#include "analysis/namer.h"

/* The nearest application field, static field or local on the stored path to the node; for a
 * thread-local value, that of its ThreadLocal. Quick for millions of objects. */
uint32_t owner_of(struct namer *namer, uint32_t node);
/* The same for a few objects, where it pays to look for a better path than the shortest. Fills
 * `route`, unless that is NULL, with the nodes from a root to this one. */
uint32_t holder_of(struct namer *namer, uint32_t node, u32_vec *route);

/* Whether `above` is on every path to `node`. */
bool dominates(struct objects *objects, uint32_t above, uint32_t node);
