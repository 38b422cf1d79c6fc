/* Worker threads. A caller that would have to wait runs tasks itself, so one job means no threads,
 * the queue bounds memory, and tasks may submit tasks. */
#pragma once

#include "base/error.h"
#include "base/stages.h"

struct pool;
typedef bool task_fn(void *arg, struct error *err);

/* Tasks that are waited for together. Starts zeroed; the caller may set the first two. */
struct task_group {
    size_t more_queued; /* tasks that may wait, beyond a few for each thread */
    bool is_patient;    /* its tasks may wait until there are several, or until it is waited for */
    int pending;
    struct error error;
};

/* `jobs` counts the calling thread. Fewer threads start if the system refuses more. All work
 * counts in `stages`, which may be NULL. */
struct pool *pool_new(int jobs, struct stages *stages, struct error *err);
void pool_free(struct pool *pool); /* accepts NULL; every group must have been waited for */

/* Always runs the task. False if a task of the group has failed so far. */
bool pool_submit(struct pool *pool, struct task_group *group, task_fn *run, void *arg);
bool pool_wait(struct pool *pool, struct task_group *group, struct error *err);
/* The same, but meanwhile it runs no task of another group, which might be a long one. */
bool pool_finish(struct pool *pool, struct task_group *group, struct error *err);

/* Calls `run` on ranges that together cover 0 to `count`, in parallel, and waits. Each
 * starts at a multiple of POOL_RANGE_ITEMS. */
enum { POOL_RANGE_ITEMS = 1 << 17 };
typedef void range_fn(void *arg, size_t begin, size_t end);
void pool_for(struct pool *pool, size_t count, range_fn *run, void *arg);
