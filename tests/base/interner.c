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

/* The collision is planted: the hash of "b" is made to lead to "a". */
TEST(keys_with_one_hash_stay_apart) {
    struct error err = {0};
    CLEANUP(interner_free) struct interner interner = {0};
    ck_assert_uint_eq(interner_add(&interner, "a", 1, &err), 0);
    ck_assert(map_put(&interner.by_hash, hash_bytes("b", 1), 0, &err));
    ck_assert_uint_eq(interner_find(&interner, "b", 1), MAP_MISSING);
    ck_assert_uint_eq(interner_add(&interner, "b", 1, &err), 1);
    ck_assert_uint_eq(interner_find(&interner, "b", 1), 1);
    ck_assert_uint_eq(interner_find(&interner, "a", 1), 0);
}
