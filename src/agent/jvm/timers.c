#include "agent/jvm/timers.h"

#include <inttypes.h>
#include <string.h>

#include "agent/host/host.h"

/* Time beyond this many intervals leaves the pool unsampled: one stack should not stand for more.
 */
enum { POOL_INTERVALS = 16 };

static int timer_signal; /* kept for good: without a handler, a late one would end the process */
static struct timed_thread *free_threads;

static struct {
    VEC(struct timed_thread *) all;
    struct map by_id;
    int64_t gone_ns;
    uint64_t untimed_threads;
} timers;

/* Go's threads run on stacks that are too small for a handler, and have another for that. */
int timers_signal(void) {
    struct sigaction action = {.sa_sigaction = on_cpu_timer_sigsafe,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    if (!timer_signal)
        timer_signal = host_spare_signal();
    return timer_signal && sigaction(timer_signal, &action, NULL) == 0 ? timer_signal : 0;
}

struct timed_thread *timers_find(int os_id) {
    uint32_t at = map_get(&timers.by_id, (uint64_t)os_id);
    return at == MAP_MISSING ? NULL : timers.all.items[at];
}

struct timed_thread *timers_thread(int os_id, uint64_t counted_ns) {
    struct timed_thread *thread = timers_find(os_id);
    if (thread || !os_id || !handover.is_open)
        return thread;
    struct error *err = &agent.profile.error;
    if (!free_threads)
        free_threads = allocate(sizeof *free_threads, err);
    if (!(thread = free_threads) || !VEC_RESERVE(timers.all, 1, err) ||
        !map_put(&timers.by_id, (uint64_t)os_id, timers.all.count, err))
        return NULL;
    free_threads = thread->next_free;
    *thread = (struct timed_thread){.timer = NO_TIMER, .counted_ns = (int64_t)counted_ns};
    thread->os_id = os_id;
    return timers.all.items[timers.all.count++] = thread;
}

static void stop_timer(struct timed_thread *thread) {
    int timer = atomic_exchange(&thread->timer, NO_TIMER);
    if (timer != NO_TIMER)
        host_timer_delete(timer);
}

static bool start_timer(struct timed_thread *thread) {
    thread->phase_ns = (int64_t)(agent_random() * (double)handover.interval_ns);
    thread->advance_ns = 0;
    thread->awaits_first_tick = true;
    thread->timer = host_timer_create(thread->os_id, timer_signal, thread);
    if (thread->timer != NO_TIMER)
        host_timer_set(thread->timer, 0, (uint64_t)handover.interval_ns);
    return thread->timer != NO_TIMER;
}

/* Up to where on its clock the thread has had its due. */
static int64_t settled_ns(const struct timed_thread *thread) {
    return thread->counted_ns + (thread->timer == NO_TIMER ? 0 : thread->advance_ns);
}

void timers_forget(struct timed_thread *thread) {
    timers.gone_ns += settled_ns(thread);
    stop_timer(thread);
    uint32_t at = map_get(&timers.by_id, (uint64_t)thread->os_id);
    struct timed_thread *last = timers.all.items[at] = timers.all.items[--timers.all.count];
    map_slot_for(&timers.by_id, (uint64_t)last->os_id)->value_plus_one = at + 1;
    map_remove(&timers.by_id, (uint64_t)thread->os_id);
    thread->os_id = 0;
    thread->next_free = free_threads;
    free_threads = thread;
}

int64_t timers_gone_ns(void) {
    return timers.gone_ns;
}

size_t timers_count(void) {
    return timers.all.count;
}

void timers_list(u32_vec *ids) {
    for (size_t i = 0; i < timers.all.count; i++)
        (void)VEC_PUSH(*ids, &agent.profile.error, (uint32_t)timers.all.items[i]->os_id);
}

void timers_switch(struct timed_thread *thread, uint64_t cpu_ns, bool on) {
    int64_t settled = settled_ns(thread);
    stop_timer(thread);
    if ((int64_t)cpu_ns < thread->counted_ns) { /* it is a new thread with an old id */
        timers.gone_ns += settled;
        settled = 0;
    }
    handover.stackless_ns[thread->role] += (int64_t)cpu_ns - settled;
    thread->counted_ns = (int64_t)cpu_ns;
    if (on)
        start_timer(thread);
}

void timers_enter(const struct live_thread *live) {
    struct timed_thread *thread = timers_thread(live->os_id, 0);
    if (!thread)
        return;
    if (thread->role != ROLE_JAVA)
        timers_switch(thread, host_thread_cpu_ns(live->os_id), false);
    stop_timer(thread);
    thread->env = live->env;
    thread->recorded = live->recorded;
    thread->runs_pauses = false;
    thread->role = ROLE_JAVA;
}

/* A thread that native code attached may have its own use for signals. */
static bool refuses_signal(int os_id) {
    return os_id == host_thread_id()
               ? host_signal_is_blocked(timer_signal)
               : host_look_at_thread(os_id, timer_signal).welcome == SIGNAL_UNWELCOME;
}

void timers_follow(const struct live_thread *live) {
    struct timed_thread *thread = timers_find(live->os_id);
    if (!thread)
        return;
    stop_timer(thread);
    thread->counted_ns = (int64_t)host_thread_cpu_ns(live->os_id);
    if (live->is_picked && (refuses_signal(live->os_id) || !start_timer(thread)) &&
        host_thread_exists(live->os_id))
        profile_set(&agent.profile, "unsampled_threads", "%" PRIu64, ++timers.untimed_threads);
}

static void add_to_pool(int64_t ns) {
    int64_t most = POOL_INTERVALS * handover.interval_ns * handover.stride;
    int64_t pooled = atomic_exchange(&handover.pool_ns, 0) + ns;
    handover.pool_ns += pooled > most ? most : pooled < -most ? -most : pooled;
}

void timers_leave(const struct live_thread *live) {
    struct timed_thread *thread = timers_find(live->os_id);
    if (!thread)
        return;
    bool had_timer = thread->timer != NO_TIMER;
    stop_timer(thread);
    int64_t cpu_ns = (int64_t)host_thread_cpu_ns(live->os_id);
    if (had_timer && cpu_ns && thread->env)
        add_to_pool(cpu_ns - thread->counted_ns - thread->advance_ns);
    thread->counted_ns = cpu_ns ? cpu_ns : thread->counted_ns;
    thread->role = ROLE_VM;
    thread->env = NULL;
}

void timers_stop(void) {
    while (timers.all.count)
        timers_forget(timers.all.items[0]);
    VEC_FREE(timers.all);
    map_free(&timers.by_id);
    memset(&timers, 0, sizeof timers);
}
