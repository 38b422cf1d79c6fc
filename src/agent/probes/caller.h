/* The thread that has called a probe: whether it counts, and its stack. */
#pragma once

#include "agent/jvm/agent.h"

/* Set while a thread of the program runs Java code for the agent, which the probes then ignore. */
extern _Thread_local bool caller_is_muted;

static inline bool caller_is_ignored(const JNIEnv *env) {
    return caller_is_muted || env == agent.own_env;
}

/* Call it once, before any probe runs. */
void caller_prepare(JNIEnv *env);
/* Its frames from depth `start`. Returns how many; 0 on failure. */
jint caller_take_stack(JNIEnv *env, jint start, jint wanted, jvmtiFrameInfo *frames);
