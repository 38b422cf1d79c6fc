/* A two-level radix sort. The high bits of a key pick a bucket; a batch of buckets is gathered in
 * one scan, and each is then sorted by the low bits while it is in the cache. */
#include "heap/invert.h"

#include <string.h>

#include "base/sort.h"

enum { BUCKET_BITS = 10, BUCKETS = 1 << BUCKET_BITS, BATCHES = 4 };

struct sorter {
    const struct inversion *job;
    unsigned low_bits;
    uint64_t bucket_sizes[BUCKETS];
    uint64_t *batch;    /* position << low_bits | the key's low bits */
    uint64_t *sorted;   /* one bucket's positions */
    uint64_t *key_next; /* within one bucket */
    uint64_t emitted;
};

static void gather(struct sorter *sorter, size_t first, size_t end) {
    uint64_t next[BUCKETS], size = 0;
    for (size_t bucket = first; bucket < end; bucket++) {
        next[bucket] = size;
        size += sorter->bucket_sizes[bucket];
    }
    const uint32_t *keys = sorter->job->keys;
    unsigned low_bits = sorter->low_bits;
    uint64_t *batch = sorter->batch, low_mask = ((uint64_t)1 << low_bits) - 1;
    for (uint64_t i = 0, count = size ? sorter->job->item_count : 0; i < count; i++) {
        size_t bucket = keys[i] >> low_bits;
        if (bucket - first < end - first)
            batch[next[bucket]++] = i << low_bits | (keys[i] & low_mask);
    }
}

static void emit_bucket(struct sorter *sorter, size_t bucket, const uint64_t *entries) {
    const struct inversion *job = sorter->job;
    unsigned low_bits = sorter->low_bits;
    uint64_t size = sorter->bucket_sizes[bucket], low_mask = ((uint64_t)1 << low_bits) - 1;
    uint64_t keys = min_u64(low_mask + 1, job->key_count - ((uint64_t)bucket << low_bits));
    uint64_t *next = memset(sorter->key_next, 0, keys * sizeof *next);
    for (uint64_t i = 0; i < size; i++)
        next[entries[i] & low_mask]++;
    for (uint64_t key = 0, start = 0; key < keys; key++) {
        int_stream_push(job->starts, sorter->emitted + start);
        start += next[key];
        next[key] = start - next[key];
    }
    for (uint64_t i = 0; i < size && low_bits; i++)
        sorter->sorted[next[entries[i] & low_mask]++] = entries[i] >> low_bits;
    const uint64_t *positions = low_bits ? sorter->sorted : entries;
    for (uint64_t i = 0; i < size; i++)
        int_stream_push(job->items, positions[i]);
    sorter->emitted += size;
}

static void emit_batches(struct sorter *sorter, uint64_t batch_limit) {
    size_t buckets = ((sorter->job->key_count - 1) >> sorter->low_bits) + 1;
    for (size_t first = 0, end = 0; first < buckets; first = end) {
        for (uint64_t size = 0; end < buckets && size + sorter->bucket_sizes[end] <= batch_limit;)
            size += sorter->bucket_sizes[end++];
        gather(sorter, first, end);
        const uint64_t *entries = sorter->batch;
        for (size_t bucket = first; bucket < end; entries += sorter->bucket_sizes[bucket++])
            emit_bucket(sorter, bucket, entries);
    }
    int_stream_push(sorter->job->starts, sorter->emitted);
}

bool invert(const struct inversion *inversion, struct error *err) {
    unsigned key_bits = bit_width(inversion->key_count - 1);
    struct sorter sorter = {.job = inversion,
                            .low_bits = key_bits > BUCKET_BITS ? key_bits - BUCKET_BITS : 0};
    for (uint64_t i = 0; i < inversion->item_count; i++)
        sorter.bucket_sizes[inversion->keys[i] >> sorter.low_bits]++;
    uint64_t largest = 0;
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        largest = max_u64(largest, sorter.bucket_sizes[bucket]);
    uint64_t batch_limit = max_u64(largest, inversion->item_count / BATCHES * 9 / 8);
    bool ok = BIG_NEW(sorter.batch, batch_limit, err) && BIG_NEW(sorter.sorted, largest, err) &&
              BIG_NEW(sorter.key_next, (size_t)1 << sorter.low_bits, err);
    if (ok)
        emit_batches(&sorter, batch_limit);
    big_free(sorter.batch);
    big_free(sorter.sorted);
    big_free(sorter.key_next);
    return ok;
}
