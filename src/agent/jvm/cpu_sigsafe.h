/* The half of the CPU sampler that runs in a signal handler. It hands stacks over in slots that
 * were made beforehand, and never waits: where none is free, it counts a dropped sample.
 *
 * A thread's CPU clock says how many samples it is due, but only a tick of the kernel brings the
 * signal that takes them. So a thread's time after its last tick has no stack, and a thread that is
 * shorter than a tick may get no signal at all. To make up for that, a thread's first tick counts
 * for a whole tick, as any other does. What Java threads have too much or too little as they end
 * goes to a pool, which the next first tick takes: the short threads that meet a tick stand for
 * those that do not. */
#pragma once

#include <signal.h>

#include "agent/jvm/agent.h"
#include "agent/walk/stack.h"

enum role { ROLE_VM, ROLE_GC, ROLE_JIT, ROLE_JAVA };

/* A thread of the system. These are reused but never freed, because a late signal may still point
 * at one. */
struct timed_thread {
    atomic_int os_id, timer;
    _Atomic(enum role) role;
    _Atomic(JNIEnv *) env;   /* of a Java thread that started during the recording */
    atomic_uint recorded;    /* in the profile, or NOT_RECORDED */
    atomic_bool runs_pauses; /* it is the collector's while the JVM collects */

    /* These are on its CPU clock. */
    _Atomic(int64_t) counted_ns; /* up to where its samples reach */
    _Atomic(int64_t) phase_ns;   /* random, so that rounding to whole samples is fair */
    _Atomic(int64_t) advance_ns; /* what its first tick was given beyond its own time */
    atomic_bool awaits_first_tick;

    /* The handler leaves the rest alone. */
    struct {
        uint64_t cpu_ns, sleeps;
    } seen; /* at the last look */
    struct timed_thread *next_free;
};

enum slot_state { SLOT_FREE, SLOT_FILLING, SLOT_READY };

struct sample_slot {
    _Atomic(enum slot_state) state;
    enum role role;
    uint32_t thread, weight;
    uint64_t time_ns;
    struct raw_stack stack;
};

struct handover {
    struct sample_slot *slots;
    size_t slot_count;
    int64_t interval_ns, tick_ns;
    atomic_bool is_open;
    atomic_uint handlers; /* that are running; the slots outlive them */
    atomic_uint stride;   /* the intervals that make one walk */
    _Atomic(int64_t) pool_ns;
    _Atomic(int64_t) stackless_ns[ROLE_JAVA]; /* time that only a clock has told of */
    atomic_uint_fast64_t dropped, walking_ns, walks;
};

extern struct handover handover;

/* The signal's value is the thread's struct timed_thread. */
void on_cpu_timer_sigsafe(int signal, siginfo_t *info, void *context);
