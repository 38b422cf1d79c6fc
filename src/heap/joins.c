#include "heap/joins.h"

enum { LOOK_AHEAD = 16 };

bool joins_start(struct joins *joins, size_t nodes, struct error *err) {
    return BIG_NEW(joins->held, nodes / 64 + 1, err) && BIG_NEW(joins->shared, nodes / 64 + 1, err);
}

static ALWAYS_INLINE void note_word(struct joins *joins, size_t word, uint64_t bits,
                                    uint64_t repeated) {
    repeated |= atomic_fetch_or_explicit(&joins->held[word], bits, memory_order_relaxed) & bits;
    if (repeated)
        atomic_fetch_or_explicit(&joins->shared[word], repeated, memory_order_relaxed);
}

/* Atomic writes are slow, so neighbours share one, and what is known for a join needs none. */
void joins_note_holders(struct joins *joins, const uint32_t *nodes, size_t count) {
    size_t word = 0;
    uint64_t bits = 0, repeated = 0;
    for (size_t i = 0; i < count; i++) {
        PREFETCH((const void *)&joins->shared[nodes[min_u64(i + LOOK_AHEAD, count - 1)] / 64]);
        if (nodes[i] / 64 != word) {
            if (joins_has(joins, nodes[i]))
                continue;
            note_word(joins, word, bits, repeated);
            word = nodes[i] / 64;
            bits = repeated = 0;
        }
        uint64_t bit = (uint64_t)1 << nodes[i] % 64;
        repeated |= bits & bit;
        bits |= bit;
    }
    note_word(joins, word, bits, repeated);
}

bool joins_rank(struct joins *joins, size_t nodes, struct error *err) {
    big_free((void *)joins->held);
    joins->held = NULL;
    if (!BIG_NEW(joins->ranks, nodes / 64 + 1, err))
        return false;
    for (size_t node = 0; node < nodes; node += 64) {
        joins->ranks[node / 64] = joins->count;
        joins->count += (uint32_t)__builtin_popcountll(joins_word(joins, node));
    }
    return true;
}

void joins_free(struct joins *joins) {
    big_free((void *)joins->held);
    big_free((void *)joins->shared);
    big_free(joins->ranks);
    *joins = (struct joins){0};
}
