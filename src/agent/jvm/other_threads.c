#include "agent/jvm/other_threads.h"

#include <string.h>

#include "agent/host/host.h"
#include "base/os.h"
#include "base/pattern.h"

/* Looking takes 1 part in this many of the time, but is done at least every so often, and before
 * the threads that have ended pile up. */
enum { COST_RATIO = 500, LONGEST_PAUSE_MS = 8000, MOST_ENDED = 2000 };
enum { MOST_IN_DOUBT = 16 };

/* HotSpot's names for its threads, as the system keeps them: 15 letters. JDK 8 has none for those
 * that refine G1's cards. */
static const char gc_names[] =
    "GC Thread#*|ParGC Thread#*|GC task thread*|Gang worker#*|G1 *|CMS *|Shenandoah *|?Worker*#*|"
    "RuntimeWorker#*|?Driver|ZDriverM*|?Director|?Stat|?Uncommitter*|?Unmapper|StrDedup|"
    "StringDedup*|Unknown Thread";
static const char jit_names[] = "C? CompilerThre|JVMCI*|Sweeper thread";
static const char pause_name[] = "VM Thread";
static const char vm_names[] = "VM Thread|VM Periodic Tas|Service Thread|Monitor Deflati";

static struct {
    uint64_t due_ns;
    size_t most_threads;
    int64_t unseen_ns; /* the most that the process's clock has been ahead of all its threads' */
    int in_doubt[MOST_IN_DOUBT]; /* new threads, which get a second look soon */
    size_t in_doubt_count;
    int signal;
    bool can_list, signals_interrupt;
} others;

const char *role_marker(enum role role) {
    return role == ROLE_GC ? "<gc>" : role == ROLE_JIT ? "<jit>" : "<vm>";
}

void other_threads_start(void) {
    others.due_ns = others.in_doubt_count = 0;
    others.signal = timers_signal();
    others.signals_interrupt = host_timers_interrupt();
    u32_vec ids = {0};
    uint64_t seen_ns = 0;
    if ((others.can_list = host_list_threads(&ids)) && agent_enter()) {
        for (size_t i = 0; i < ids.count; i++) {
            uint64_t cpu_ns = host_thread_cpu_ns((int)ids.items[i]);
            timers_thread((int)ids.items[i], cpu_ns);
            seen_ns += cpu_ns;
        }
        agent_leave();
    }
    VEC_FREE(ids);
    others.unseen_ns = (int64_t)(os_process_cpu_ns() - seen_ns);
}

/* The JVM's threads and ours take any signal in their stride. A library's thread must be seen to,
 * and one that has run since the last look without a wait is not leaving one. */
static bool takes_signal(const struct timed_thread *thread, const struct host_thread *look) {
    if (look->welcome == SIGNAL_UNWELCOME)
        return false;
    if (thread->role != ROLE_VM || any_glob_matches(vm_names, look->name) ||
        thread->os_id == host_thread_id())
        return true;
    bool has_kept_running = thread->seen.cpu_ns && thread->seen.sleeps == look->sleeps;
    return !others.signals_interrupt &&
           (look->welcome == SIGNAL_WELCOME || has_kept_running || thread->timer != NO_TIMER);
}

/* A thread has its parent's name until it takes its own. */
static void update(struct timed_thread *thread, const struct host_thread *look, uint64_t cpu_ns) {
    thread->role = any_glob_matches(gc_names, look->name)    ? ROLE_GC
                   : any_glob_matches(jit_names, look->name) ? ROLE_JIT
                                                             : ROLE_VM;
    thread->runs_pauses = strcmp(look->name, pause_name) == 0;
    bool is_picked = threads_marker_is_picked(role_marker(thread->role)) ||
                     (thread->runs_pauses && threads_marker_is_picked(role_marker(ROLE_GC)));
    bool wants_timer = is_picked && takes_signal(thread, look);
    if (!wants_timer || thread->timer == NO_TIMER)
        timers_switch(thread, cpu_ns, wants_timer);
    if (is_picked && !wants_timer && !thread->seen.cpu_ns && others.in_doubt_count < MOST_IN_DOUBT)
        others.in_doubt[others.in_doubt_count++] = thread->os_id;
    thread->seen.cpu_ns = cpu_ns;
    thread->seen.sleeps = look->sleeps;
}

/* Only a thread that runs can change, and the collector's and the compiler's do not. */
static bool may_have_changed(const struct timed_thread *thread, uint64_t cpu_ns) {
    return thread->role != ROLE_JAVA && cpu_ns != thread->seen.cpu_ns &&
           (thread->role == ROLE_VM || thread->timer == NO_TIMER ||
            !threads_marker_is_picked(role_marker(thread->role)));
}

static void look_at(int id) {
    struct host_thread look = host_look_at_thread(id, others.signal);
    if (!agent_enter())
        return;
    struct timed_thread *thread = timers_find(id);
    uint64_t cpu_ns = host_thread_cpu_ns(id);
    if (thread && thread->role != ROLE_JAVA && cpu_ns)
        update(thread, &look, cpu_ns);
    agent_leave();
}

/* Returns its clock, or 0 if it has ended and is forgotten. */
static uint64_t refresh_thread(int id) {
    uint64_t cpu_ns = host_thread_cpu_ns(id);
    if (!agent_enter())
        return 0;
    struct timed_thread *thread = timers_find(id);
    if (thread && thread->role == ROLE_JAVA) {
        cpu_ns = cpu_ns ? cpu_ns : (uint64_t)thread->counted_ns;
    } else if (thread && (!cpu_ns || cpu_ns < thread->seen.cpu_ns)) {
        timers_forget(thread);
        thread = cpu_ns ? timers_thread(id, 0) : NULL;
    }
    bool needs_look = thread && may_have_changed(thread, cpu_ns);
    agent_leave();
    if (needs_look)
        look_at(id);
    return cpu_ns;
}

/* Adds the new threads, and gives the ids of all that are known. */
static bool list_threads(u32_vec *ids) {
    if (!host_list_threads(ids) || !agent_enter())
        return false;
    for (size_t i = 0; i < ids->count; i++)
        timers_thread((int)ids->items[i], 0);
    ids->count = 0;
    timers_list(ids);
    agent_leave();
    return true;
}

/* What the process has used beyond the threads that we know of is not Java's: threads that came and
 * went between two looks, and the last moments of others. */
static void count_unseen(int64_t beyond_living_ns) {
    if (!agent_enter())
        return;
    others.most_threads = 2 * timers_count() + MOST_ENDED;
    int64_t more_ns = beyond_living_ns - timers_gone_ns() - others.unseen_ns;
    if (more_ns > 0) {
        others.unseen_ns += more_ns;
        handover.stackless_ns[ROLE_VM] += more_ns;
    }
    agent_leave();
}

static bool is_due(void) {
    if (!agent_enter())
        return false;
    bool is_crowded = timers_count() > others.most_threads;
    agent_leave();
    return is_crowded || os_now_ns() >= others.due_ns;
}

void other_threads_refresh(bool is_forced) {
    while (others.in_doubt_count)
        refresh_thread(others.in_doubt[--others.in_doubt_count]);
    if (!others.can_list || !(is_forced || is_due()))
        return;
    uint64_t before_ns = host_thread_cpu_ns(host_thread_id());
    int64_t beyond_living_ns = (int64_t)os_process_cpu_ns();
    u32_vec ids = {0};
    if (list_threads(&ids)) {
        for (size_t i = 0; i < ids.count; i++)
            beyond_living_ns -= (int64_t)refresh_thread((int)ids.items[i]);
        count_unseen(beyond_living_ns);
    }
    VEC_FREE(ids);
    uint64_t cost_ns = host_thread_cpu_ns(host_thread_id()) - before_ns;
    others.due_ns =
        os_now_ns() + min_u64(cost_ns * COST_RATIO, LONGEST_PAUSE_MS * (uint64_t)1000000);
}
