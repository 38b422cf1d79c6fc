/* Allocation sites, from the JVM's samples. All of these take the lock themselves. */
#pragma once

#include "agent/jvm/dumper.h"

/* False before JDK 11, or if another agent has the sampler. */
bool sites_start(void);
void sites_stop(JNIEnv *env);
void JNICALL sites_on_allocation(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jobject object,
                                 jclass cls, jlong size);
void sites_on_thread_start(JNIEnv *env);
/* Up to JDK 17 a thread is not sampled until the allocation buffer that it has is used up. */
void sites_use_up_buffer(JNIEnv *env);

/* Call it each second: brings the live counts up to the last collection, and adapts the interval.
 */
void sites_refresh(JNIEnv *env);
/* Adds a marker for each sampled object that is alive. */
void sites_mark(JNIEnv *env, marker_vec *markers);
