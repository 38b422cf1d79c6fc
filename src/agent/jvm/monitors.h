/* The time that threads spend waiting to enter `synchronized` blocks. */
#pragma once

#include "agent/jvm/agent.h"

bool monitors_start(void);
void monitors_stop(void);
/* Counts the time so far of the waits that go on, which in a deadlock is all there will be. */
void monitors_refresh(void);
/* Whether a platform thread waits to enter one. No event tells of that after Object.wait. */
bool monitors_block_a_thread(JNIEnv *env);
void JNICALL monitors_on_wait(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jobject monitor);
void JNICALL monitors_on_entry(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jobject monitor);
