/* A breadth-first search back from an object, through the strong references to it. The stored path
 * is only the shortest, and another often says more. The search is bounded, whatever the heap. */
#pragma once

#include "analysis/links.h"

struct searched {
    uint32_t node;
    uint32_t towards;  /* the place in the search of what it holds */
    uint32_t distance; /* from the start, without the insides of collections and chains */
};

struct search {
    struct analysis *analysis;
    VEC(struct searched) found; /* the start, and then each holder in turn */
    struct map seen;
};

/* An edge that gets GO_ON at one distance must not be FOUND at another, or in another search. */
enum verdict { PASS_OVER, GO_ON, FOUND };

struct judge {
    enum verdict (*verdict)(struct search *search, struct edge edge, unsigned distance);
    bool goes_by_field; /* of an instance's edge, it reads only the slot and the two classes */
};

struct search search_from(struct analysis *analysis, uint32_t node);
void search_free(struct search *search);
#define AUTO_SEARCH CLEANUP(search_free)

/* Returns the place of the first holder that is FOUND, or 0. It passes over the holders that are
 * themselves held through what it has met, such as an item that points back at its list. */
uint32_t search_back(struct search *search, struct judge judge);

/* Of the objects met, the place of the one that is a local of the most telling frame: the
 * application's before a library's, and an outer before an inner. MAP_MISSING if none is a local.
 */
uint32_t best_local(struct search *search, struct frame_name *frame);
/* Makes a route that has `local` in it come to that from its thread. */
void start_at_local(struct objects *objects, u32_vec *route, uint32_t local, uint32_t thread);

/* Whether the node's stored path has a local in it, and so may be gone in a moment. */
bool is_passing(struct analysis *analysis, uint32_t node);
bool is_local_edge(struct objects *objects, uint32_t holder, uint32_t node);
bool counts_as_distance(struct objects *objects, uint32_t holder, uint32_t node);
