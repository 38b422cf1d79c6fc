/* A stack as a signal handler leaves it: ids and addresses, which get their names later. */
#pragma once

#include <jvmti.h>

#include "base/common.h"
#include "format/frame_kind.h"

enum raw_type { RAW_METHOD, RAW_STUB, RAW_NATIVE };

struct raw_frame {
    union {
        jmethodID method; /* NULL if it has no id */
        uint64_t address; /* in a stub of the JVM, or in a library */
    };
    int32_t position; /* in the method's bytecode */
    uint8_t type;     /* enum raw_type */
    uint8_t kind;     /* enum frame_kind */
};

enum stack_end {
    STACK_WHOLE,
    STACK_CUT,  /* it has more methods than were asked for */
    STACK_LOST, /* the walk could not go on */
};

/* Beyond its methods, a stack has room for this many stubs and native frames. */
enum { STACK_EXTRA_FRAMES = 64 };

struct raw_stack {
    /* Set before a walk. `frames` has room for max_methods + STACK_EXTRA_FRAMES. */
    struct raw_frame *frames; /* innermost first */
    uint32_t max_methods;

    uint32_t depth, methods; /* all frames, and those that are methods */
    enum stack_end end;
    const char *why_lost; /* a constant word */
};

/* False, and the stack is cut, if it is full. Signal-safe, like the next two. */
static inline bool stack_add_method(struct raw_stack *stack, jmethodID method, int32_t position,
                                    enum frame_kind kind) {
    if (stack->methods == stack->max_methods) {
        stack->end = STACK_CUT;
        return false;
    }
    stack->methods++;
    stack->frames[stack->depth++] = (struct raw_frame){
        .method = method, .position = position, .type = RAW_METHOD, .kind = (uint8_t)kind};
    return true;
}

/* Left out if there is no room, so that methods always have theirs. */
static inline void stack_add_address(struct raw_stack *stack, enum raw_type type,
                                     uint64_t address) {
    if (stack->depth - stack->methods < STACK_EXTRA_FRAMES)
        stack->frames[stack->depth++] =
            (struct raw_frame){.address = address, .type = (uint8_t)type, .kind = FRAME_NATIVE};
}

/* Always false. */
static inline bool stack_lose(struct raw_stack *stack, const char *why) {
    stack->end = STACK_LOST;
    stack->why_lost = why;
    return false;
}
