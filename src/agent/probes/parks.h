/* The time that threads spend parked at a lock of java.util.concurrent. The probes are in the
 * classes that such locks are built on, so a thread that waits for a condition, as an idle one of a
 * pool does, never meets them. */
#pragma once

#include "agent/jvm/agent.h"

/* Whether the JDK's class of this name gets the probes. */
bool parks_are_in(const char *class_name);
/* Cuts a class's name to the one that people know: ReentrantLock for its $NonfairSync. */
void parks_name_lock(char *class_name);

jlong JNICALL parks_on_parking(JNIEnv *env, jclass probes, jobject lock);
void JNICALL parks_on_parked(JNIEnv *env, jclass probes, jlong token);
