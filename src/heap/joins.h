/* A join is a node that may have several holders. Most nodes have one, which is their dominator and
 * the last step of their path at once, so only the joins need room and work for those. */
#pragma once

#include <stdatomic.h>

#include "base/big.h"

#define NO_JOIN UINT32_MAX

/* Starts zeroed. */
struct joins {
    _Atomic uint64_t *held, *shared; /* a bit for each node; the first until joins_rank */
    uint32_t *ranks;                 /* for each word: how many joins come before it */
    uint32_t count;
};

bool joins_start(struct joins *joins, size_t nodes, struct error *err);
/* Counts a holder for each of these nodes. Threads may do so at once. */
void joins_note_holders(struct joins *joins, const uint32_t *nodes, size_t count);
/* Numbers the joins, after the last has been added. */
bool joins_rank(struct joins *joins, size_t nodes, struct error *err);
void joins_free(struct joins *joins);

static inline uint64_t joins_word(const struct joins *joins, size_t node) {
    return atomic_load_explicit(&joins->shared[node / 64], memory_order_relaxed);
}

static inline void joins_add(struct joins *joins, size_t node) {
    joins->shared[node / 64] |= (uint64_t)1 << node % 64;
}

static inline bool joins_has(const struct joins *joins, size_t node) {
    return joins_word(joins, node) >> node % 64 & 1;
}

/* The number of a node among the joins, or NO_JOIN. */
static inline uint32_t joins_number(const struct joins *joins, size_t node) {
    uint64_t word = joins_word(joins, node), bit = (uint64_t)1 << node % 64;
    return word & bit ? joins->ranks[node / 64] + (uint32_t)__builtin_popcountll(word & (bit - 1))
                      : NO_JOIN;
}
