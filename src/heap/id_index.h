/* Finds the node of an id. Ids are kept as pages of bits, with a count before each word, so a
 * lookup is a few reads from memory that mostly fits the cache, and nothing needs sorting. Cost is
 * linear however the ids are spread. Immutable once built, so threads may share it. */
#pragma once

#include "base/big.h"
#include "base/map.h"
#include "base/packed.h"
#include "base/pool.h"
#include "heap/model.h"

enum { ID_PAGE_WORDS = 8, ID_PAGE_SHIFT = 9 };

struct id_page {
    uint64_t key; /* its ids, shifted right by `shift` and ID_PAGE_SHIFT */
    uint64_t bits[ID_PAGE_WORDS];
    uint32_t rank[ID_PAGE_WORDS]; /* how many ids are smaller than the word's first */
};

struct id_index {
    unsigned shift;            /* the low bits that are zero in every id */
    VEC(struct id_page) pages; /* in order */
    struct map page_by_key;
    /* A short cut around the map for keys that lie close, as a JVM's do, which fits the cache. */
    uint32_t *page_table; /* from `first_key` on; a page's index + 1, or 0 */
    uint64_t first_key, table_size;
    uint32_t *node_by_rank;
    uint32_t count; /* of distinct ids */
};

/* `ids` is by node, and `any_bits` has each bit that one of them has. A repeated id leads to its
 * first node. `index` starts zeroed. */
bool id_index_build(struct id_index *index, const struct packed *ids, uint64_t any_bits,
                    struct pool *pool, struct error *err);
void id_index_free(struct id_index *index);

#define NO_RANK UINT32_MAX

/* MAP_MISSING if there is none. */
static inline uint32_t id_index_page(const struct id_index *index, uint64_t key) {
    return key - index->first_key < index->table_size
               ? index->page_table[key - index->first_key] - 1
               : map_get(&index->page_by_key, key);
}

/* The id's position among all ids in ascending order, or NO_RANK. `hint` remembers a page between
 * calls, and starts as NULL. */
static inline uint32_t id_index_rank(const struct id_index *index, uint64_t id,
                                     const struct id_page **hint) {
    uint64_t bit = id >> index->shift;
    if (!*hint || (*hint)->key != bit >> ID_PAGE_SHIFT) {
        uint32_t at = id_index_page(index, bit >> ID_PAGE_SHIFT);
        if (at == MAP_MISSING)
            return NO_RANK;
        *hint = &index->pages.items[at];
    }
    size_t word = bit / 64 % ID_PAGE_WORDS;
    uint64_t bits = (*hint)->bits[word], mask = (uint64_t)1 << bit % 64;
    if (!(bits & mask) || bit << index->shift != id)
        return NO_RANK;
    return (*hint)->rank[word] + (uint32_t)__builtin_popcountll(bits & (mask - 1));
}

static inline void id_index_prefetch(const struct id_index *index, uint64_t id) {
    uint64_t bit = id >> index->shift;
    uint32_t at = id_index_page(index, bit >> ID_PAGE_SHIFT);
    if (at != MAP_MISSING) {
        PREFETCH(&index->pages.items[at].bits[bit / 64 % ID_PAGE_WORDS]);
        PREFETCH(&index->pages.items[at].rank[bit / 64 % ID_PAGE_WORDS]);
    }
}

/* NO_NODE if no object has the id. */
static inline uint32_t id_index_node(const struct id_index *index, uint64_t id) {
    const struct id_page *hint = NULL;
    uint32_t rank = id_index_rank(index, id, &hint);
    return rank == NO_RANK ? NO_NODE : index->node_by_rank[rank];
}

/* Walks the ids in ascending order. Starts zeroed. */
struct id_walk {
    size_t next_word;
    uint64_t bits, first_bit;
};

/* Call it `count` times at most. */
static inline uint64_t id_index_next(const struct id_index *index, struct id_walk *walk) {
    for (; !walk->bits; walk->next_word++) {
        const struct id_page *page = &index->pages.items[walk->next_word / ID_PAGE_WORDS];
        walk->bits = page->bits[walk->next_word % ID_PAGE_WORDS];
        walk->first_bit = (page->key << ID_PAGE_SHIFT) + walk->next_word % ID_PAGE_WORDS * 64;
    }
    uint64_t bit = walk->first_bit + (uint64_t)__builtin_ctzll(walk->bits);
    walk->bits &= walk->bits - 1;
    return bit << index->shift;
}
