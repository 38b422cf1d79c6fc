#include "base/interner.h"

#include "test.h"

TEST(keys_keep_their_numbers_as_it_grows) {
    struct error err = {0};
    CLEANUP(interner_free) struct interner interner = {0};
    ck_assert_uint_eq(interner_find(&interner, "0", 1), MAP_MISSING);
    for (uint32_t i = 0; i < 2 * 200000; i++) {
        char key[16];
        size_t length = (size_t)sprintf(key, "%u", i % 200000);
        REQUIRE(interner_add(&interner, key, length, &err) == i % 200000, "%s has moved", key);
        const char *kept = interner_key(&interner, i % 200000);
        REQUIRE(strcmp(kept, key) == 0 && (uintptr_t)kept % 4 == 0, "%s is kept wrongly", key);
    }
    ck_assert_uint_eq(interner_find(&interner, "123", 3), 123);
    ck_assert_uint_eq(interner_find(&interner, "200000", 6), MAP_MISSING);
}

TEST(runs_of_zeros_differ_by_length) {
    static const char zeros[20];
    CLEANUP(interner_free) struct interner interner = {0};
    for (size_t length = 0; length < sizeof zeros; length++)
        ck_assert_uint_eq(interner_add(&interner, zeros, length, &(struct error){0}), length);
}

/* The second word of each key undoes what the first did to the hash. */
TEST(keys_with_one_hash_stay_apart) {
    CLEANUP(interner_free) struct interner interner = {0};
    for (uint64_t i = 0; i < 20; i++) {
        uint64_t mixed = hash_add(16, i % 10) * 0x9E3779B97F4A7C15u;
        uint64_t key[] = {i % 10, mixed ^ mixed >> 32};
        ck_assert_uint_eq(interner_add(&interner, key, sizeof key, &(struct error){0}), i % 10);
    }
}
