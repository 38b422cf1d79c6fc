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

/* It starts zeroed but for `analysis`. */
struct shapes {
    struct analysis *analysis;
    struct interner keys;
    byte_vec is_chain;       /* for each shape */
    uint64_t *name_by_class; /* a hash, once it has been needed */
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

/* Each takes time in proportion to the route's length. */
void path_along(struct shapes *shapes, const struct route *route, struct path *path);
/* Along the route of best_owner_of. */
void path_to(struct analysis *analysis, uint32_t node, struct path *path);
