#include "agent/walk/walk.h"

#include "agent/jvm/classes.h"
#include "agent/jvm/code.h"
#include "agent/jvm/hotspot.h"
#include "agent/native/names.h"
#include "agent/walk/async_sigsafe.h"
#include "agent/walk/chunk_layout.h"
#include "agent/walk/chunk_touch.h"
#include "agent/walk/cpu.h"
#include "agent/walk/hotspot_sigsafe.h"

static void *async_function; /* NULL while our own walker is used */
static bool *positions_flag; /* if we have turned it on */

/* Has the JIT note a position for all its code, and not for safepoints alone. It does the same for
 * any agent that listens to CompiledMethodLoad, but then also describes every method to it. */
static void note_all_positions(void) {
    bool *flag = hotspot_flag("DebugNonSafepoints");
    if (flag && !*flag && hotspot_flag_is_default("DebugNonSafepoints")) {
        positions_flag = flag;
        *flag = true;
    }
}

static bool start_own_walker(JNIEnv *env) {
    struct error unknown = {0};
    if (!CPU_IS_KNOWN)
        error_record(&unknown, ERROR_INPUT, "the agent does not know the frames of this CPU");
    if (!CPU_IS_KNOWN || !layout_find(env, &unknown)) {
        agent_say("%s, so AsyncGetCallTrace walks the stacks, and loses more callers",
                  unknown.message);
        return false;
    }
    chunk_layout_find(env);
    note_all_positions();
    return true;
}

bool walk_start(JNIEnv *env, struct error *err) {
    bool is_own = agent.options.walker != WALKER_ASYNC && start_own_walker(env);
    async_function = is_own ? NULL : hotspot_symbol("AsyncGetCallTrace");
    if (!is_own && !async_function)
        return error_set(err, ERROR_INPUT, "this JVM cannot walk stacks in a signal handler");
    code_start(!is_own);
    if (agent_enter()) {
        profile_set(&agent.profile, "walker", is_own ? "hotspot" : "async");
        agent_leave();
    }
    return true;
}

void walk_refresh(JNIEnv *env) {
    if (atomic_exchange(&chunk_layout.has_met_stale, false))
        chunk_touch_all(env);
}

void walk_stop(void) {
    if (positions_flag)
        *positions_flag = false;
    positions_flag = NULL;
    code_stop();
}

void walk_sigsafe(JNIEnv *env, void *context, struct raw_stack *stack) {
    *stack = (struct raw_stack){stack->frames, stack->max_methods};
    if (async_function)
        async_walk_sigsafe(async_function, env, context, stack);
    else
        hotspot_walk_sigsafe(env, context, stack);
}

static struct sampled_frame marker(const char *cls, const char *method) {
    return (struct sampled_frame){profile_marker(&agent.profile, cls, method), FRAME_UNKNOWN, true};
}

static struct sampled_frame name_frame(JNIEnv *env, const struct raw_frame *raw) {
    if (raw->type == RAW_METHOD)
        return (struct sampled_frame){
            frame_of(env, (jvmtiFrameInfo){raw->method, raw->position}, false), raw->kind, true};
    if (raw->type == RAW_STUB)
        return code_frame(env, raw->address);
    return (struct sampled_frame){native_frame(&agent.profile, raw->address), FRAME_NATIVE, false};
}

size_t walk_name(JNIEnv *env, const struct raw_stack *stack, struct sampled_frame *frames) {
    size_t depth = 0;
    for (; depth < stack->depth; depth++)
        frames[depth] = name_frame(env, &stack->frames[depth]);
    if (stack->end == STACK_LOST)
        frames[depth++] = marker("<failed walk>", stack->why_lost);
    else if (stack->end == STACK_CUT)
        frames[depth++] = marker("<limit>", "depth");
    else if (!stack->methods)
        frames[depth++] = marker("<jvm>", "no_java_frame");
    return depth;
}
