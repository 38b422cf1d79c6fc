/* The parts of macOS's and FreeBSD's code that make no call of those systems. */
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/host/peek.h"
#include "agent/host/readings.h"
#include "agent/host/ticker.h"
#include "base/os.h"
#include "test.h"

static void note_cpu(void *self, unsigned cpu, uint64_t busy, uint64_t total) {
    char **text = self;
    *text = format("%s%u:%" PRIu64 "/%" PRIu64 " ", *text, cpu, busy, total);
}

/* User, system, idle and nice, in 32 bits that Mach hands over as signed. */
TEST(ticks_of_mach) {
    int32_t ticks[] = {100, 50, 800, 5, -2, 10, -1, 0};
    char *cpus = "";
    struct host_counters counters = {0};
    add_cpu_ticks(&counters, (struct tick_table){ticks, sizeof ticks, 4, 4, 2},
                  &(struct host_visitor){note_cpu, .self = &cpus});
    ck_assert_str_eq(cpus, "0:155/955 1:4294967304/8589934599 ");
    ck_assert_uint_eq(counters.busy_ticks, 4294967459);
    ck_assert_uint_eq(counters.total_ticks, 8589935554);
}

/* User, nice, system, interrupts and idle. A CPU that is not there has a row too. */
TEST(ticks_of_freebsd) {
    int64_t ticks[] = {7, 1, 2, 3, 87, 0, 0, 0, 0, 0, 5000000000, 0, 0, 0, 1};
    char *cpus = "";
    struct host_counters counters = {0};
    struct host_visitor visitor = {note_cpu, .self = &cpus};
    add_cpu_ticks(&counters, (struct tick_table){NULL, 0, 8, 5, 4}, &visitor);
    ck_assert_uint_eq(counters.total_ticks, 0);
    add_cpu_ticks(&counters, (struct tick_table){ticks, sizeof ticks, 8, 5, 4}, &visitor);
    ck_assert_str_eq(cpus, "0:13/100 2:5000000000/5000000001 ");
    ck_assert_uint_eq(counters.busy_ticks, 5000000013);
}

TEST(usage_of_a_process) {
    struct rusage usage = {
        .ru_utime = {90000, 250}, .ru_stime = {0, 999999}, .ru_nvcsw = 5, .ru_nivcsw = 6};
    struct host_counters counters = counters_of_usage(&usage, 4096);
    ck_assert_uint_eq(counters.user_ns, 90000000250000);
    ck_assert_uint_eq(counters.system_ns, 999999000);
    ck_assert_uint_eq(counters.process_switches, 11);
    ck_assert_uint_eq(counters.resident_bytes, 4096);
    ck_assert_uint_eq(counters.switches, 0);
}

TEST(a_failed_peek_leaves_nothing_in_its_pipe) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = os_pages_map(2 * page), copy[16];
    memset(pages, 'x', page);
    memcpy(pages, "first", 6);
    mprotect(pages + page, page, PROT_NONE);
    pipe_peek_prepare();
    ck_assert(!pipe_peek_sigsafe((uintptr_t)pages + page - 8, copy, sizeof copy));
    ck_assert(!pipe_peek_sigsafe(8, copy, sizeof copy));
    ck_assert(pipe_peek_sigsafe((uintptr_t)pages, copy, sizeof copy));
    ck_assert_str_eq(copy, "first");
}

/* A system in which each survey finds that 3 ms have passed: thread 1 runs, 2 runs for a third of
 * the time, 3 has run and now waits, and 4 has no timer. */
enum { MS = 1000000, SURVEYS = 100 };
static atomic_int surveys, signals[5];
static atomic_bool is_set;

static bool survey(survey_vec *threads) {
    uint64_t ms = is_set ? 3 * (uint64_t)min_u64((uint64_t)++surveys, SURVEYS) : 0;
    const struct surveyed_thread all[] = {
        {1, is_set, ms * MS}, {2, is_set, ms * MS / 3}, {3, false, ms * MS}, {4, true, ms * MS}};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        (void)VEC_PUSH(*threads, &(struct error){0}, all[i]);
    return true;
}

static void deliver(int thread_id, int signal) {
    atomic_int *count = ticker_take_value_sigsafe(thread_id);
    *count += signal == SIGVTALRM && !ticker_take_value_sigsafe(thread_id);
}

TEST(ticker_follows_the_clocks_of_running_threads) {
    static const struct ticker_system system = {survey, deliver};
    int timers[4];
    for (int id = 1; id <= 3; id++) {
        timers[id] = ticker_create(&system, id, SIGVTALRM, &signals[id]);
        ticker_set_sigsafe(timers[id], 10 * MS, 10 * MS);
    }
    for (is_set = true; surveys <= SURVEYS;)
        usleep(1000);
    ck_assert_str_eq(format("%d %d %d %d", signals[1], signals[2], signals[3], signals[4]),
                     "30 10 0 0");
    for (int id = 1; id <= 3; id++)
        ticker_delete(timers[id]);
    for (int before = -1; before != surveys;
         usleep(100000)) /* its thread ends with the last timer */
        before = surveys;
    int again = ticker_create(&system, 4, SIGVTALRM, &signals[4]);
    ticker_set_sigsafe(again, 0, 1000 * (uint64_t)MS);
    while (!signals[4])
        usleep(1000);
    ticker_delete(again);
}
