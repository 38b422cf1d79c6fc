#include "heap/id_index.h"

#include "base/sort.h"

static struct id_page *page_for(struct id_index *index, uint64_t key, struct error *err) {
    uint32_t at = map_get(&index->page_by_key, key);
    if (at != MAP_MISSING)
        return &index->pages.items[at];
    if (!map_put(&index->page_by_key, key, index->pages.count, err) ||
        !VEC_PUSH(index->pages, err, (struct id_page){.key = key}))
        return NULL;
    return &index->pages.items[index->pages.count - 1];
}

static bool set_bits(struct id_index *index, const struct packed *ids, struct error *err) {
    struct id_page *page = NULL;
    uint64_t batch[PACKED_BATCH];
    for (uint64_t first = 0; first < ids->count; first += PACKED_BATCH) {
        for (size_t i = !first, count = packed_read(ids, first, batch); i < count; i++) {
            uint64_t bit = batch[i] >> index->shift;
            if (!page || page->key != bit >> ID_PAGE_SHIFT)
                page = page_for(index, bit >> ID_PAGE_SHIFT, err);
            if (!page)
                return false;
            page->bits[bit / 64 % ID_PAGE_WORDS] |= (uint64_t)1 << bit % 64;
        }
    }
    return true;
}

static int compare_pages(const void *a, const void *b) {
    return compare_u64(((const struct id_page *)a)->key, ((const struct id_page *)b)->key);
}

static void rank_pages(struct id_index *index) {
    VEC_SORT(index->pages, compare_pages);
    for (size_t i = 0; i < index->pages.count; i++) {
        struct id_page *page = &index->pages.items[i];
        map_slot_for(&index->page_by_key, page->key)->value_plus_one = (uint32_t)i + 1;
        for (size_t word = 0; word < ID_PAGE_WORDS; word++) {
            page->rank[word] = index->count;
            index->count += (uint32_t)__builtin_popcountll(page->bits[word]);
        }
    }
}

/* It covers the keys around the middle one, so that a few far ones do not spoil it. */
static bool make_page_table(struct id_index *index, struct error *err) {
    enum { KEYS_PER_PAGE = 16 };
    if (!index->pages.count)
        return true;
    uint64_t reach = KEYS_PER_PAGE * (uint64_t)index->pages.count / 2;
    uint64_t middle = index->pages.items[index->pages.count / 2].key;
    if (!BIG_NEW(index->page_table, 2 * reach, err))
        return false;
    index->first_key = middle - min_u64(middle, reach);
    index->table_size = 2 * reach;
    for (size_t i = 0; i < index->pages.count; i++)
        if (index->pages.items[i].key - index->first_key < index->table_size)
            index->page_table[index->pages.items[i].key - index->first_key] = (uint32_t)i + 1;
    return true;
}

struct ranking {
    struct id_index *index;
    const struct packed *ids;
    bool has_repeats;
};

static void rank_nodes(void *arg, size_t begin, size_t end) {
    const struct ranking *ranking = arg;
    const struct id_index *index = ranking->index;
    const struct id_page *hint = NULL;
    uint64_t batch[PACKED_BATCH];
    for (size_t first = begin; first < end; first += PACKED_BATCH) {
        for (size_t i = !first, count = packed_read(ranking->ids, first, batch); i < count; i++) {
            uint32_t *node = &index->node_by_rank[id_index_rank(index, batch[i], &hint)];
            if (!ranking->has_repeats || !*node)
                *node = (uint32_t)(first + i);
        }
    }
}

bool id_index_build(struct id_index *index, const struct packed *ids, uint64_t any_bits,
                    struct pool *pool, struct error *err) {
    index->shift = any_bits ? (unsigned)__builtin_ctzll(any_bits) : 0;
    if (!set_bits(index, ids, err))
        return false;
    rank_pages(index);
    if (!make_page_table(index, err) || !BIG_NEW(index->node_by_rank, index->count, err))
        return false;
    struct ranking ranking = {index, ids, .has_repeats = index->count < ids->count - 1};
    if (ranking.has_repeats)
        rank_nodes(&ranking, 0, ids->count);
    else
        pool_for(pool, ids->count, rank_nodes, &ranking);
    return true;
}

void id_index_free(struct id_index *index) {
    VEC_FREE(index->pages);
    map_free(&index->page_by_key);
    BIG_FREE(index->page_table);
    index->table_size = 0;
    BIG_FREE(index->node_by_rank);
}
