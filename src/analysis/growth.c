#include "analysis/growth.h"

/* A chain, as both dumps have it. */
struct pair {
    struct growth growth;
    uint32_t before;
    uint32_t into; /* the pair that took its bytes, or 0 */
    int64_t references[DUMPS];
    bool is_in[DUMPS];
    uint64_t name; /* a hash of its links from the last static on */
};

struct comparison {
    VEC(struct pair) pairs; /* from 1, each after its `before` */
    uint32_t *pair_by_chain[DUMPS];
    struct error *err;
};

static const struct owner_chain *chain_of(const struct pair *pair) {
    return &pair->growth.claims->chains.items[pair->growth.chain];
}

static bool add_side(struct comparison *all, const struct claims *claims, int side,
                     struct map *by_hash) {
    if (!BIG_NEW(all->pair_by_chain[side], claims->chains.count, all->err))
        return false;
    for (uint32_t i = 1; i < claims->chains.count; i++) {
        const struct owner_chain *chain = &claims->chains.items[i];
        uint32_t index = map_get(by_hash, chain->hash);
        if (index == MAP_MISSING) {
            struct pair pair = {{claims, i}, all->pair_by_chain[side][chain->before]};
            pair.name = hash_add(is_static_chain(chain) ? 0 : all->pairs.items[pair.before].name,
                                 chain->last_hash);
            index = (uint32_t)all->pairs.count;
            if (!VEC_PUSH(all->pairs, all->err, pair) ||
                !map_put(by_hash, chain->hash, index, all->err))
                return false;
        }
        struct pair *pair = &all->pairs.items[all->pair_by_chain[side][i] = index];
        pair->growth.bytes[side] += (int64_t)chain->bytes;
        pair->references[side] += (int64_t)chain->references;
        pair->is_in[side] = true;
    }
    return true;
}

static void merge(struct comparison *all, uint32_t from, uint32_t into) {
    struct pair *source = &all->pairs.items[from], *target = &all->pairs.items[into];
    for (int side = 0; side < DUMPS; side++) {
        target->growth.bytes[side] += source->growth.bytes[side];
        target->is_in[side] |= source->is_in[side];
        source->growth.bytes[side] = 0;
    }
    source->into = into;
}

/* Whether a field's change comes of there being more or fewer objects with that field. New objects
 * may be larger than the old, so where there are many they need explain only a part of it. */
static bool follows_its_count(const struct pair *pair) {
    enum { MANY = 32 };
    const int64_t *count = pair->references;
    int64_t more = count[NEW_DUMP] - count[OLD_DUMP];
    int fewer = more > 0 ? OLD_DUMP : NEW_DUMP;
    if (!count[fewer])
        return llabs(more) > 1;
    double explained = (double)pair->growth.bytes[fewer] / (double)count[fewer] * (double)more;
    return explained / (double)growth_of(&pair->growth) >= (llabs(more) < MANY ? 0.5 : 0.1);
}

static void merge_upwards(struct comparison *all) {
    for (uint32_t i = (uint32_t)all->pairs.count; i-- > 1;) {
        const struct pair *pair = &all->pairs.items[i];
        if (pair->before && (!growth_of(&pair->growth) || follows_its_count(pair)))
            merge(all, i, pair->before);
    }
}

static bool merge_namesakes(struct comparison *all) {
    CLEANUP(map_free) struct map by_name = {0};
    for (uint32_t i = 1; i < all->pairs.count; i++) {
        const struct pair *pair = &all->pairs.items[i];
        uint32_t first = pair->into ? i : map_get(&by_name, pair->name);
        if (first == MAP_MISSING && !map_put(&by_name, pair->name, i, all->err))
            return false;
        if (first != MAP_MISSING && first != i)
            merge(all, i, first);
    }
    return true;
}

static bool is_only_in(const struct pair *pair, int side) {
    return !pair->into && pair->growth.bytes[side] && !pair->is_in[!side];
}

/* A field that one chain led to in the old dump, and another in the new, is the same field. */
static bool merge_moved(struct comparison *all) {
    CLEANUP(map_free) struct map largest = {0};
    CLEANUP(map_free) struct map moved = {0};
    struct pair *pairs = all->pairs.items;
    for (uint32_t i = 1; i < all->pairs.count; i++) {
        uint64_t field = chain_of(&pairs[i])->last_hash;
        uint32_t other = map_get(&largest, field);
        if (is_only_in(&pairs[i], OLD_DUMP))
            map_put(&moved, field, 0, all->err);
        if (is_only_in(&pairs[i], NEW_DUMP) &&
            (other == MAP_MISSING || growth_of(&pairs[i].growth) > growth_of(&pairs[other].growth)))
            map_put(&largest, field, i, all->err);
    }
    for (uint32_t i = 1; i < all->pairs.count; i++) {
        uint64_t field = chain_of(&pairs[i])->last_hash;
        uint32_t into = map_get(&largest, field);
        if (into != MAP_MISSING && into != i && map_get(&moved, field) != MAP_MISSING &&
            (is_only_in(&pairs[i], OLD_DUMP) || is_only_in(&pairs[i], NEW_DUMP)))
            merge(all, i, into);
    }
    return !error_is_set(all->err);
}

static struct growth *row_of(struct comparison *all, int side, uint32_t chain) {
    struct pair *pairs = all->pairs.items;
    uint32_t start = all->pair_by_chain[side][chain], end = start;
    while (pairs[end].into)
        end = pairs[end].into;
    for (uint32_t next; (next = pairs[start].into); start = next) /* so the next look is quick */
        pairs[start].into = end;
    return &pairs[end].growth;
}

/* What two chains share may count for either. Where the one seems to have gained just what the
 * other lost, it counts for the one that had it in the other dump. */
static void settle(struct comparison *all, int side, struct contest contest) {
    struct growth *winner = row_of(all, side, contest.winner),
                  *loser = row_of(all, side, contest.loser);
    int64_t gained = winner->bytes[side] - winner->bytes[!side],
            lost = loser->bytes[!side] - loser->bytes[side];
    if (gained <= 0 || lost <= 0)
        return;
    int64_t bytes = (int64_t)min_u64(contest.bytes, min_u64((uint64_t)gained, (uint64_t)lost));
    winner->bytes[side] -= bytes;
    loser->bytes[side] += bytes;
}

static void comparison_free(struct comparison *all) {
    VEC_FREE(all->pairs);
    for (int side = 0; side < DUMPS; side++)
        big_free(all->pair_by_chain[side]);
}

bool compare_claims(const struct claims claims[DUMPS], growth_vec *rows, struct error *err) {
    CLEANUP(comparison_free) struct comparison all = {.err = err};
    CLEANUP(map_free) struct map by_hash = {0};
    if (!VEC_PUSH(all.pairs, err, (struct pair){0}) ||
        !add_side(&all, &claims[NEW_DUMP], NEW_DUMP, &by_hash) ||
        !add_side(&all, &claims[OLD_DUMP], OLD_DUMP, &by_hash))
        return false;
    merge_upwards(&all);
    if (!merge_namesakes(&all) || !merge_moved(&all))
        return false;
    for (int side = 0; side < DUMPS; side++)
        for (size_t i = 0; i < claims[side].contests.count; i++)
            settle(&all, side, claims[side].contests.items[i]);
    for (size_t i = 1; i < all.pairs.count; i++)
        if (growth_of(&all.pairs.items[i].growth) &&
            !VEC_PUSH(*rows, err, all.pairs.items[i].growth))
            return false;
    return true;
}
