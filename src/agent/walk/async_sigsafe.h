/* The fallback: AsyncGetCallTrace, which HotSpot exports but no header declares. It gives up in
 * stubs and in frames that are half built, and tells no frame's kind. */
#pragma once

#include "agent/walk/stack.h"

/* `function` is the address of AsyncGetCallTrace. */
void async_walk_sigsafe(void *function, JNIEnv *env, void *context, struct raw_stack *stack);
