/* Who owns the rows of the stored dominator tree. */
#pragma once

#include "analysis/paths.h"

/* Loaders, threads and classes live for reasons of their own, whoever refers to them. */
bool is_top_by_nature(struct objects *objects, struct object_class *cls);

/* An object that several paths lead to is lifted in the tree, away from the field that owns it. A
 * thread that is at work on it is enough, as it is when memory runs out. This gives the node of
 * such a row, or else NO_NODE. It needs read_tree. */
uint32_t lifted_node(struct analysis *analysis, uint32_t rank);

/* Where a chain of owners starts. */
enum start_kind {
    START_NONE,   /* it is a link */
    START_TOP,    /* an object of a class, at the top of the tree */
    START_SHARED, /* the same, where several paths meet */
    START_LOCAL,  /* the same, in a thread's frames */
};

/* A static field or a root, and the application's fields from there on. What lies between those
 * belongs to the one above. */
struct owner_chain {
    uint32_t before; /* the chain without its last link, from 1; or 0 */
    const struct link *link;
    enum start_kind start;
    const char *class_name;  /* of a start */
    uint64_t retained_bytes; /* with those of the longer chains */
};

typedef VEC(struct owner_chain) chain_vec;

/* A chain comes after those that it continues. Several may read the same. */
void find_owner_chains(struct analysis *analysis, chain_vec *chains);
