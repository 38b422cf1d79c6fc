/* Frames that are complete, as all are but the innermost. They look alike on a thread's stack and
 * in the heap, where a virtual thread keeps them. */
#pragma once

#include "agent/walk/blobs_sigsafe.h"
#include "agent/walk/cpu.h"
#include "agent/walk/methods_sigsafe.h"
#include "agent/walk/stack.h"

/* One walk. */
struct walker {
    struct memory memory;
    struct machine machine;
    struct raw_stack *stack;
    const void *context;
    struct frame frame; /* the next to add */
    enum arrival {
        AT_SIGNAL,      /* anywhere in its code */
        AT_CALL,        /* after a call of a stub or of native code */
        AT_METHOD_CALL, /* after a call of a Java method, so it must be complete */
        AT_ANCHOR,      /* where the JVM noted that it left Java code */
    } arrival;
};

/* Always true. Like the functions below, it says whether the walk goes on. */
static inline bool walker_move(struct walker *walker, struct frame frame, enum arrival arrival) {
    walker->frame = frame;
    walker->arrival = arrival;
    return true;
}

/* Whether the frame is one that waits for a Java method or for the JVM. */
bool frame_awaits_return_sigsafe(struct memory *memory, struct frame frame);
/* False unless an interpreted frame is at `fp`. */
bool frame_find_method_sigsafe(struct memory *memory, uint64_t fp, struct method *method);
/* Its sp when it called a method, or 0 if it is running or has called the JVM. */
uint64_t frame_sp_at_call_sigsafe(struct memory *memory, uint64_t fp);

/* These add the frame's methods and move to its caller. A running method has the address of its
 * bytecode in a register, which `cursor` may be. */
bool frame_step_interpreted_sigsafe(struct walker *walker, uint64_t cursor);
bool frame_step_fixed_sigsafe(struct walker *walker, const struct blob *blob);
