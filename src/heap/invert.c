/* A two-level radix sort. The high bits of a key pick a bucket, and each bucket is then sorted by
 * the low bits while it is in the cache. */
#include "heap/invert.h"

#include <string.h>

#include "base/sort.h"

/* An entry is the key's low bits, under the distance from the bucket's last item. A distance that
 * is too long goes before it, in an entry that has FAR and two more with the position. */
enum { LOW_BITS = 16, LOW_MASK = (1 << LOW_BITS) - 1, FAR = LOW_MASK };
enum { USUAL_BUCKET_BITS = 12, BLOCK_ENTRIES = 254, FAR_ENTRIES = 3 };

struct block {
    uint32_t count, next;
    uint32_t entries[BLOCK_ENTRIES];
};

struct bucket {
    uint64_t last_position;
    uint32_t first_block, last_block; /* 0 for none */
    uint32_t fill;                    /* of the last */
};

struct sorter {
    const struct inversion *job;
    unsigned low_bits;
    struct bucket *buckets;
    VEC(struct block) blocks;
    u64_vec sorted;     /* one bucket's positions */
    uint64_t *key_next; /* within one bucket */
    uint64_t emitted;
};

static bool add_block(struct sorter *sorter, struct bucket *bucket, struct error *err) {
    if (!VEC_RESERVE(sorter->blocks, 2, err))
        return false;
    uint32_t added = (uint32_t)(sorter->blocks.count += sorter->blocks.count ? 1 : 2) - 1;
    struct block *last = &sorter->blocks.items[bucket->last_block];
    last->count = bucket->fill;
    last->next = added;
    bucket->first_block = bucket->first_block ? bucket->first_block : added;
    bucket->last_block = added;
    bucket->fill = 0;
    return true;
}

/* Leaves room for one entry, whose distance fits. */
static bool prepare(struct sorter *sorter, struct bucket *bucket, uint64_t position,
                    struct error *err) {
    if (bucket->fill + FAR_ENTRIES >= BLOCK_ENTRIES && !add_block(sorter, bucket, err))
        return false;
    if (position - bucket->last_position >= FAR) {
        uint32_t *entries = sorter->blocks.items[bucket->last_block].entries + bucket->fill;
        entries[0] = (uint32_t)FAR << LOW_BITS;
        memcpy(entries + 1, &position, sizeof position);
        bucket->fill += FAR_ENTRIES;
        bucket->last_position = position;
    }
    return true;
}

static bool fill_buckets(struct sorter *sorter, size_t bucket_count, struct error *err) {
    const uint32_t *key = sorter->job->keys;
    size_t stride = sorter->job->stride;
    unsigned low_bits = sorter->low_bits;
    struct bucket *buckets = sorter->buckets;
    for (size_t i = 0; i < bucket_count; i++)
        buckets[i].fill = BLOCK_ENTRIES;
    for (uint64_t i = 0, count = sorter->job->item_count; i < count; i++) {
        struct bucket *bucket = &buckets[key[i * stride] >> low_bits];
        if (UNLIKELY(bucket->fill == BLOCK_ENTRIES || i - bucket->last_position >= FAR) &&
            !prepare(sorter, bucket, i, err))
            return false;
        uint32_t entry = (uint32_t)(i - bucket->last_position) << LOW_BITS |
                         (key[i * stride] & ((1U << low_bits) - 1));
        bucket->last_position = i;
        sorter->blocks.items[bucket->last_block].entries[bucket->fill++] = entry;
    }
    return true;
}

/* Counts each key's items, or else puts their positions in order. */
static ALWAYS_INLINE void read_bucket(const struct sorter *sorter, const struct bucket *bucket,
                                      bool is_counting) {
    uint64_t position = 0, *restrict next = sorter->key_next, *restrict to = sorter->sorted.items;
    for (uint32_t at = bucket->first_block; at;) {
        const struct block *block = &sorter->blocks.items[at];
        uint32_t count = at == bucket->last_block ? bucket->fill : block->count;
        at = at == bucket->last_block ? 0 : block->next;
        PREFETCH(&sorter->blocks.items[at]);
        for (const uint32_t *entry = block->entries; entry < block->entries + count; entry++) {
            if (UNLIKELY(*entry >> LOW_BITS == FAR)) {
                memcpy(&position, entry + 1, sizeof position);
                entry += FAR_ENTRIES;
            }
            uint64_t place = next[*entry & LOW_MASK]++;
            if (!is_counting)
                to[place] = position += *entry >> LOW_BITS;
        }
    }
}

static bool emit_bucket(struct sorter *sorter, size_t number, struct error *err) {
    const struct inversion *job = sorter->job;
    uint64_t keys = min_u64((uint64_t)1 << sorter->low_bits,
                            job->key_count - ((uint64_t)number << sorter->low_bits));
    uint64_t *next = memset(sorter->key_next, 0, keys * sizeof *next), size = 0;
    read_bucket(sorter, &sorter->buckets[number], true);
    for (uint64_t key = 0; key < keys; key++) {
        size += next[key];
        next[key] = size - next[key];
    }
    uint64_t before = sorter->emitted;
    INT_STREAM_FILL(job->starts, key, keys, before + next[key])
    if (!VEC_RESERVE(sorter->sorted, size, err))
        return false;
    read_bucket(sorter, &sorter->buckets[number], false);
    const uint64_t *sorted = sorter->sorted.items;
    INT_STREAM_FILL(job->items, i, size, sorted[i])
    sorter->emitted += size;
    return true;
}

bool invert(const struct inversion *inversion, struct error *err) {
    unsigned key_bits = bit_width(inversion->key_count - 1);
    struct sorter sorter = {.job = inversion};
    if (key_bits > USUAL_BUCKET_BITS)
        sorter.low_bits = (unsigned)min_u64(key_bits - USUAL_BUCKET_BITS, LOW_BITS);
    size_t buckets = ((inversion->key_count - 1) >> sorter.low_bits) + 1;
    bool ok =
        BIG_NEW(sorter.buckets, buckets, err) &&
        BIG_NEW(sorter.key_next, (size_t)1 << sorter.low_bits, err) &&
        VEC_RESERVE(sorter.blocks, inversion->item_count / BLOCK_ENTRIES + buckets + 2, err) &&
        fill_buckets(&sorter, buckets, err);
    for (size_t i = 0; ok && i < buckets; i++)
        ok = emit_bucket(&sorter, i, err);
    if (ok)
        int_stream_push(inversion->starts, sorter.emitted);
    big_free(sorter.buckets);
    big_free(sorter.key_next);
    VEC_FREE(sorter.blocks);
    VEC_FREE(sorter.sorted);
    return ok;
}
