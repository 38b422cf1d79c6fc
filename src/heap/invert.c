/* A two-level radix sort. The items are cut into stretches that fit the cache, and each is sorted
 * by the high bits of the keys, which pick a bucket. Each bucket is then gathered from all
 * stretches, and sorted by the low bits. An entry is an item's place in its stretch, above the low
 * bits of its key. */
#include "heap/invert.h"

#include <string.h>

#include "base/sort.h"

enum { USUAL_BUCKET_BITS = 11, MOST_LOW_BITS = 15, STRETCH_ITEMS = 1 << (32 - MOST_LOW_BITS) };
enum { LOW_MASK = (1 << MOST_LOW_BITS) - 1, PARTS = 4, LOOK_AHEAD = 4 };
_Static_assert((int)STRETCH_ITEMS == (int)POOL_RANGE_ITEMS, "a stretch is a range of pool_for");

struct sorter {
    const struct inversion *job;
    unsigned low_bits;
    size_t buckets, stretches;
    uint32_t *entries;
    uint32_t *bounds;   /* for each stretch, where each bucket starts in it; and then its end */
    uint64_t *key_next; /* within one bucket */
    u64_vec sorted;     /* one bucket's positions */
    uint64_t emitted;
    atomic_bool lacks_memory;
};

static uint32_t *bounds_of(const struct sorter *sorter, size_t stretch) {
    return sorter->bounds + stretch * (sorter->buckets + 1);
}

struct stretch {
    const uint32_t *keys;
    size_t stride, count;
    unsigned low_bits;
    uint32_t (*next)[PARTS]; /* for each bucket */
};

/* Without `entries`, it only counts. */
static ALWAYS_INLINE void take_item(struct stretch stretch, size_t part, size_t i,
                                    uint32_t *entries) {
    uint32_t key = stretch.keys[i * stretch.stride];
    uint32_t place = stretch.next[key >> stretch.low_bits][part]++;
    if (entries)
        entries[place] = (uint32_t)i << MOST_LOW_BITS | (key & ((1U << stretch.low_bits) - 1));
}

/* The parts of a stretch take turns. Each has its own counters, since neighbours tend to have the
 * same bucket, and a counter is slow to change twice in a row. */
static ALWAYS_INLINE void take_items(struct stretch stretch, uint32_t *entries) {
    size_t each = stretch.count / PARTS;
    for (size_t i = 0; i < each; i++) {
#pragma GCC unroll 4
        for (size_t part = 0; part < PARTS; part++)
            take_item(stretch, part, part * each + i, entries);
    }
    for (size_t i = PARTS * each; i < stretch.count; i++)
        take_item(stretch, PARTS - 1, i, entries);
}

static void sort_stretch(void *arg, size_t begin, size_t end) {
    struct sorter *sorter = arg;
    AUTO_FREE uint32_t(*next)[PARTS] = calloc(sorter->buckets, sizeof *next);
    if (!next) {
        sorter->lacks_memory = true;
        return;
    }
    size_t stride = sorter->job->stride;
    struct stretch stretch = {sorter->job->keys + begin * stride, stride, end - begin,
                              sorter->low_bits, next};
    uint32_t *bounds = bounds_of(sorter, begin / STRETCH_ITEMS), size = 0;
    take_items(stretch, NULL);
    for (size_t bucket = 0; bucket < sorter->buckets; bounds[++bucket] = size) {
        for (size_t part = 0; part < PARTS; part++) {
            size += next[bucket][part];
            next[bucket][part] = size - next[bucket][part];
        }
    }
    take_items(stretch, sorter->entries + begin);
}

struct run {
    const uint32_t *entries;
    size_t count;
};

static struct run run_of(const struct sorter *sorter, size_t stretch, size_t bucket) {
    const uint32_t *bounds = bounds_of(sorter, stretch) + bucket;
    return (struct run){sorter->entries + stretch * STRETCH_ITEMS + bounds[0],
                        bounds[1] - bounds[0]};
}

/* Leaves where each key's items start in `key_next`, and returns how many there are in all. */
static uint64_t count_keys(const struct sorter *sorter, size_t bucket, size_t keys) {
    uint64_t *next = memset(sorter->key_next, 0, keys * sizeof *next), size = 0;
    for (size_t stretch = 0; stretch < sorter->stretches; stretch++) {
        struct run run = run_of(sorter, stretch, bucket);
        PREFETCH(
            run_of(sorter, min_u64(stretch + LOOK_AHEAD, sorter->stretches - 1), bucket).entries);
        next[0] += keys == 1 ? run.count : 0;
        for (size_t i = 0; keys > 1 && i < run.count; i++)
            next[run.entries[i] & LOW_MASK]++;
    }
    for (size_t key = 0; key < keys; key++) {
        size += next[key];
        next[key] = size - next[key];
    }
    return size;
}

/* A bucket of one key is in order already. */
static void emit_items(const struct sorter *sorter, size_t bucket, size_t keys, uint64_t size) {
    uint64_t *next = sorter->key_next, *sorted = sorter->sorted.items;
    struct int_stream *items = sorter->job->items;
    for (size_t stretch = 0; stretch < sorter->stretches; stretch++) {
        struct run run = run_of(sorter, stretch, bucket);
        uint64_t first = (uint64_t)stretch * STRETCH_ITEMS;
        if (keys == 1) {
            INT_STREAM_FILL(items, i, run.count, first + (run.entries[i] >> MOST_LOW_BITS))
            continue;
        }
        for (size_t i = 0; i < run.count; i++)
            sorted[next[run.entries[i] & LOW_MASK]++] = first + (run.entries[i] >> MOST_LOW_BITS);
    }
    if (keys > 1)
        INT_STREAM_FILL(items, i, size, sorted[i])
}

static bool emit_bucket(struct sorter *sorter, size_t bucket, struct error *err) {
    const struct inversion *job = sorter->job;
    size_t keys = min_u64((uint64_t)1 << sorter->low_bits,
                          job->key_count - ((uint64_t)bucket << sorter->low_bits));
    uint64_t size = count_keys(sorter, bucket, keys), before = sorter->emitted;
    const uint64_t *starts = sorter->key_next;
    INT_STREAM_FILL(job->starts, key, keys, before + starts[key])
    if (keys > 1 && !VEC_RESERVE(sorter->sorted, size, err))
        return false;
    emit_items(sorter, bucket, keys, size);
    sorter->emitted += size;
    return true;
}

/* Few keys get a bucket each, since some of those are very common. */
static unsigned low_bits_for(uint64_t key_count) {
    unsigned key_bits = bit_width(key_count - 1);
    return key_bits <= MOST_LOW_BITS
               ? 0
               : (unsigned)min_u64(key_bits - USUAL_BUCKET_BITS, MOST_LOW_BITS);
}

bool invert(const struct inversion *inversion, struct pool *pool, struct error *err) {
    struct sorter sorter = {inversion, low_bits_for(inversion->key_count)};
    sorter.buckets = ((inversion->key_count - 1) >> sorter.low_bits) + 1;
    sorter.stretches = (inversion->item_count + STRETCH_ITEMS - 1) / STRETCH_ITEMS;
    bool ok = BIG_NEW(sorter.entries, inversion->item_count, err) &&
              BIG_NEW(sorter.bounds, sorter.stretches * (sorter.buckets + 1), err) &&
              BIG_NEW(sorter.key_next, (size_t)1 << sorter.low_bits, err);
    if (ok)
        pool_for(pool, inversion->item_count, sort_stretch, &sorter);
    ok = ok && (!sorter.lacks_memory || error_no_memory(err));
    for (size_t bucket = 0; ok && bucket < sorter.buckets; bucket++)
        ok = emit_bucket(&sorter, bucket, err);
    if (ok)
        int_stream_push(inversion->starts, sorter.emitted);
    big_free(sorter.entries);
    big_free(sorter.bounds);
    big_free(sorter.key_next);
    VEC_FREE(sorter.sorted);
    return ok;
}
