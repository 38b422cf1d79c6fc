/* How the frames of sampled stacks were running. One trace may have been seen in several ways. */
#pragma once

#include <jansson.h>

#include "base/big.h"
#include "base/map.h"
#include "format/frame_kind.h"
#include "store/sql.h"

struct kinds_of_stack {
    size_t start, depth; /* in `letters` */
    int64_t samples;
    uint32_t next; /* for the same trace, or MAP_MISSING */
};

/* It starts zeroed. */
struct frame_kinds {
    VEC(struct kinds_of_stack) stacks;
    byte_vec letters;
    struct map by_trace; /* the first of its stacks */
};

struct kind_counts {
    int64_t of[FRAME_KINDS];
};

/* For the traces of the table `sample`, as the request's scope has it; or else for those with
 * native frames. */
bool frame_kinds_read(struct frame_kinds *kinds, sqlite3 *db, bool with_native, struct error *err);
void frame_kinds_free(struct frame_kinds *kinds);
/* Adds the samples of a trace to the kinds of its frame at `depth`. */
void frame_kinds_add(const struct frame_kinds *kinds, uint64_t trace, size_t depth,
                     struct kind_counts *counts);
/* {"compiled": 12, "inlined": 3}; NULL if no kind is known. */
json_t *kind_counts_json(const struct kind_counts *counts);
