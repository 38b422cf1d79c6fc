/* A path with the detail taken out, so that like paths are equal: the insides of a collection are
 * one step, and so is a chain. A shape is a number, and 0 is the empty path. */
#pragma once

#include "analysis/namer.h"

/* Starts zeroed but for `namer`. */
struct shapes {
    struct namer *namer;
    struct interner steps;
    byte_vec repeats; /* for each shape: whether some path went round it more than once */
};

void shapes_free(struct shapes *shapes);

/* The shape of a path to `holder`, and then on to `node`. The last step of a path is never folded.
 */
uint32_t shape_extend(struct shapes *shapes, uint32_t shape, uint32_t holder, uint32_t slot,
                      uint32_t node, bool is_last);
uint32_t shape_of_route(struct shapes *shapes, const u32_vec *route);
/* A line for each step, with LINE_BREAK between them. */
void shape_print(const struct shapes *shapes, uint32_t shape, struct writer *text);
/* Its last static field and the application's fields after that, with arrows between them. Prints
 * nothing if it has no static field. */
void shape_print_owners(const struct shapes *shapes, uint32_t shape, struct writer *text);
/* The JVM's own loaders, which live for good, and so do their classes. */
bool is_built_in_loader(struct objects *objects, uint32_t node);
/* The name of its last step that is an application's field, a static or a local; or 0. */
uint32_t shape_holder(const struct shapes *shapes, uint32_t shape);
