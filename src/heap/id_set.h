/* A set of ids that grows as a file is read: a bit for each address, in pages. It starts zeroed. */
#pragma once

#include "base/big.h"
#include "base/map.h"

enum { ID_SET_WORDS = 16, ID_SET_SHIFT = 13 }; /* a page covers 8 KiB */

struct id_set {
    struct map page_by_key;
    VEC(uint64_t) words;
    uint64_t last_key_plus_one; /* of the page that was added to last */
    size_t last_page;
};

/* Ids that are not aligned get pages of their own. */
static inline uint64_t id_set_key(uint64_t id) {
    return id >> ID_SET_SHIFT << 3 | (id & 7);
}

static inline uint64_t *id_set_word(const struct id_set *set, size_t page, uint64_t id) {
    return &set->words.items[page * ID_SET_WORDS + (id >> 9) % ID_SET_WORDS];
}

static inline bool id_set_has(const struct id_set *set, uint64_t id) {
    uint64_t key = id_set_key(id);
    size_t page =
        key + 1 == set->last_key_plus_one ? set->last_page : map_get(&set->page_by_key, key);
    return page != MAP_MISSING && *id_set_word(set, page, id) >> (id >> 3) % 64 & 1;
}

/* False if it was there already, and on failure. */
static inline bool id_set_add(struct id_set *set, uint64_t id, struct error *err) {
    uint64_t key = id_set_key(id);
    if (UNLIKELY(key + 1 != set->last_key_plus_one)) {
        size_t page = map_get(&set->page_by_key, key);
        if (page == MAP_MISSING) {
            page = set->words.count / ID_SET_WORDS;
            if (!VEC_RESERVE(set->words, ID_SET_WORDS, err) ||
                !map_put(&set->page_by_key, key, page, err))
                return false;
            set->words.count += ID_SET_WORDS; /* new room is zeroed */
        }
        set->last_key_plus_one = key + 1;
        set->last_page = page;
    }
    uint64_t *word = id_set_word(set, set->last_page, id), before = *word;
    *word |= (uint64_t)1 << (id >> 3) % 64;
    return *word != before;
}

static inline void id_set_free(struct id_set *set) {
    map_free(&set->page_by_key);
    VEC_FREE(set->words);
    set->last_key_plus_one = 0;
}
