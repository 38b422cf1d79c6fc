/* The executors whose queues are backed up. */
#pragma once

#include "analysis/tally.h"

enum { MAX_TASK_CLASSES = 3 };

struct backlog {
    uint32_t executor, queue; /* the second is one of them, if it has several */
    const struct link *owner;
    uint64_t tasks, cancelled_tasks, retained_bytes;
    int64_t bound;                               /* or -1 */
    struct share task_classes[MAX_TASK_CLASSES]; /* the commonest; `objects` is 0 after the last */
    uint64_t workers, alike_workers;             /* the second have the commonest stack */
    struct thread worker;                        /* one of those */
};

typedef VEC(struct backlog) backlog_vec;

/* Those with most tasks come first. */
void find_backlogs(struct analysis *analysis, backlog_vec *backlogs);
