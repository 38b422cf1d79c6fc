/* Walks the stack of a Java thread from a signal handler, and names the frames later. It picks the
 * best walker for the JVM; docs/sampling.md describes them. */
#pragma once

#include "agent/jvm/agent.h"
#include "agent/walk/stack.h"

/* Without the lock, in a Java thread. Sets the property `walker`. */
bool walk_start(JNIEnv *env, struct error *err);
/* Without the lock, every few samples. */
void walk_refresh(JNIEnv *env);
/* Once no handler is running. */
void walk_stop(void);

/* `env` is the calling thread's, and `context` the handler's third argument. The stack has the
 * native frames and stubs on top of the methods too. One that is whole may have no method. */
void walk_sigsafe(JNIEnv *env, void *context, struct raw_stack *stack);

/* What walk_name may add to a stack's depth. */
enum { WALK_MARKERS = 2 };

/* Needs the lock. Gives the frames for profile_add_stack, with the markers of a stack that is cut,
 * lost or without a method, and returns how many they are. */
size_t walk_name(JNIEnv *env, const struct raw_stack *stack, struct sampled_frame *frames);
