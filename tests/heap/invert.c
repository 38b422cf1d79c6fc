#include "heap/invert.h"

#include "test.h"

struct collected {
    struct int_stream stream;
    uint64_t *values;
    size_t count;
};

static void collect(struct int_stream *stream) {
    struct collected *collected = (struct collected *)stream;
    memcpy(collected->values + collected->count, stream->batch, stream->count * sizeof(uint64_t));
    collected->count += stream->count;
    stream->count = 0;
}

static struct collected *collector(size_t room) {
    struct collected *collected = NEW_ARRAY(struct collected, 1);
    collected->stream.flush = collect;
    collected->values = NEW_ARRAY(uint64_t, room);
    return collected;
}

static const struct {
    uint32_t items, keys;
} sizes[] = {{0, 1}, {3, 1}, {300001, 7}, {300002, 32768}, {300003, 32769}, {270000, 3000000}};

TEST_EACH(each_item_is_listed_under_its_key_in_order, COUNT_OF(sizes)) {
    uint32_t count = sizes[_i].items, key_count = sizes[_i].keys;
    uint32_t *keys = NEW_ARRAY(uint32_t, 2 * count);
    uint64_t seed = 1;
    for (size_t i = 0; i < count; i++)
        keys[2 * i] = i % 3 ? random_below(&seed, key_count) : key_count - 1;
    struct collected *items = collector(count), *starts = collector(key_count + 1);
    struct inversion inversion = {keys, 2, count, key_count, &items->stream, &starts->stream};
    struct error err = {0};
    struct pool *pool = pool_new(3, NULL, &err);

    ck_assert(invert(&inversion, pool, &err));

    pool_free(pool);
    collect(&items->stream);
    collect(&starts->stream);
    ck_assert_uint_eq(items->count, count);
    ck_assert_uint_eq(starts->count, key_count + 1);
    ck_assert(starts->values[0] == 0 && starts->values[key_count] == count);
    for (uint32_t key = 0; key < key_count; key++)
        for (uint64_t i = starts->values[key]; i < starts->values[key + 1]; i++)
            REQUIRE(keys[2 * items->values[i]] == key &&
                        (i == starts->values[key] || items->values[i - 1] < items->values[i]),
                    "item %" PRIu64 " is out of place", i);
}
