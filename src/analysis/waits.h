/* What each live thread waits for, and who owns that. A parked thread names its blocker, and a lock
 * of java.util.concurrent names its owner. A heap dump tells neither for `synchronized`, but a
 * MONITOR DUMP does. */
#pragma once

#include "analysis/links.h"
#include "objects/threads.h"

struct waiter {
    struct thread thread; /* its name is NULL unless the file lists it: see name_of_thread */
    enum thread_state state;
    uint32_t lock;  /* that it waits for, from 1; or 0 */
    uint32_t next;  /* the next thread that waits for the same, from 1; or 0 */
    uint64_t stack; /* equal for threads that are at the same place */
};

struct lock {
    uint32_t node; /* NO_NODE for a monitor */
    const char
        *class_name; /* NULL for the monitors that the file does not name: one for each stack */
    uint32_t owner;  /* a thread, from 1; or 0 */
    uint32_t first_waiter, waiters;
    uint32_t deadlock; /* the same number for the locks of one cycle; or 0 */
};

/* It starts zeroed. */
struct waits {
    VEC(struct waiter) threads; /* those that live, and those that ended while they owned a lock */
    VEC(struct lock) locks;
    uint32_t deadlocks;
    struct map thread_by_node, lock_by_key;
};

void find_waits(struct analysis *analysis, struct waits *waits);
void waits_free(struct waits *waits);

/* These give NULL for 0, and where there is none. */
static inline const struct waiter *waiter_numbered(const struct waits *waits, uint32_t number) {
    return number && number <= waits->threads.count ? &waits->threads.items[number - 1] : NULL;
}

static inline const struct waiter *waiter_at(const struct waits *waits, uint32_t node) {
    return waiter_numbered(waits, map_get(&waits->thread_by_node, node));
}

static inline const struct lock *lock_of(const struct waits *waits, const struct waiter *waiter) {
    return waiter && waiter->lock ? &waits->locks.items[waiter->lock - 1] : NULL;
}

/* Of those that wait for the lock, one with the stack that most have. */
const struct waiter *typical_waiter(const struct waits *waits, const struct lock *lock);
/* Whether the thread only waits for work. */
bool is_idle(struct analysis *analysis, uint32_t trace);
