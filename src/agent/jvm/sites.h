/* Allocation sites, from the JVM's samples or from probes. */
#pragma once

#include "agent/jvm/agent.h"

/* False if probes have to report the objects: for exact counts, before JDK 11, or if another agent
 * has the JVM's sampler. */
bool sites_start(void);
void sites_stop(JNIEnv *env);
void JNICALL sites_on_allocation(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jobject object,
                                 jclass cls, jlong size);
void sites_on_thread_start(JNIEnv *env);
/* Up to JDK 17 a thread is not sampled until the allocation buffer that it has is used up. */
void sites_use_up_buffer(JNIEnv *env);

/* Samples for the probes: how many objects this one stands for, or 0. */
double sites_draw(uint64_t size);
/* Counts an object for so many. Only this one needs the lock. */
void sites_add(JNIEnv *env, jobject object, struct tally_key key, uint64_t size, double objects);

/* Call it each second: adapts the interval, and brings the live counts up to the last collection.
 * For exact counts that takes long, and happens only if `is_thorough`. */
void sites_refresh(JNIEnv *env, bool is_thorough);
