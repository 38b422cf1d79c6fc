#include "agent/profile/code_map.h"
#include "test.h"

enum { BASE = 1 << 20, SPACE = 1 << 14, STEP = 16 };

/* Against an array that names the last code at each address. What was partly overwritten is gone
 * from the JVM, so nothing need be said of the rest of it. */
TEST(finds_the_code_that_was_put_there_last) {
    static uint32_t owner[SPACE];
    static struct code added[2000];
    struct code_map map = {0};
    struct error err = {0};
    unsigned seed = 1;
    ck_assert_ptr_null(code_map_find(&map, BASE));
    for (uint32_t number = 1; number < COUNT_OF(added); number++) {
        uint64_t start = (uint64_t)rand_r(&seed) % (SPACE - 600) / STEP * STEP;
        uint64_t end = start + STEP * (1 + (uint64_t)rand_r(&seed) % 32);
        added[number] = (struct code){BASE + start, BASE + end, .stub = number};
        ck_assert(code_map_add(&map, added[number], &err));
        for (uint64_t at = start; at < end; at++)
            owner[at] = number;
    }
    size_t checked = 0;
    for (uint32_t number = 1; number < COUNT_OF(added); number++) {
        uint64_t start = added[number].start, end = added[number].end, at = start;
        while (at < end && owner[at - BASE] == number)
            at++;
        for (uint64_t inside = start; at == end && inside < end; inside += 5, checked++)
            ck_assert_uint_eq(code_map_find(&map, inside)->stub, number);
    }
    ck_assert_uint_gt(checked, 500);
    ck_assert_uint_le(map.all.count, SPACE / STEP);
    ck_assert_ptr_null(code_map_find(&map, BASE - 1));
    ck_assert_ptr_null(code_map_find(&map, BASE + SPACE));
    code_map_free(&map);
}
END_TEST
