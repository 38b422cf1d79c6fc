#include "base/pool.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/os.h"

enum { MAX_THREADS = 63, QUEUED_PER_THREAD = 8 };
enum { STACK_BYTES = 1 << 20 }; /* more would count against ulimit -d */
enum { WORTH_WAKING = 6 }; /* in a virtual machine, waking a thread costs as much as a small task */

struct task {
    task_fn *run;
    void *arg;
    struct task_group *group;
};

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t changed;  /* a task was queued, a group finished, or the pool is closing */
    pthread_cond_t finished; /* a group did; for those who take no task */
    struct task queue[2 * MAX_THREADS * QUEUED_PER_THREAD];
    size_t head, queued;
    pthread_t threads[MAX_THREADS];
    size_t thread_count;
    struct stages *stages;
    bool closing;
};

static struct task *queued_task(struct pool *pool, size_t place) {
    return &pool->queue[(pool->head + place) % COUNT_OF(pool->queue)];
}

/* The lock is held on entry and on return. */
static void run_task(struct pool *pool, struct task task) {
    pthread_mutex_unlock(&pool->lock);
    struct error err = {0};
    struct stint stint = stint_begin(pool->stages);
    task.run(task.arg, &err);
    stint_end(pool->stages, stint, STINT_TASK);
    pthread_mutex_lock(&pool->lock);
    error_forward(&task.group->error, &err);
    if (--task.group->pending == 0) {
        pthread_cond_broadcast(&pool->changed);
        pthread_cond_broadcast(&pool->finished);
    }
}

static void run_next_or_sleep(struct pool *pool) {
    if (pool->queued == 0) {
        pthread_cond_wait(&pool->changed, &pool->lock);
        return;
    }
    struct task task = pool->queue[pool->head];
    pool->head = (pool->head + 1) % COUNT_OF(pool->queue);
    pool->queued--;
    run_task(pool, task);
}

static void *work(void *arg) {
    struct pool *pool = arg;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing)
        run_next_or_sleep(pool);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

struct pool *pool_new(int jobs, struct stages *stages, struct error *err) {
    struct pool *pool = allocate(sizeof *pool, err);
    if (!pool)
        return NULL;
    pool->stages = stages;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    pthread_cond_init(&pool->finished, NULL);
    while ((int)pool->thread_count < jobs - 1 && pool->thread_count < MAX_THREADS &&
           os_start_thread(&pool->threads[pool->thread_count], STACK_BYTES, work, pool))
        pool->thread_count++;
    return pool;
}

void pool_free(struct pool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_cond_destroy(&pool->finished);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

/* Each group has its own limit, so that many small tasks keep no long one from a thread. */
static bool has_room(const struct pool *pool, const struct task_group *group) {
    return pool->thread_count && pool->queued < COUNT_OF(pool->queue) &&
           (size_t)group->pending <= pool->thread_count * QUEUED_PER_THREAD + group->more_queued;
}

bool pool_submit(struct pool *pool, struct task_group *group, task_fn *run, void *arg) {
    struct task task = {run, arg, group};
    pthread_mutex_lock(&pool->lock);
    group->pending++;
    if (has_room(pool, group)) {
        *queued_task(pool, pool->queued++) = task;
        if (!group->is_patient || pool->queued >= WORTH_WAKING)
            pthread_cond_signal(&pool->changed);
    } else {
        run_task(pool, task);
    }
    bool ok = !error_is_set(&group->error);
    pthread_mutex_unlock(&pool->lock);
    return ok;
}

bool pool_wait(struct pool *pool, struct task_group *group, struct error *err) {
    pthread_mutex_lock(&pool->lock);
    while (group->pending)
        run_next_or_sleep(pool);
    bool ok = error_forward(err, &group->error);
    pthread_mutex_unlock(&pool->lock);
    return ok;
}

/* The lock is held. False if no task of the group is queued. */
static bool take_back(struct pool *pool, const struct task_group *group, struct task *task) {
    size_t at = 0;
    while (at < pool->queued && queued_task(pool, at)->group != group)
        at++;
    if (at == pool->queued)
        return false;
    *task = *queued_task(pool, at);
    for (pool->queued--; at < pool->queued; at++)
        *queued_task(pool, at) = *queued_task(pool, at + 1);
    return true;
}

bool pool_finish(struct pool *pool, struct task_group *group, struct error *err) {
    pthread_mutex_lock(&pool->lock);
    for (struct task task; take_back(pool, group, &task);)
        run_task(pool, task);
    while (group->pending)
        pthread_cond_wait(&pool->finished, &pool->lock);
    bool ok = error_forward(err, &group->error);
    pthread_mutex_unlock(&pool->lock);
    return ok;
}

struct ranges {
    range_fn *run;
    void *arg;
    size_t count;
    struct stages *stages;
    atomic_size_t next;
};

static bool take_ranges(void *arg, struct error *err UNUSED) {
    struct ranges *ranges = arg;
    struct stint stint = stint_begin(ranges->stages);
    size_t begin;
    while ((begin = atomic_fetch_add(&ranges->next, POOL_RANGE_ITEMS)) < ranges->count)
        ranges->run(ranges->arg, begin, min_u64(begin + POOL_RANGE_ITEMS, ranges->count));
    stint_end(ranges->stages, stint, STINT_SHARE);
    return true;
}

void pool_for(struct pool *pool, size_t count, range_fn *run, void *arg) {
    struct ranges ranges = {.run = run, .arg = arg, .count = count, .stages = pool->stages};
    struct task_group group = {0};
    struct error none = {0};
    for (size_t i = 0; i < min_u64(pool->thread_count, count / POOL_RANGE_ITEMS); i++)
        pool_submit(pool, &group, take_ranges, &ranges);
    take_ranges(&ranges, &none);
    pool_finish(pool, &group, &none);
}
