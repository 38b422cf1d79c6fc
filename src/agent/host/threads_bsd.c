#include <string.h>

#include "agent/host/host.h"
#include "agent/host/ticker.h"

bool host_thread_is_running(int id) {
    return survey_thread(id).is_running;
}

bool host_thread_exists(int id) {
    return host_thread_cpu_ns(id) != 0;
}

bool host_list_threads(u32_vec *ids) {
    survey_vec threads = {0};
    bool ok = survey_threads(&threads) && VEC_RESERVE(*ids, threads.count, &(struct error){0});
    for (size_t i = 0; ok && i < threads.count; i++)
        ids->items[ids->count++] = (uint32_t)threads.items[i].id;
    VEC_FREE(threads);
    return ok;
}

/* Nothing tells what it waits for, so only the threads that are known to take any signal get ours.
 */
struct host_thread host_look_at_thread(int id, int signal UNUSED) {
    struct surveyed_thread found = survey_thread(id);
    struct host_thread thread = {.welcome = SIGNAL_IN_DOUBT};
    memcpy(thread.name, found.name, sizeof thread.name);
    return thread;
}

int host_timer_create(int thread_id, int signal, void *value) {
    static const struct ticker_system system = {survey_threads, signal_thread};
    return ticker_create(&system, thread_id, signal, value);
}

void host_timer_set(int timer, uint64_t first_ns, uint64_t interval_ns) {
    ticker_set_sigsafe(timer, first_ns, interval_ns);
}

void host_timer_delete(int timer) {
    ticker_delete(timer);
}

void *host_timer_value_sigsafe(const siginfo_t *info UNUSED) {
    return ticker_take_value_sigsafe(host_thread_id());
}

uint64_t host_tick_ns(void) {
    return TICKER_NS;
}

/* A thread may begin to wait just as it is signalled. */
bool host_timers_interrupt(void) {
    return true;
}
