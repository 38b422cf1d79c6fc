/* The loaded classes, and the way from a stack of method ids to a trace.
 *
 * A method id dies with its class, and passing a dead one to the JVM can crash it. So an id from
 * another thread's stack is used only if its class is known, and while that class is held. */
#pragma once

#include "agent/jvm/agent.h"

/* Without the lock. With `list_methods`, every method gets an id, which stack walks in a signal
 * handler need and cannot make. */
void classes_start(JNIEnv *env, bool list_methods);
/* Up to JDK 17, -Xcheck:jni counts our list of loaded classes against the events that we cause. */
void classes_begin_event(JNIEnv *env);
void JNICALL classes_on_load(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jclass cls);
void JNICALL classes_on_prepare(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jclass cls);
/* Notes the classes that were unloaded, and the methods that redefinition has added. */
void classes_refresh(JNIEnv *env);
/* For when classes have new code. */
void classes_forget_lines(void);

/* The rest need the lock. */
void classes_stop(JNIEnv *env);

struct stack {
    const jvmtiFrameInfo *frames;
    size_t depth;
    uint32_t thread; /* in the profile, or NOT_RECORDED */
    bool is_own;     /* the calling thread's, so its methods are alive */
};

static inline uint64_t frame_key(jvmtiFrameInfo frame) {
    return (uint64_t)(uintptr_t)frame.method << 16 |
           (frame.location < 0 ? 0 : (uint16_t)frame.location);
}

uint32_t frame_of(JNIEnv *env, jvmtiFrameInfo frame, bool is_own);
uint32_t trace_of_stack(JNIEnv *env, struct stack stack);
/* A trace of one frame that is no Java method. */
uint32_t trace_of_marker(uint32_t thread, const char *cls, const char *method);
/* The calling thread's. It lets go of the lock while it walks; false if the recording has ended
 * meanwhile, and then the lock is not held. */
bool trace_of_own_stack(JNIEnv *env, uint32_t thread, uint32_t *trace);
