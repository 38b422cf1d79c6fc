/* The two samplers of threads. Both are driven by the agent's thread, without the lock. */
#pragma once

#include "agent/jvm/threads.h"

/* What interval=auto starts at, and what a weight of 1 stands for. */
static inline uint64_t sample_interval_ns(void) {
    return agent.options.interval_ns == OPTION_AUTO ? 10000000
                                                    : (uint64_t)agent.options.interval_ns;
}

/* With interval=auto, sampling takes at most 1 part in this many of the time. */
enum { AUTO_COST_RATIO = 50 };

/* A timer on each thread's CPU clock, whose signal walks the stack wherever the thread is. */
bool timers_start(JNIEnv *env, struct error *err);
void timers_follow(struct live_thread *thread); /* with the lock: starts or stops its timer */
void timers_drain(JNIEnv *env);
void timers_stop(void);

/* The agent's thread asks JVMTI for stacks, which it gives at safepoints. This takes one round of
 * samples, by the clock or by CPU time, and returns the nanoseconds until the next. */
uint64_t poll_threads(JNIEnv *env);
