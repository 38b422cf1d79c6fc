/* The two samplers of threads. Both are driven by the agent's thread, without the lock, and both
 * set `agent.interval_ns` as they start. */
#pragma once

#include "agent/jvm/threads.h"

/* The interval may come out longer. interval=auto starts at 10 ms. */
static inline uint64_t asked_interval_ns(void) {
    return agent.options.interval_ns == OPTION_AUTO ? 10000000
                                                    : (uint64_t)agent.options.interval_ns;
}

/* From os_now_ns to the profile's time. */
static inline uint64_t sample_time_ms(uint64_t time_ns) {
    return (time_ns - agent.start_ns) / 1000000;
}

/* With interval=auto, sampling takes at most 1 part in this many of the time. */
enum { AUTO_COST_RATIO = 50 };

/* A timer on each thread's CPU clock, whose signal walks the stack wherever the thread is. */
bool samples_start(JNIEnv *env, struct error *err);
/* Moves the samples into the profile. `is_last` also looks for new threads, even if that is not
 * due. */
void samples_drain(JNIEnv *env, bool is_last);
void samples_stop(void);

/* The agent's thread asks JVMTI for stacks, which it gives at safepoints. */
void poll_start(void);
/* Takes one round of samples, by the clock or by CPU time, and returns the nanoseconds until the
 * next. */
uint64_t poll_threads(JNIEnv *env);
