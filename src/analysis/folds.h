/* What a level of the dominator tree folds, so that it does not take endless steps to open: the
 * insides of a collection, or the links of a chain. */
#pragma once

#include "analysis/links.h"

/* How a member is held. */
enum way {
    WAY_FIELD,  /* by a field or a static */
    WAY_ITEM,   /* by an array or a collection */
    WAY_KEY,    /* of a map */
    WAY_VALUE,  /* of a map */
    WAY_OF_JVM, /* as a root or a local, or by a tie such as a loader's to its classes */
    WAY_SHARED, /* several paths lead to it, which meet only further up */
    WAY_INSIDES,
    WAY_CHAIN,
};

static inline bool way_is_folded(enum way way) {
    return way >= WAY_INSIDES;
}

enum { MAX_CHAIN_CLASSES = 8 };

/* What the level of one node folds. */
struct fold {
    uint32_t node;
    bool is_collection, is_map;
    bool is_list; /* its items lie in an array, each at its own index */
    unsigned chain_class_count;
    const struct object_class *chain_classes[MAX_CHAIN_CLASSES];
};

struct fold fold_of(struct objects *objects, uint32_t node);
/* `member` is a child of the fold's node, or of something that it folds. `edge` gets the reference
 * that holds it, unless it is folded. */
enum way way_of(struct analysis *analysis, const struct fold *fold, uint32_t member,
                struct edge *edge);
