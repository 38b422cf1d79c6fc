#include "agent/walk/walk.h"

#include "agent/jvm/classes.h"
#include "agent/jvm/code.h"
#include "agent/jvm/hotspot.h"
#include "agent/walk/async_sigsafe.h"

static void *async_function;

bool walk_start(JNIEnv *env UNUSED, struct error *err) {
    async_function = hotspot_symbol("AsyncGetCallTrace");
    if (!async_function)
        return error_set(err, ERROR_INPUT, "this JVM cannot walk stacks in a signal handler");
    code_start();
    if (agent_enter()) {
        profile_set(&agent.profile, "walker", "async");
        agent_leave();
    }
    return true;
}

void walk_stop(void) {
    code_stop();
}

void walk_sigsafe(JNIEnv *env, void *context, struct raw_stack *stack) {
    *stack = (struct raw_stack){stack->frames, stack->max_methods};
    async_walk_sigsafe(async_function, env, context, stack);
}

static struct sampled_frame marker(const char *cls, const char *method) {
    return (struct sampled_frame){profile_marker(&agent.profile, cls, method), FRAME_UNKNOWN, true};
}

size_t walk_name(JNIEnv *env, const struct raw_stack *stack, struct sampled_frame *frames) {
    size_t depth = 0;
    for (const struct raw_frame *raw = stack->frames; raw < stack->frames + stack->depth; raw++) {
        uint32_t frame = raw->type == RAW_METHOD
                             ? frame_of(env, (jvmtiFrameInfo){raw->method, raw->position}, false)
                             : code_frame(env, raw->address);
        if (frame != MAP_MISSING)
            frames[depth++] = (struct sampled_frame){frame, raw->kind, true};
    }
    if (stack->end == STACK_LOST)
        frames[depth++] = marker("<failed walk>", stack->why_lost);
    else if (stack->end == STACK_CUT)
        frames[depth++] = marker("<limit>", "depth");
    else if (!stack->methods)
        frames[depth++] = marker("<jvm>", "no_java_frame");
    return depth;
}
