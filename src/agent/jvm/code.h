/* Follows the code that the JVM generates, to tell what runs at an address. */
#pragma once

#include "agent/jvm/agent.h"

/* These two do without the agent's lock. Stubs are always followed, and compiled methods for a
 * walker that cannot find them by itself. */
void code_start(bool with_methods);
void code_stop(void);

void JNICALL code_on_method(jvmtiEnv *jvmti, jmethodID method, jint size, const void *start,
                            jint map_length, const jvmtiAddrLocationMap *map, const void *more);
void JNICALL code_on_stub(jvmtiEnv *jvmti, const char *name, const void *start, jint size);

/* The frame in the profile for what runs at `address`. Needs the lock. */
struct sampled_frame code_frame(JNIEnv *env, uint64_t address);
