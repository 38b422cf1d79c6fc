/* Turns the objects that probes report into allocation sites. */
#pragma once

#include "agent/jvm/agent.h"

/* With exact=y every object counts, and otherwise a sample. */
bool allocations_start(struct error *err);
/* Forgets what it knows of methods, whose classes may be gone. Takes the lock. */
void allocations_refresh(void);
void allocations_on_thread_end(JNIEnv *env);
void allocations_stop(void);

/* The probes of agent/rewrite/rewrite.h. */
void JNICALL allocations_on_new(JNIEnv *env, jclass probes, jobject object);
void JNICALL allocations_on_arrays(JNIEnv *env, jclass probes, jobject array);
void JNICALL allocations_on_clone(JNIEnv *env, jclass probes, jobject object);
void JNICALL allocations_on_constructed(JNIEnv *env, jclass probes, jobject object, jint cls);
