/* The state that the agent's parts share. A process has at most one recording at a time.
 *
 * One lock guards the profile and each part's own state. It is never held while Java code runs or a
 * file is written. Nor while JVMTI is asked about any thread or switches an event: from JDK 21 that
 * waits for virtual threads to finish mounting, and those may be in a probe that wants the lock. */
#pragma once

#include <jvmti.h>
#include <pthread.h>
#include <stdatomic.h>

#include "agent/profile/profile.h"
#include "format/agent_options.h"

struct agent {
    JavaVM *vm;
    jvmtiEnv *jvmti;
    pthread_mutex_t lock;
    bool is_recording;
    atomic_bool jvm_is_ending;
    uint64_t start_ns;
    uint64_t interval_ns;      /* what a sample stands for */
    bool was_attached;         /* the recording did not start with the JVM */
    _Atomic(JNIEnv *) own_env; /* of the agent's thread, which is left out of the profile */
    atomic_uint_fast64_t gc_count, gc_ns, longest_gc_ns;
    atomic_uint_fast64_t gc_started_ns; /* 0 outside a pause */
    struct agent_options options;       /* constant while recording */
    struct profile profile;
};

extern struct agent agent;

#define JVMTI(function, ...)                                                                       \
    ((*agent.jvmti)->function(agent.jvmti, __VA_ARGS__) == JVMTI_ERROR_NONE)
#define JNI(function, ...) ((*env)->function(env, __VA_ARGS__))

/* Takes the lock, unless nothing is being recorded. */
bool agent_enter(void);
void agent_leave(void);

/* A line for the user: to the reply file of the command in hand, or else to stderr. */
void agent_say(const char *format, ...) PRINTF_LIKE(1, 2);
/* `path` is a file that exists, or NULL to go back to stderr. */
void agent_reply_to(const char *path);

/* False if this JVM does not offer it. A recording gives them all back when it stops. */
#define AGENT_NEEDS(capability) JVMTI(AddCapabilities, &(jvmtiCapabilities){.capability = 1})
bool agent_listen(jvmtiEvent event, bool on);

/* Such as 17. JDK 8 gives 1. */
int java_release(void);

/* Frees what JVMTI allocated. */
#define AUTO_JVMTI CLEANUP(jvmti_free_pointer)
void jvmti_free_pointer(void *address);

/* Clears a pending exception, and records its text. True if there was none. */
bool java_succeeded(JNIEnv *env, struct error *err);
/* The JVM's own spelling of a class's name, to free with AUTO_JVMTI. NULL on failure. */
char *java_class_name(jclass cls);
/* Local references to the platform threads, in an array to free with AUTO_JVMTI. Returns how many.
 */
jint java_all_threads(JNIEnv *env, jthread **threads);

/* Between 0 and 1. Not for secrets. Needs the lock. */
double agent_random(void);
