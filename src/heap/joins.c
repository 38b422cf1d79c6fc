#include "heap/joins.h"

enum { LOOK_AHEAD = 16 };

bool joins_start(struct joins *joins, size_t nodes, struct error *err) {
    joins->word_count = (nodes + 63) / 64;
    return BIG_NEW(joins->words, joins->word_count, err);
}

static ALWAYS_INLINE void note_word(struct joins *joins, size_t word, uint64_t bits,
                                    uint64_t repeated) {
    repeated |=
        atomic_fetch_or_explicit(&joins->words[word].marks, bits, memory_order_relaxed) & bits;
    if (repeated)
        atomic_fetch_or_explicit(&joins->words[word].joins, repeated, memory_order_relaxed);
}

/* Atomic writes are slow, so neighbours share one, and what is known for a join needs none. */
void joins_note_holders(struct joins *joins, const uint32_t *nodes, size_t count) {
    size_t word = 0;
    uint64_t bits = 0, repeated = 0;
    for (size_t i = 0; i < count; i++) {
        PREFETCH(joins_word(joins, nodes[min_u64(i + LOOK_AHEAD, count - 1)]));
        if (nodes[i] / 64 != word) {
            if (word_has(&joins_word(joins, nodes[i])->joins, nodes[i]))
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

void joins_clear_marks(struct joins *joins) {
    for (size_t i = 0; i < joins->word_count; i++)
        bits_set(&joins->words[i].marks, 0);
}

bool joins_rank(struct joins *joins, struct error *err) {
    if (!joins->ranks && !BIG_NEW(joins->ranks, joins->word_count, err))
        return false;
    joins->count = 0;
    for (size_t i = 0; i < joins->word_count; i++) {
        joins->ranks[i] = joins->count;
        joins->count += (uint32_t)__builtin_popcountll(bits_get(&joins->words[i].joins));
    }
    return true;
}

void joins_free(struct joins *joins) {
    big_free(joins->words);
    big_free(joins->ranks);
    *joins = (struct joins){0};
}
