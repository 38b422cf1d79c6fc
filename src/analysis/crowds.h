/* Threads that are in trouble together: many at one place, or any behind a lock whose owner has
 * ended or is blocked. */
#pragma once

#include "analysis/waits.h"

enum crowd_kind {
    CROWD_AT_LOCK,        /* they wait for one lock, semaphore, future or pool */
    CROWD_ORPHANED,       /* the same, and its owner has ended */
    CROWD_AT_MONITOR,     /* they are blocked on `synchronized` */
    CROWD_BEHIND_MONITOR, /* at a lock whose owner is blocked on one */
    CROWD_AT_PLACE,       /* they only have their stack in common */
    CROWD_IDLE,           /* the same, and they wait for work */
};

struct crowd {
    enum crowd_kind kind;
    uint64_t threads, retained_bytes;
    const struct waiter *typical;
    const struct lock *lock;  /* that they all wait for, or NULL */
    uint64_t places;          /* for those at monitors: how many stacks they have */
    const struct rule *known; /* a known wait in the typical stack, or NULL */
};

typedef VEC(struct crowd) crowd_vec;

/* Those in a deadlock are left out, with those that wait behind it. */
void find_crowds(struct analysis *analysis, const struct waits *waits, crowd_vec *crowds);
