#include "base/int_stream.h"
#include "base/map.h"
#include "base/sort.h"
#include "test.h"

TEST(map_takes_any_key_and_replaces_values) {
    struct error err = {0};
    CLEANUP(map_free) struct map map = {0};
    ck_assert_uint_eq(map_get(&map, 0), MAP_MISSING);
    ck_assert(map_put(&map, 0, 5, &err) && map_put(&map, UINT64_MAX, 0, &err));
    ck_assert(map_put(&map, 0, 7, &err));
    ck_assert_uint_eq(map_get(&map, 0), 7);
    ck_assert_uint_eq(map_get(&map, UINT64_MAX), 0);
    ck_assert_uint_eq(map.count, 2);
}

TEST_EACH(map_keeps_strided_keys_as_it_grows, 4) {
    struct error err = {0};
    CLEANUP(map_free) struct map map = {0};
    unsigned shift = 1 + 15 * _i;
    for (uint64_t i = 0; i < 20000; i++)
        REQUIRE(map_put(&map, i << shift, i, &err), "%s", err.message);
    for (uint64_t i = 0; i < 20000; i++)
        REQUIRE(map_get(&map, i << shift) == i && map_get(&map, i << shift | 1) == MAP_MISSING,
                "wrong at key %" PRIu64, i << shift);
}

/* So few keys keep the table small, where runs often wrap around its end. */
TEST_EACH(map_agrees_with_an_array_as_keys_come_and_go, 8) {
    enum { KEYS = 60 };
    struct error err = {0};
    CLEANUP(map_free) struct map map = {0};
    uint64_t seed = _i, keys[KEYS];
    bool is_in[KEYS] = {0};
    for (size_t i = 0; i < KEYS; i++)
        keys[i] = random_next(&seed);
    for (int step = 0; step < 5000; step++) {
        size_t at = random_below(&seed, KEYS), count = 0;
        if ((is_in[at] = step && random_below(&seed, 2)))
            map_put(&map, keys[at], at, &err);
        else
            map_remove(&map, keys[at]);
        for (size_t i = 0; i < KEYS; count += is_in[i++])
            REQUIRE(map_get(&map, keys[i]) == (is_in[i] ? i : MAP_MISSING), "wrong at %d", step);
        REQUIRE(map.count == count, "wrong count at %d", step);
    }
}

TEST(map_refuses_the_value_that_means_missing) {
    struct error err = {0};
    CLEANUP(map_free) struct map map = {0};
    ck_assert(!map_put(&map, 1, MAP_MISSING, &err) && error_is_set(&err));
}

TEST(vector_keeps_its_items_from_small_to_large) {
    struct error err = {0};
    u32_vec vec = {0};
    for (uint32_t i = 0; i < 2000000; i++)
        REQUIRE(VEC_PUSH(vec, &err, i * 3), "%s", err.message);
    for (uint32_t i = 0; i < 2000000; i++)
        REQUIRE(vec.items[i] == i * 3, "item %u changed", i);
    VEC_FREE(vec);
}

TEST(array_whose_size_overflows_is_out_of_memory) {
    struct error err = {0};
    ck_assert_ptr_null(big_new(SIZE_MAX / 4, 8, &err));
    ck_assert_int_eq(err.kind, ERROR_RESOURCES);
}

static int compare_values(const void *a, const void *b) {
    return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

static const unsigned key_widths[] = {0, 1, 13, 14, 26, 27, 48};

/* The low bits count down, so that a stable sort orders as qsort does once they are flipped. */
TEST_EACH(sort_is_stable_and_sees_only_the_chosen_bits, COUNT_OF(key_widths)) {
    enum { COUNT = 5000, LOW_BITS = 0xFFFF };
    struct error err = {0};
    uint64_t seed = _i, *expected = NEW_ARRAY(uint64_t, COUNT);
    u64_vec values = {0};
    for (size_t i = 0; i < COUNT; i++) {
        expected[i] = (random_next(&seed) & (((uint64_t)1 << key_widths[_i]) - 1)) << 16 | i;
        REQUIRE(VEC_PUSH(values, &err, expected[i] ^ LOW_BITS), "%s", err.message);
    }
    qsort(expected, COUNT, sizeof *expected, compare_values);
    ck_assert(sort_by_bits(&values, 16, 16 + key_widths[_i], &err));
    for (size_t i = 0; i < COUNT; i++)
        REQUIRE((values.items[i] ^ LOW_BITS) == expected[i], "wrong at %zu", i);
    VEC_FREE(values);
}

struct counting_stream {
    struct int_stream stream;
    uint64_t flushed;
};

static void take_ascending(struct int_stream *stream) {
    struct counting_stream *counting = (struct counting_stream *)stream;
    for (uint32_t i = 0; i < stream->count; i++)
        REQUIRE(stream->batch[i] == counting->flushed++, "a value is out of order");
    stream->count = 0;
}

TEST(stream_flushes_full_batches_in_order_and_holds_the_rest) {
    struct counting_stream *counting = NEW_ARRAY(struct counting_stream, 1);
    counting->stream.flush = take_ascending;
    for (uint64_t i = 0; i < 2 * INT_STREAM_BATCH + 3; i++)
        int_stream_push(&counting->stream, i);
    ck_assert_uint_eq(counting->flushed, 2 * INT_STREAM_BATCH);
    ck_assert_uint_eq(counting->stream.count, 3);
}
