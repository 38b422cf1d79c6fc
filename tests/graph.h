/* Seeded random heaps, and what they should come to by the plainest algorithms. Everything lasts
 * until the test ends. */
#pragma once

#include "dump.h"

enum { GRAPH_SLOTS = 4, GRAPH_KINDS = 8 };

struct graph_kind {
    const char *class_name;
    uint32_t slots, bytes;
    enum reachability strength; /* with which slot 0 holds */
};
extern const struct graph_kind graph_kinds[GRAPH_KINDS];

struct vertex {
    uint64_t id;
    uint32_t kind;
    uint32_t to[GRAPH_SLOTS]; /* 0 for null */
    bool is_root;

    /* From graph_solve. */
    enum reachability reachability;
    uint32_t dominator; /* 0 at the top, and for the unreachable */
    uint64_t retained_bytes;
};

struct graph {
    struct vertex *vertices; /* from 1; vertex 0 has the id 0 */
    uint32_t count;          /* vertex 0 too */
};

/* The seed also picks the shape: sparse or dense, deep or flat, with or without References. */
struct graph graph_random(uint64_t seed, uint32_t objects);
struct dump *graph_dump(const struct graph *graph);
void graph_solve(struct graph *graph);
