/* The class that rewritten code calls. Its methods are native, so they run no Java code that could
 * have probes itself. */
#pragma once

#include "agent/jvm/agent.h"

/* Set while a thread of the program runs Java code for the agent, which the probes then ignore. */
extern _Thread_local bool probes_are_muted;

static inline bool probes_ignore(const JNIEnv *env) {
    return probes_are_muted || env == agent.own_env;
}

/* Defines the class, once in a JVM's life. The reference is global. */
jclass probes_define(JNIEnv *env, struct error *err);
void probes_on_prepare(JNIEnv *env, jclass cls);
/* Whether code of that loader could call the probes. It runs the loader. */
bool probes_are_visible(JNIEnv *env, jobject loader);
/* For a class that is loaded already, before any gets probes. It runs the loader. */
void probes_admit(JNIEnv *env, jclass cls, jobject loader);
/* The frames of the thread in a probe, from depth `start`. Returns how many; 0 on failure. */
jint probes_take_stack(JNIEnv *env, jint start, jint wanted, jvmtiFrameInfo *frames);
