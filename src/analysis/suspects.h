/* The steps of write_suspects, and what they share. Failures go in the objects' error. */
#pragma once

#include "analysis/namer.h"

enum { BESIDE_SUSPECT_PERCENT = 5 }; /* no suspect has less of the live heap */

/* A row of `dominator`, by its rank. Row 0 stands for the roots. */
struct row {
    uint32_t parent, first_child, next_sibling; /* largest first */
    uint32_t node, field;
    struct object_class *cls;
    uint64_t objects, folded, bytes, retained;
    uint64_t yielding; /* what the collector may take back; left out of `retained` */
    uint32_t suspect;  /* that it is part of, from 1 */
};

struct suspect {
    uint32_t row; /* the largest of those that it merges */
    uint64_t objects, retained;
    uint32_t allocated_at, trace;
};

struct finder {
    struct objects *objects;
    struct namer namer;
    VEC(struct row) rows;
    VEC(struct suspect) suspects;
    uint64_t live_bytes;
};

static inline unsigned traits_of_row(struct finder *finder, uint32_t rank) {
    return facts_of_class(&finder->namer, finder->rows.items[rank].cls).traits;
}

/* Fills `rows` and `suspects`, and marks each row with the suspect that it is part of. */
void find_suspects(struct finder *finder);
/* Fills each suspect's `allocated_at` and `trace`. Visits every object. */
void find_allocating_lines(struct finder *finder);
