/* The time that threads spend waiting to enter `synchronized` blocks. */
#pragma once

#include "agent/jvm/agent.h"

bool monitors_start(void);
void JNICALL monitors_on_wait(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jobject monitor);
void JNICALL monitors_on_entry(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jobject monitor);
