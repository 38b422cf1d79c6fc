/* Our own walker. It reads HotSpot's frames as layout.h describes them, and calls nothing in the
 * JVM. */
#pragma once

#include "agent/walk/stack.h"

void hotspot_walk_sigsafe(JNIEnv *env, const void *context, struct raw_stack *stack);
