/* Chooses the classes that get probes, rewrites them, and puts them back. For the agent's thread,
 * without the lock. */
#pragma once

#include "agent/jvm/agent.h"

struct probe_kinds {
    bool times, allocations, constructors; /* for the classes that the options choose */
    bool parks;                            /* for the JDK's locks */
};

static inline bool probes_count(struct probe_kinds kinds) {
    return kinds.times || kinds.allocations;
}

/* Rewrites the classes that are loaded, and from now on those that load. Needs probes_define. */
bool instrument_start(JNIEnv *env, struct probe_kinds kinds, struct error *err);
/* Warns if the patterns have matched nothing. */
void instrument_report(void);
void instrument_stop(JNIEnv *env);

void JNICALL instrument_on_class_file(jvmtiEnv *jvmti, JNIEnv *env, jclass redefined,
                                      jobject loader, const char *name, jobject domain, jint size,
                                      const unsigned char *bytes, jint *new_size,
                                      unsigned char **new_bytes);
