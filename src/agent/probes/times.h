/* Counts and times calls. All of these take the lock themselves. */
#pragma once

#include "agent/jvm/agent.h"

/* For the agent's thread. It measures what a probe costs. */
void times_start(JNIEnv *env, jclass probes);
/* Brings the profile up to date, with the time so far of calls that are under way. */
void times_collect(void);
void times_on_thread_end(JNIEnv *env, jthread thread);
void times_stop(void);

/* The probes of agent/rewrite/rewrite.h. */
jlong JNICALL times_on_enter(JNIEnv *env, jclass probes, jint method);
void JNICALL times_on_exit(JNIEnv *env, jclass probes, jlong token);
void JNICALL times_on_unwind(JNIEnv *env, jclass probes, jlong token);
void JNICALL times_on_delegate(JNIEnv *env, jclass probes, jlong token, jint cls);
void JNICALL times_on_delegated(JNIEnv *env, jclass probes, jlong token);
