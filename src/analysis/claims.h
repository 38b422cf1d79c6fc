/* Gives every reachable object to one chain of owners, in a way that two dumps of a program agree
 * on. Neither the dominator tree nor the shortest paths do: a thread that is at work on an object
 * changes both. So the graph is walked with the most telling holders first. */
#pragma once

#include "analysis/links.h"

/* Where a chain of owners starts. */
enum start_kind {
    START_NONE,  /* it is a link */
    START_TOP,   /* a root of a class */
    START_LOCAL, /* an object of a class, in a thread's frames */
};

/* A static field, a ThreadLocal's owner or a root, and the application's fields from there on. What
 * lies between those belongs to the one above. */
struct owner_chain {
    /* The chain without its last link, or 0. A static has one only if several loaders define its
     * class, and then that is what holds the class. */
    uint32_t before;
    const struct link *link;
    enum start_kind start;
    const char *class_name; /* of a start */

    uint64_t hash, last_hash; /* of it all and of its last link: the same in every run */
    uint32_t length;          /* its links from the last static on */
    bool is_passing;          /* it starts at a local or a thread-local */
    uint64_t references;      /* that its last link stands for */
    uint64_t bytes;           /* without those of the longer chains */
};

/* So many bytes went to one chain, though another holds them too. */
struct contest {
    uint32_t winner, loser;
    uint64_t bytes;
};

/* It starts zeroed. */
struct claims {
    VEC(struct owner_chain) chains; /* from 1, each after its `before` */
    VEC(struct contest) contests;
};

/* Walks the whole graph. */
void find_claims(struct analysis *analysis, struct claims *claims);

static inline void claims_free(struct claims *claims) {
    VEC_FREE(claims->chains);
    VEC_FREE(claims->contests);
}

static inline bool is_static_chain(const struct owner_chain *chain) {
    return chain->link && chain->link->kind == LINK_STATIC;
}
