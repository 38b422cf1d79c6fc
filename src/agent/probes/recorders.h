/* A call tree for each thread that has met a probe, virtual threads too.
 *
 * Recorders are reused but never freed, because a call that is under way names its own until it
 * returns, which may be long after the recording. The agent's lock comes before a recorder's. */
#pragma once

#include <sched.h>

#include "agent/jvm/agent.h"
#include "agent/probes/shelf.h"
#include "agent/profile/call_tree.h"

enum { RECORDER_BITS = 21, SERIAL_BITS = 21 };

struct recorder {
    atomic_bool is_locked;
    uint32_t number;
    uint32_t serial; /* changes when it loses its thread */
    uint32_t next_free;
    uint64_t java_id;
    struct call_tree tree;
    char padding[48]; /* so that no two share a cache line */
};

/* Names a recorder for as long as it has one thread. 0 names none. */
typedef uint64_t recorder_key;

static inline recorder_key recorder_key_of(const struct recorder *recorder) {
    return (uint64_t)recorder->serial << RECORDER_BITS | recorder->number;
}

static inline void recorder_unlock(struct recorder *recorder) {
    atomic_store_explicit(&recorder->is_locked, false, memory_order_release);
}

extern struct shelf recorders;

/* NULL if the key is out of date. Only the agent's thread ever contends, for one merge. */
static inline struct recorder *recorder_lock(recorder_key key) {
    struct recorder *recorder = shelf_item(&recorders, key % SHELF_ITEMS, sizeof *recorder);
    if (!recorder)
        return NULL;
    while (atomic_exchange_explicit(&recorder->is_locked, true, memory_order_acquire))
        sched_yield();
    if (recorder_key_of(recorder) == key)
        return recorder;
    recorder_unlock(recorder);
    return NULL;
}

/* These need the agent's lock, and not the recorder's. */

/* Finds or adds. 0 without memory. */
recorder_key recorder_of_thread(uint64_t java_id);
/* Moves the counts into the profile. */
void recorder_empty(recorder_key key);
void recorders_empty_all(void);
void recorders_end_thread(uint64_t java_id);
void recorders_stop(void);
