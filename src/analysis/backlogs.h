/* The queues that are backed up. */
#pragma once

#include "analysis/tally.h"
#include "analysis/waits.h"

enum { MAX_TASK_CLASSES = 3 };

struct backlog {
    uint32_t executor,
        queue; /* the first may be NO_NODE; it may have more queues than the second */
    const struct link *owner;
    uint64_t tasks, cancelled_tasks, retained_bytes;
    uint64_t blocked_producers;                  /* threads that wait for room in it */
    int64_t bound;                               /* or -1 */
    struct share task_classes[MAX_TASK_CLASSES]; /* the commonest; `objects` is 0 after the last */
    uint64_t workers, alike_workers;             /* the second have the commonest stack */
    struct thread worker;                        /* one of those */
};

typedef VEC(struct backlog) backlog_vec;

/* Those with most tasks come first. */
void find_backlogs(struct analysis *analysis, const struct waits *waits, backlog_vec *backlogs);
/* The class of a task, without the wrappers round it. */
const char *task_name(struct analysis *analysis, uint32_t task);
