/* The steps of find_suspects. */
#pragma once

#include "analysis/suspects.h"

enum { LEAST_PERCENT = 5 }; /* of the live heap: no suspect has less */

/* What is worked out for each row of the stored dominator tree. */
struct pile {
    const struct tree_row *row;
    uint32_t first_child, next_sibling; /* largest first */
    uint32_t node;                      /* NO_NODE if it is too small ever to be named */
    uint64_t retained;                  /* without what the collector may take back */
    uint32_t suspect;                   /* that it is part of, from 1 */
};

/* Adds the suspects, with their sizes alone. Returns a pile for each row of the tree, to big_free,
 * or NULL. */
struct pile *find_piles(struct analysis *analysis, suspect_vec *suspects);
/* Fills each suspect's `allocated_at` and `trace`. Visits every object. */
void find_allocating_lines(struct analysis *analysis, suspect_vec *suspects);
