/* The paths of many holdings, merged where they begin alike. Generated classes that differ only in
 * their numbers count as one. */
#pragma once

#include "analysis/holders.h"

/* One step, and all the paths that go through it. */
struct fork {
    uint32_t parent; /* always an earlier one */
    const struct link *link;
    uint32_t node; /* an example */
    uint8_t strength;
    bool is_chain;
    uint64_t references, retained_bytes;
    uint64_t own_references, own_bytes; /* of the paths that end here */
};

typedef VEC(struct fork) fork_vec;

/* Fork 0 stands for the roots. Each strength has forks of its own, and garbage has one with no
 * link. It takes time in proportion to the holdings and their shapes, however long the routes are.
 */
void merge_paths(struct holders *holders, fork_vec *forks);
