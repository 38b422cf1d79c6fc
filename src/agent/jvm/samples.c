/* Starts the sampler that works by signals, and moves its stacks into the profile. */
#include <inttypes.h>
#include <sched.h>
#include <string.h>

#include "agent/host/host.h"
#include "agent/host/peek.h"
#include "agent/jvm/classes.h"
#include "agent/jvm/coverage.h"
#include "agent/jvm/cpu.h"
#include "agent/jvm/hotspot.h"
#include "agent/jvm/other_threads.h"
#include "agent/native/names.h"
#include "agent/walk/walk.h"
#include "base/os.h"

enum { SLOTS_PER_CPU = 64, LEAST_SLOTS = 256, MOST_SLOT_BYTES = 64 << 20 };

static struct {
    struct raw_frame *slot_frames;
    struct sampled_frame *frames;
    uint64_t failed_walks, cut_stacks, dropped, stackless, failed_native_walks;
} samples;

static bool make_slots(struct error *err) {
    size_t methods = max_u64((uint64_t)agent.options.depth, 1),
           depth = methods + STACK_EXTRA_FRAMES;
    size_t count = max_u64(LEAST_SLOTS, (uint64_t)os_cpu_count() * SLOTS_PER_CPU);
    count = min_u64(count, MOST_SLOT_BYTES / sizeof(struct raw_frame) / depth);
    handover.slots = allocate(count * sizeof *handover.slots, err);
    samples.slot_frames = allocate(count * depth * sizeof *samples.slot_frames, err);
    samples.frames = allocate((depth + WALK_MARKERS) * sizeof *samples.frames, err);
    if (!handover.slots || !samples.slot_frames || !samples.frames)
        return false;
    for (size_t i = 0; i < count; i++)
        handover.slots[i].stack =
            (struct raw_stack){samples.slot_frames + i * depth, (uint32_t)methods};
    handover.slot_count = count;
    return true;
}

/* Code that was compiled before the recording knows its position at safepoints only. Up to JDK 17,
 * the first retransformation of any class discards all compiled code. Retransforming the hot
 * classes would serve later JDKs too, but would leave a loop that is running in the interpreter for
 * good. */
static bool discard_compiled_code(JNIEnv *env) {
    static bool was_done;
    if (was_done)
        return false;
    jclass cls = JNI(FindClass, "java/lang/Void");
    was_done = java_succeeded(env, &(struct error){0}) && AGENT_NEEDS(can_retransform_classes) &&
               JVMTI(RetransformClasses, 1, &cls);
    return was_done;
}

static void ask_for_exact_positions(JNIEnv *env) {
    bool recompiles = agent.options.recompile && java_release() < 20;
    bool is_exact = recompiles && discard_compiled_code(env);
    if (is_exact && agent.options.verbose)
        agent_say("the JIT compiles everything again, for exact positions; recompile=n declines");
    if (!is_exact && agent.options.verbose)
        agent_say(
            "in code that is already compiled, an inlined method's time may go to its caller; "
            "a JVM started with -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints avoids that");
}

static void open_handover(void) {
    handover.tick_ns = (int64_t)host_tick_ns();
    agent.interval_ns = max_u64(asked_interval_ns(), host_tick_ns());
    handover.interval_ns = (int64_t)agent.interval_ns;
    handover.stride = 1;
    handover.pool_ns = 0;
    handover.dropped = handover.walks = handover.walking_ns = 0;
    for (enum role role = 0; role < ROLE_JAVA; role++)
        handover.stackless_ns[role] = 0;
    handover.is_open = true;
}

bool samples_start(JNIEnv *env, struct error *err) {
    jthread own = NULL;
    if (!JVMTI(GetCurrentThread, &own) || hotspot_thread_id(env, own) != host_thread_id())
        return error_set(err, ERROR_INPUT, "this JVM cannot walk stacks in a signal handler");
    if (!timers_signal())
        return error_set(err, ERROR_INPUT, "no signal is free");
    bool had_positions = !agent.was_attached || hotspot_flag_is_on("DebugNonSafepoints");
    host_peek_prepare();
    if (!make_slots(err) || !walk_start(env, err))
        return false;
    if (!had_positions)
        ask_for_exact_positions(env);
    native_refresh();
    open_handover();
    other_threads_start();
    return true;
}

static struct sampled_frame note_frame(const char *text) {
    return (struct sampled_frame){profile_native_frame(&agent.profile, "", text), FRAME_NATIVE};
}

/* Ends the stack of a thread that is not Java's, which has `depth` frames so far. */
static void add_under_marker(enum role role, size_t depth, uint64_t time_ns, uint64_t weight) {
    samples.frames[depth++] = (struct sampled_frame){
        profile_marker(&agent.profile, role_marker(role), ""), FRAME_UNKNOWN, true};
    profile_add_stack(&agent.profile, NOT_RECORDED, samples.frames, depth, sample_time_ms(time_ns),
                      weight);
    coverage_add(weight);
}

static void add_native_stack(const struct sample_slot *slot) {
    const struct raw_stack *stack = &slot->stack;
    size_t depth = 0;
    for (; depth < stack->depth; depth++)
        samples.frames[depth] = (struct sampled_frame){
            native_frame(&agent.profile, stack->frames[depth].address), FRAME_NATIVE};
    if (stack->end != STACK_WHOLE)
        samples.frames[depth++] = note_frame(stack->end == STACK_CUT ? "<limit>" : "<failed walk>");
    samples.failed_native_walks += stack->end == STACK_LOST ? slot->weight : 0;
    add_under_marker(slot->role, depth, slot->time_ns, slot->weight);
}

static void add_java_stack(JNIEnv *env, const struct sample_slot *slot) {
    size_t depth = agent.options.depth ? walk_name(env, &slot->stack, samples.frames) : 0;
    profile_add_stack(&agent.profile, agent.options.thread ? slot->thread : NOT_RECORDED,
                      samples.frames, depth, sample_time_ms(slot->time_ns), slot->weight);
    samples.failed_walks += slot->stack.end == STACK_LOST ? slot->weight : 0;
    samples.cut_stacks += slot->stack.end == STACK_CUT ? slot->weight : 0;
    coverage_add(slot->weight);
}

static void add_slots(JNIEnv *env) {
    for (struct sample_slot *slot = handover.slots; slot < handover.slots + handover.slot_count;
         slot++) {
        if (slot->state != SLOT_READY)
            continue;
        if (slot->role == ROLE_JAVA)
            add_java_stack(env, slot);
        else if (threads_marker_is_picked(role_marker(slot->role)))
            add_native_stack(slot);
        slot->state = SLOT_FREE;
    }
}

static void add_stackless(enum role role) {
    int64_t due = handover.stackless_ns[role] / handover.interval_ns;
    if (due <= 0)
        return;
    handover.stackless_ns[role] -= due * handover.interval_ns;
    if (!threads_marker_is_picked(role_marker(role)))
        return;
    uint64_t weight = (uint64_t)due;
    samples.frames[0] = note_frame("<no stack>");
    samples.stackless += weight;
    add_under_marker(role, 1, os_now_ns(), weight);
}

static void add_dropped(void) {
    uint64_t weight = atomic_exchange(&handover.dropped, 0);
    if (!weight)
        return;
    profile_add_trace(&agent.profile, trace_of_marker(NOT_RECORDED, "<dropped>", "buffer_full"),
                      sample_time_ms(os_now_ns()), weight);
    samples.dropped += weight;
    coverage_add(weight);
}

static void set_properties(void) {
    struct profile *profile = &agent.profile;
    profile_set(profile, "failed_walks", "%" PRIu64, samples.failed_walks);
    profile_set(profile, "cut_stacks", "%" PRIu64, samples.cut_stacks);
    profile_set(profile, "dropped_samples", "%" PRIu64, samples.dropped);
    profile_set(profile, "failed_native_walks", "%" PRIu64, samples.failed_native_walks);
    profile_set(profile, "stackless_samples", "%" PRIu64, samples.stackless);
}

static void adapt_stride(void) {
    if (agent.options.interval_ns != OPTION_AUTO || handover.walks < 16)
        return;
    uint64_t cost = atomic_exchange(&handover.walking_ns, 0) / atomic_exchange(&handover.walks, 0);
    handover.stride = (unsigned)(1 + cost * AUTO_COST_RATIO / agent.interval_ns);
}

void samples_drain(JNIEnv *env, bool is_last) {
    if (!handover.is_open)
        return;
    other_threads_refresh(is_last);
    native_refresh();
    walk_refresh(env);
    if (!agent_enter())
        return;
    add_slots(env);
    for (enum role role = 0; role < ROLE_JAVA; role++)
        add_stackless(role);
    add_dropped();
    set_properties();
    agent_leave();
    adapt_stride();
}

void samples_stop(void) {
    handover.is_open = false;
    while (handover.handlers)
        sched_yield();
    timers_stop();
    walk_stop();
    native_stop();
    free(handover.slots);
    handover.slots = NULL;
    free(samples.slot_frames);
    free(samples.frames);
    memset(&samples, 0, sizeof samples);
}
