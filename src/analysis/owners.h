/* Finds the owner of an object: the last link on its path that can be to blame, as link_owns tells.
 * For a thread-local value it is the owner of the ThreadLocal. NULL if there is none. */
#pragma once

#include "analysis/links.h"

/* The nodes from a root to an object. It starts zeroed. */
struct route {
    u32_vec nodes;
    uint32_t last_slot; /* since the last holder may have several references to the object */
    bool is_sketch;     /* only an owner is wanted of it, so it may have gaps and no root */
};

static inline void route_free(struct route *route) {
    VEC_FREE(route->nodes);
}
#define AUTO_ROUTE CLEANUP(route_free)

/* The edge to the node at `index`. */
struct edge edge_of_route(struct objects *objects, const struct route *route, size_t index);

const struct link *owner_on_route(struct analysis *analysis, const struct route *route);
/* On the stored path. Quick for millions of objects. */
const struct link *owner_of(struct analysis *analysis, uint32_t node);
/* For a few objects, where it pays to look for a path that says more than the shortest: it prefers
 * the application's link to a library's, and a field to a local. Fills `route` with that path,
 * unless it is NULL. */
const struct link *best_owner_of(struct analysis *analysis, uint32_t node, struct route *route);
/* The same for a ThreadLocal, of which there may be many: after a while it looks only nearby. */
const struct link *owner_of_thread_local(struct analysis *analysis, uint32_t key);
