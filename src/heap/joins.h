/* A join is a node that may have several holders. Most nodes have one, which is their dominator and
 * the last step of their path at once, so only the joins need room and work for those. */
#pragma once

#include <stdatomic.h>

#include "base/big.h"

#define NO_JOIN UINT32_MAX

/* A bit for each of 64 nodes. Every walk reads both, so they lie together. */
struct join_word {
    _Atomic uint64_t joins;
    _Atomic uint64_t marks; /* whatever the stage in hand has met */
};

/* Starts zeroed. */
struct joins {
    struct join_word *words;
    size_t word_count;
    uint32_t *ranks; /* for each word: how many joins come before it */
    uint32_t count;
};

bool joins_start(struct joins *joins, size_t nodes, struct error *err);
/* Marks each of these nodes, and makes it a join if it was marked. Threads may do so at once. */
void joins_note_holders(struct joins *joins, const uint32_t *nodes, size_t count);
void joins_clear_marks(struct joins *joins);
/* Numbers the joins, or numbers them anew after more have been added. */
bool joins_rank(struct joins *joins, struct error *err);
void joins_free(struct joins *joins);

/* The rest is for one thread. */

static ALWAYS_INLINE uint64_t bits_get(const _Atomic uint64_t *bits) {
    return atomic_load_explicit(bits, memory_order_relaxed);
}

static ALWAYS_INLINE void bits_set(_Atomic uint64_t *bits, uint64_t value) {
    atomic_store_explicit(bits, value, memory_order_relaxed);
}

static ALWAYS_INLINE struct join_word *joins_word(const struct joins *joins, size_t node) {
    return &joins->words[node / 64];
}

static ALWAYS_INLINE bool word_has(const _Atomic uint64_t *bits, size_t node) {
    return bits_get(bits) >> node % 64 & 1;
}

static ALWAYS_INLINE void word_add(_Atomic uint64_t *bits, size_t node) {
    bits_set(bits, bits_get(bits) | (uint64_t)1 << node % 64);
}

static inline void joins_add(struct joins *joins, size_t node) {
    word_add(&joins_word(joins, node)->joins, node);
}

/* The number of a node among the joins, or NO_JOIN. */
static ALWAYS_INLINE uint32_t joins_number(const struct joins *joins, size_t node) {
    uint64_t word = bits_get(&joins_word(joins, node)->joins), bit = (uint64_t)1 << node % 64;
    return word & bit ? joins->ranks[node / 64] + (uint32_t)__builtin_popcountll(word & (bit - 1))
                      : NO_JOIN;
}
