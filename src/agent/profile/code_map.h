/* What the JIT has put at each address. New code replaces what it overlaps, so the map needs no
 * word of code that is freed, and stays in proportion to the code cache. It starts zeroed. */
#pragma once

#include "base/big.h"
#include "base/map.h"

struct code {
    uint64_t start, end;
    void *method;  /* NULL for a stub */
    uint32_t stub; /* the caller's number for its name */
};

struct code_map {
    VEC(struct code) all;
    u32_vec unused;
    struct map by_cell; /* in which the code starts */
};

bool code_map_add(struct code_map *map, struct code code, struct error *err);
/* NULL if nothing is there. */
const struct code *code_map_find(const struct code_map *map, uint64_t address);
void code_map_free(struct code_map *map);
