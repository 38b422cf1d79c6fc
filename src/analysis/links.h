/* A link is how one object holds another, with the objects themselves left out: a field, a local of
 * some frame, an item of a collection. Paths are made of links, and an owner is one. */
#pragma once

#include "objects/collections.h"
#include "objects/tables.h"

enum link_kind {
    LINK_ROOT,        /* `name` is its kind, or NULL */
    LINK_LOADER_ROOT, /* a built-in loader holds the class, which is as good as a root */
    LINK_FIELD,
    LINK_STATIC,
    LINK_LOCAL, /* `name` is the frame, or NULL */
    LINK_ITEM,  /* of an array or a collection */
    LINK_KEY,
    LINK_VALUE,
    LINK_OF_JVM,      /* `name` is "<class>", "<loader>" and so on */
    LINK_STALE_ENTRY, /* as an owner: a thread-local entry whose ThreadLocal is gone */
};

/* Links that read the same are the same pointer, even if their classes have different loaders. */
struct link {
    enum link_kind kind;
    const char *name, *declared_by; /* the second for a field or a static */
    enum tier tier;                 /* of the class that has the field, the static or the frame */
    uint32_t number;                /* from 1 */
};

/* What the analyses share while they answer one question. It starts zeroed but for the first two,
 * which AUTO_ANALYSIS sets. Links and names last as long as it does. Failures go in the objects'
 * error. */
struct analysis {
    struct objects *objects;
    struct tables tables;

    struct interner link_keys;
    VEC(struct link *) links;
    struct map link_by_field;
    uint32_t *owners;             /* by node: 1 plus the number of what owner_of has found */
    struct map dull_referrers;    /* see search.c */
    uint8_t *passing;             /* two bits for each node: see is_passing */
    struct map owner_by_key;      /* the owners of ThreadLocal objects */
    struct map top_of_stretch;    /* by node: where the long chain that it is in begins */
    u32_vec trail, passing_trail; /* of owner_of; of is_passing, which that may call */

    uint64_t referrers_seen,
        referrers_seen_for_keys; /* by all searches; by those of ThreadLocals */
    bool is_hasty;               /* a search looks at only a few */
    bool has_cut_search;         /* and one had more, so an owner may not be the best */
};

void analysis_free(struct analysis *analysis);
#define AUTO_ANALYSIS(name, heap) CLEANUP(analysis_free) struct analysis name = {heap, {heap}}

/* These give NULL only on failure. */
const struct link *link_like(struct analysis *analysis, struct link link);
const struct link *link_of_field(struct analysis *analysis, const struct object_field *field,
                                 bool is_static);
const struct link *link_of_edge(struct analysis *analysis, struct edge edge);

/* Whether a link can be to blame for what it holds: it is a static, a local, or a field that is
 * no plumbing. This is the one definition of an owner. Accepts NULL. */
static inline bool link_owns(const struct link *link) {
    return link && (link->kind == LINK_LOCAL ||
                    (link->kind == LINK_FIELD ? link->tier != TIER_PLUMBING
                                              : link->kind == LINK_STATIC && link->name[0] != '<'));
}

/* NULL is number 0. */
static inline uint32_t number_of_link(const struct link *link) {
    return link ? link->number : 0;
}

static inline const struct link *link_numbered(const struct analysis *analysis, uint32_t number) {
    return number ? analysis->links.items[number - 1] : NULL;
}
