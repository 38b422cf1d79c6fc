/* Follows the code that the JVM generates. A stack cannot be walked from a stub, or while a
 * compiled method builds or drops its frame, but the address still tells which that is. Walking
 * again from a guessed caller would give more, and can crash the JVM. */
#pragma once

#include "agent/jvm/agent.h"

/* These two do without the agent's lock. */
void code_start(void);
void code_stop(void);

void JNICALL code_on_method(jvmtiEnv *jvmti, jmethodID method, jint size, const void *start,
                            jint map_length, const jvmtiAddrLocationMap *map, const void *more);
void JNICALL code_on_stub(jvmtiEnv *jvmti, const char *name, const void *start, jint size);

/* The frame in the profile for what runs at `address`, or MAP_MISSING. Needs the lock. */
uint32_t code_frame(JNIEnv *env, uint64_t address);
