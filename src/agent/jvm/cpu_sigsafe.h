/* The half of the CPU sampler that runs in a signal handler. It hands stacks over in slots that
 * were made beforehand, and never waits: where none is free, it counts a dropped sample. */
#pragma once

#include <signal.h>

#include "agent/jvm/threads.h"

/* AsyncGetCallTrace, which HotSpot exports but no header declares. */
struct async_frame {
    jint position;
    jmethodID method;
};

struct async_trace {
    JNIEnv *env;
    jint depth; /* negative where the walk failed */
    struct async_frame *frames;
};

typedef void async_walk_fn(struct async_trace *trace, jint depth, void *context);

enum slot_state { SLOT_FREE, SLOT_FILLING, SLOT_READY };

struct sample_slot {
    _Atomic(enum slot_state) state;
    uint32_t thread, weight;
    uint64_t address; /* of the instruction that was interrupted */
    struct async_trace trace;
};

struct handover {
    async_walk_fn *walk;
    struct sample_slot *slots;
    size_t slot_count;
    jint depth;
    atomic_bool is_open;
    atomic_uint handlers; /* that are running; the slots outlive them */
    atomic_uint stride;   /* the expiries of a timer that make one sample */
    atomic_uint_fast64_t dropped, walking_ns, walks;
};

extern struct handover handover;

/* The signal's value is the thread's struct live_thread. */
void on_cpu_timer_sigsafe(int signal, siginfo_t *info, void *context);
