/* What off_heap.c and buffer_pools.c both ask of a direct buffer. */
#pragma once

#include "objects/values.h"

/* What another object tells of a buffer or an arena, which that does not know itself. */
enum claim { CLAIM_DIRECT, CLAIM_POOLED, CLAIM_MODULE_IMAGE, CLAIM_FREED };

static inline struct value in_buffer(struct objects *objects, uint32_t buffer,
                                     enum meaning meaning) {
    return role_value(objects, buffer, ROLE_BUFFER, meaning);
}

/* The buffer from which a slice or a duplicate was made in the end, or else the node itself. */
static inline uint32_t buffer_beneath(struct objects *objects, uint32_t buffer) {
    enum { MAX_VIEWS = 16 };
    for (int depth = 0; depth < MAX_VIEWS; depth++) {
        uint32_t viewed = in_buffer(objects, buffer, FIELD_VIEWED).node;
        if (!rule_of(objects, viewed, ROLE_BUFFER))
            break;
        buffer = viewed;
    }
    return buffer;
}

/* `claims` is by node. Accepts NO_NODE. */
static inline void add_claim(struct objects *objects, struct map *claims, uint32_t node,
                             enum claim claim) {
    if (node)
        map_put(claims, buffer_beneath(objects, node), claim, &objects->error);
}

/* Whether it outlives the next collection. */
static inline bool is_held(struct objects *objects, uint32_t node) {
    enum reachability strength = strength_of(objects, node);
    return strength == REACH_STRONG || strength == REACH_SOFT;
}
