#include "base/pool.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#include "test.h"

static const int job_counts[] = {1, 2, 5};

struct work {
    struct pool *pool;
    struct task_group group;
    atomic_int runs;
};

static bool count_run(void *arg, struct error *err UNUSED) {
    ((struct work *)arg)->runs++;
    return true;
}

static bool submit_ten(void *arg, struct error *err UNUSED) {
    struct work *work = arg;
    for (int i = 0; i < 10; i++)
        pool_submit(work->pool, &work->group, count_run, work);
    return true;
}

static bool run_out_of_disk(void *arg UNUSED, struct error *err) {
    return error_set(err, ERROR_RESOURCES, "disk full");
}

TEST_EACH(tasks_may_submit_more_tasks_than_the_queue_holds, COUNT_OF(job_counts)) {
    struct error err = {0};
    struct work work = {.pool = pool_new(job_counts[_i], NULL, &err)};
    for (int i = 0; i < 500; i++)
        pool_submit(work.pool, &work.group, submit_ten, &work);
    ck_assert(pool_wait(work.pool, &work.group, &err));
    ck_assert_int_eq(work.runs, 5000);
    pool_free(work.pool);
}

TEST_EACH(failure_reaches_only_its_own_group_and_stops_no_task, COUNT_OF(job_counts)) {
    struct error err = {0};
    struct work work = {.pool = pool_new(job_counts[_i], NULL, &err)};
    struct task_group failing = {0};
    pool_submit(work.pool, &failing, run_out_of_disk, NULL);
    pool_submit(work.pool, &failing, count_run, &work);
    pool_submit(work.pool, &work.group, count_run, &work);
    ck_assert(pool_wait(work.pool, &work.group, &err));
    ck_assert(!pool_wait(work.pool, &failing, &err));
    ck_assert_int_eq(err.kind, ERROR_RESOURCES);
    ck_assert_str_eq(err.message, "disk full");
    ck_assert_int_eq(work.runs, 2);
    pool_free(work.pool);
}

static void mark_range(void *arg, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++)
        ((uint8_t *)arg)[i]++;
}

TEST_EACH(ranges_cover_every_index_once, COUNT_OF(job_counts)) {
    static const size_t counts[] = {0, 1, 1 << 18, 1000003};
    struct pool *pool = pool_new(job_counts[_i], NULL, &(struct error){0});
    for (size_t c = 0; c < COUNT_OF(counts); c++) {
        uint8_t *marks = NEW_ARRAY(uint8_t, counts[c] + 1);
        pool_for(pool, counts[c], mark_range, marks);
        for (size_t i = 0; i <= counts[c]; i++)
            REQUIRE(marks[i] == (i < counts[c]), "%zu of %zu has %u marks", i, counts[c], marks[i]);
    }
    pool_free(pool);
}

static bool wait_for_a_run(void *arg, struct error *err UNUSED) {
    while (!((struct work *)arg)->runs)
        sched_yield();
    return true;
}

/* Were the ranges to wait for the one worker, or to take its queued task, they would never end. */
TEST(ranges_pass_a_busy_worker_and_leave_its_tasks_queued) {
    enum { COUNT = 1000003 };
    struct error err = {0};
    struct work work = {.pool = pool_new(2, NULL, &err)};
    uint8_t *marks = NEW_ARRAY(uint8_t, COUNT);
    pool_submit(work.pool, &work.group, wait_for_a_run, &work);
    pool_submit(work.pool, &work.group, wait_for_a_run, &work);

    pool_for(work.pool, COUNT, mark_range, marks);

    ck_assert_ptr_null(memchr(marks, 0, COUNT));
    work.runs = 1;
    ck_assert(pool_wait(work.pool, &work.group, &err));
    pool_free(work.pool);
}
