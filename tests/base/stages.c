#include "base/stages.h"

#include "base/os.h"
#include "base/pool.h"
#include "test.h"

/* The threads' own clocks measure the work, so a busy machine changes nothing. */
enum { UNIT_NS = 20000000, RANGES = 6 };

static void burn(uint64_t units) {
    for (uint64_t end = os_thread_cpu_ns() + units * UNIT_NS; os_thread_cpu_ns() < end;)
        continue;
}

static void burn_range(void *arg UNUSED, size_t begin UNUSED, size_t end UNUSED) {
    burn(1);
}

static bool burn_three(void *arg UNUSED, struct error *err UNUSED) {
    burn(3);
    return true;
}

TEST_EACH(serial_time_is_the_longest_work_of_one_thread, 2) {
    struct stages stages = {0};
    struct task_group group = {0};
    struct error err = {0};
    struct pool *pool = pool_new(_i ? 4 : 1, &stages, &err);

    stages_next(&stages, "loop");
    burn(1);
    pool_for(pool, (size_t)RANGES * POOL_RANGE_ITEMS, burn_range, NULL);
    stages_next(&stages, "tasks");
    pool_submit(pool, &group, burn_three, NULL);
    pool_submit(pool, &group, burn_three, NULL);
    burn(1);
    ck_assert(pool_finish(pool, &group, &err));
    stages_next(&stages, NULL);

    ck_assert_uint_eq(stages.count, 2);
    ck_assert_uint_eq(stages.items[0].serial_ns / UNIT_NS, 1);
    ck_assert_uint_eq(stages.items[1].serial_ns / UNIT_NS, 3);
    ck_assert_uint_ge(stages.items[0].cpu_ns / UNIT_NS, RANGES);
    ck_assert_uint_gt(stages.items[1].peak_bytes, 0);
    pool_free(pool);
}
