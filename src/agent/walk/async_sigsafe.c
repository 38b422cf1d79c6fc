#include "agent/walk/async_sigsafe.h"

#include <string.h>

#include "agent/host/host.h"
#include "agent/native/unwind.h"

struct async_frame {
    jint position;
    jmethodID method;
};

struct async_trace {
    JNIEnv *env;
    jint depth; /* negative where the walk failed */
    void *frames;
};

_Static_assert(sizeof(struct async_frame) == sizeof(struct raw_frame), "they share an array");

static const char *failure_name(jint result) {
    static const char *const names[] = {
        "",        "no_class_events", "gc_active",   "in_jvm",       "in_jvm",      "in_java",
        "in_java", "unknown_state",   "thread_exit", "deoptimizing", "at_safepoint"};
    return result > -(jint)COUNT_OF(names) ? names[-result] : "unknown_state";
}

void async_walk_sigsafe(void *function, JNIEnv *env, void *context, struct raw_stack *stack) {
    void (*walk)(struct async_trace * trace, jint depth, void *context);
    memcpy((void *)&walk, (const void *)&function, sizeof walk);
    struct async_trace trace = {env, 0, stack->frames};
    walk(&trace, (jint)stack->max_methods + 1, context); /* one more tells a cut stack */
    for (jint i = 0; i < trace.depth; i++) {
        struct async_frame frame;
        memcpy(&frame, &stack->frames[i], sizeof frame);
        stack_add_method(stack, frame.method, frame.position, FRAME_UNKNOWN);
    }
    if (trace.depth < 0) {
        uint64_t pc = host_registers(context).pc;
        stack_add_address(stack, native_is_code_sigsafe(pc) ? RAW_NATIVE : RAW_STUB, pc);
        stack_lose(stack, failure_name(trace.depth));
    }
}
