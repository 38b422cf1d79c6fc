#include "agent/host/ticker.h"

#include <stdatomic.h>
#include <unistd.h>

#include "agent/host/host.h"
#include "base/map.h"
#include "base/os.h"

/* With very many threads it ticks less often, to take no more than 1 part in COST_RATIO of a CPU.
 */
enum { MOST_TIMERS = 1 << 15, COST_RATIO = 50 };
#define NEVER UINT64_MAX

static struct timer {
    atomic_int thread_id; /* 0 in a free one */
    atomic_bool has_fired;
    int signal;
    _Atomic(void *) value;
    _Atomic(uint64_t) due_ns, interval_ns;
} timers[MOST_TIMERS];

static atomic_int timers_used; /* none beyond has been */

static struct {
    pthread_mutex_t lock;
    const struct ticker_system *system; /* NULL unless the thread runs */
    struct map by_thread;
} ticker = {PTHREAD_MUTEX_INITIALIZER};

/* A thread that waits is left alone, since a signal could cut its wait short. */
static void fire_if_due(struct timer *timer, const struct surveyed_thread *thread) {
    uint64_t due_ns = timer->due_ns, interval_ns = max_u64(timer->interval_ns, 1);
    if (!thread->is_running || thread->cpu_ns < due_ns)
        return;
    uint64_t next_ns = due_ns + ((thread->cpu_ns - due_ns) / interval_ns + 1) * interval_ns;
    atomic_compare_exchange_strong(&timer->due_ns, &due_ns, next_ns); /* unless it was just set */
    timer->has_fired = true;
    ticker.system->signal(thread->id, timer->signal);
}

/* False once there is no timer. */
static bool tick(const survey_vec *threads) {
    pthread_mutex_lock(&ticker.lock);
    for (size_t i = 0; i < threads->count; i++) {
        uint32_t number = map_get(&ticker.by_thread, (uint64_t)threads->items[i].id);
        if (number != MAP_MISSING)
            fire_if_due(&timers[number], &threads->items[i]);
    }
    bool goes_on = ticker.by_thread.count > 0;
    if (!goes_on) {
        ticker.system = NULL;
        map_free(&ticker.by_thread);
    }
    pthread_mutex_unlock(&ticker.lock);
    return goes_on;
}

static void *keep_ticking(void *arg) {
    const struct ticker_system *system = arg;
    survey_vec threads = {0};
    uint64_t cost_ns = 0;
    for (bool goes_on = true; goes_on; threads.count = 0) {
        usleep((useconds_t)(max_u64(TICKER_NS, cost_ns * COST_RATIO) / 1000));
        uint64_t before_ns = os_thread_cpu_ns();
        system->survey(&threads);
        cost_ns = os_thread_cpu_ns() - before_ns;
        goes_on = tick(&threads);
    }
    VEC_FREE(threads);
    return NULL;
}

static bool start_ticking(const struct ticker_system *system) {
    pthread_t thread;
    if (!ticker.system && os_start_thread(&thread, OS_FULL_STACK, keep_ticking, (void *)system)) {
        pthread_detach(thread);
        ticker.system = system;
    }
    return ticker.system != NULL;
}

int ticker_create(const struct ticker_system *system, int thread_id, int signal, void *value) {
    pthread_mutex_lock(&ticker.lock);
    int number = 0;
    while (number < MOST_TIMERS && timers[number].thread_id)
        number++;
    bool ok = number < MOST_TIMERS && start_ticking(system) &&
              map_put(&ticker.by_thread, (uint64_t)thread_id, (uint64_t)number, &(struct error){0});
    if (ok) {
        struct timer *timer = &timers[number];
        timer->signal = signal;
        timer->value = value;
        timer->due_ns = NEVER;
        timer->has_fired = false;
        timer->thread_id = thread_id;
        timers_used = number < timers_used ? timers_used : number + 1;
    }
    pthread_mutex_unlock(&ticker.lock);
    return ok ? number : NO_TIMER;
}

void ticker_set_sigsafe(int timer, uint64_t first_ns, uint64_t interval_ns) {
    if (timer == NO_TIMER)
        return;
    timers[timer].interval_ns = interval_ns;
    timers[timer].due_ns = first_ns;
}

void ticker_delete(int timer) {
    pthread_mutex_lock(&ticker.lock);
    uint64_t thread_id = (uint64_t)atomic_exchange(&timers[timer].thread_id, 0);
    if (map_get(&ticker.by_thread, thread_id) == (uint32_t)timer)
        map_remove(&ticker.by_thread, thread_id);
    pthread_mutex_unlock(&ticker.lock);
}

void *ticker_take_value_sigsafe(int thread_id) {
    for (struct timer *timer = timers; timer < timers + timers_used; timer++)
        if (timer->thread_id == thread_id && atomic_exchange(&timer->has_fired, false))
            return timer->value;
    return NULL;
}
