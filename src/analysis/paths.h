/* A path is a route made readable: the insides of a collection are one step, and so is a chain.
 * A shape is a path without its objects, so that like paths are equal. It is a number, and 0 is the
 * empty path. */
#pragma once

#include "analysis/owners.h"

struct step {
    const struct link *link; /* how the step before holds it */
    uint32_t node;
    uint32_t folded;       /* the objects between the step before and this one */
    bool is_chain;         /* the path goes round this step more than once */
    uint32_t shape, place; /* in the route */
};

/* It starts zeroed. */
struct path {
    VEC(struct step) steps; /* from a root to the object */
    const struct link *owner;
};

static inline void path_free(struct path *path) {
    VEC_FREE(path->steps);
}
#define AUTO_PATH CLEANUP(path_free)

/* How far a path has come at some node of its route. */
struct waypoint {
    uint32_t shape, place;
    uint32_t known; /* steps, with those beyond its end that going round a chain may use again */
    unsigned alike; /* for shape_pass */
    const struct link *owner;
    size_t first_step; /* in `saved_steps` */
};

/* It starts zeroed but for `analysis`. */
struct shapes {
    struct analysis *analysis;
    struct interner keys;
    byte_vec is_chain;       /* for each shape */
    uint64_t *name_by_class; /* a hash, once it has been needed */

    /* Left along long routes, so that the many which share a beginning need not go over it. */
    VEC(struct waypoint) waypoints;
    VEC(struct step) saved_steps;
    struct map waypoint_by_node;
};

void shapes_free(struct shapes *shapes);

/* The shape without its last step, whose link it gives too. */
uint32_t shape_before(const struct shapes *shapes, uint32_t shape, const struct link **link);
/* The shape of a path to the edge's holder, and then on along the edge. */
uint32_t shape_extend(struct shapes *shapes, uint32_t shape, struct edge edge, bool is_last);
/* The same for a step before the last. `alike` starts at 0, and lets a long chain be skipped. */
uint32_t shape_pass(struct shapes *shapes, uint32_t shape, uint32_t holder, uint32_t node,
                    unsigned *alike);

/* The last step of a shape, with the number of its steps as `place`, and with no object. */
struct step step_of_shape(const struct shapes *shapes, uint32_t shape);

/* Whether an earlier route of path_along came through the node, and a later one may start there. */
static inline bool has_waypoint(const struct shapes *shapes, uint32_t node) {
    return map_get(&shapes->waypoint_by_node, node) != MAP_MISSING;
}

/* Each takes time in proportion to the route's length. */
void path_along(struct shapes *shapes, const struct route *route, struct path *path);
/* Along the route of best_owner_of. */
void path_to(struct analysis *analysis, uint32_t node, struct path *path);
