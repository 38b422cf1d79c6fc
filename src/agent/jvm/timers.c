#include <inttypes.h>
#include <sched.h>
#include <string.h>

#include "agent/host/host.h"
#include "agent/jvm/classes.h"
#include "agent/jvm/code.h"
#include "agent/jvm/cpu.h"
#include "agent/jvm/cpu_sigsafe.h"
#include "agent/jvm/hotspot.h"
#include "base/os.h"

enum { SLOTS_PER_CPU = 64, LEAST_SLOTS = 256, MOST_SLOT_BYTES = 64 << 20 };

static int timer_signal; /* kept for good: without a handler, a late one would end the process */

static struct {
    struct async_frame *slot_frames;
    jvmtiFrameInfo *frames;
    uint64_t failed_walks, dropped, untimed_threads;
} timers;

static bool claim_signal(void) {
    if (!timer_signal)
        timer_signal = host_spare_signal();
    struct sigaction action = {.sa_sigaction = on_cpu_timer_sigsafe,
                               .sa_flags = SA_SIGINFO | SA_RESTART};
    return timer_signal && sigaction(timer_signal, &action, NULL) == 0;
}

static bool make_slots(struct error *err) {
    size_t depth = max_u64((uint64_t)agent.options.depth, 1);
    size_t count = max_u64(LEAST_SLOTS, (uint64_t)os_cpu_count() * SLOTS_PER_CPU);
    count = min_u64(count, MOST_SLOT_BYTES / sizeof(struct async_frame) / depth);
    handover.slots = allocate(count * sizeof *handover.slots, err);
    timers.slot_frames = allocate(count * depth * sizeof *timers.slot_frames, err);
    timers.frames = allocate(depth * sizeof *timers.frames, err);
    if (!handover.slots || !timers.slot_frames || !timers.frames)
        return false;
    for (size_t i = 0; i < count; i++)
        handover.slots[i].trace.frames = timers.slot_frames + i * depth;
    handover.slot_count = count;
    handover.depth = (jint)depth;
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
    if (!agent.was_attached || hotspot_flag_is_on("DebugNonSafepoints"))
        return;
    bool recompiles = agent.options.recompile && java_release() < 20;
    bool is_exact = recompiles && discard_compiled_code(env);
    if (is_exact && agent.options.verbose)
        agent_say("the JIT compiles everything again, for exact positions; recompile=n declines");
    if (!is_exact && agent.options.verbose)
        agent_say(
            "in code that is already compiled, an inlined method's time may go to its caller; "
            "a JVM started with -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints avoids that");
}

bool timers_start(JNIEnv *env, struct error *err) {
    void *walk = hotspot_symbol("AsyncGetCallTrace");
    jthread own = NULL;
    if (!walk || !JVMTI(GetCurrentThread, &own) || hotspot_thread_id(env, own) != host_thread_id())
        return error_set(err, ERROR_INPUT, "this JVM cannot walk stacks in a signal handler");
    if (!claim_signal())
        return error_set(err, ERROR_INPUT, "no real-time signal is free");
    if (!make_slots(err))
        return false;
    memcpy((void *)&handover.walk, (const void *)&walk, sizeof walk);
    handover.stride = 1;
    handover.dropped = handover.walks = handover.walking_ns = 0;
    handover.is_open = true;
    code_start();
    ask_for_exact_positions(env);
    return true;
}

/* The first expiry is random, or a thread that lives for less than an interval would never count.
 */
void timers_follow(struct live_thread *thread) {
    if (thread->has_timer)
        host_timer_stop(thread->timer);
    thread->has_timer = false;
    thread->unwalked = 0;
    if (!handover.is_open || !thread->is_picked || !thread->os_id)
        return;
    uint64_t interval = sample_interval_ns();
    uint64_t first = 1 + (uint64_t)(agent_random() * (double)interval);
    thread->has_timer =
        host_timer_start(&thread->timer, thread->os_id, timer_signal, thread, first, interval);
    if (!thread->has_timer && host_thread_exists(thread->os_id))
        profile_set(&agent.profile, "unsampled_threads", "%" PRIu64, ++timers.untimed_threads);
}

/* Indexed by the negated result of the walk. */
static const char *failure_name(jint result) {
    static const char *const names[] = {
        "",        "no_class_events", "gc_active",   "in_jvm",       "in_jvm",      "in_java",
        "in_java", "unknown_state",   "thread_exit", "deoptimizing", "at_safepoint"};
    return result > -(jint)COUNT_OF(names) ? names[-result] : "unknown_state";
}

static uint32_t trace_of_failure(JNIEnv *env, const struct sample_slot *slot) {
    const char *why = failure_name(slot->trace.depth);
    uint32_t leaf = agent.options.depth > 1 ? code_frame(env, slot->address) : MAP_MISSING;
    timers.failed_walks += slot->weight;
    if (leaf == MAP_MISSING)
        return trace_of_marker(slot->thread, "<failed walk>", why);
    uint32_t trace[] = {agent.options.thread ? slot->thread : NOT_RECORDED, leaf,
                        profile_marker(&agent.profile, "<failed walk>", why)};
    return profile_trace(&agent.profile, (struct profile_trace *)trace, 2);
}

static uint32_t trace_of_slot(JNIEnv *env, const struct sample_slot *slot) {
    jint depth = slot->trace.depth;
    if (depth == 0)
        return trace_of_marker(slot->thread, "<jvm>", "no_java_frame");
    if (depth < 0)
        return trace_of_failure(env, slot);
    for (jint i = 0; i < depth; i++)
        timers.frames[i] =
            (jvmtiFrameInfo){slot->trace.frames[i].method, slot->trace.frames[i].position};
    return trace_of_stack(env, (struct stack){timers.frames, (size_t)depth, slot->thread});
}

static void count(uint32_t trace, uint64_t samples) {
    profile_add_samples(&agent.profile, TALLY_SAMPLES, (struct tally_key){trace}, samples);
}

static void adapt_stride(void) {
    if (agent.options.interval_ns != OPTION_AUTO || handover.walks < 16)
        return;
    uint64_t cost = atomic_exchange(&handover.walking_ns, 0) / atomic_exchange(&handover.walks, 0);
    handover.stride = (unsigned)(1 + cost * AUTO_COST_RATIO / sample_interval_ns());
}

void timers_drain(JNIEnv *env) {
    if (!handover.is_open || !agent_enter())
        return;
    for (struct sample_slot *slot = handover.slots; slot < handover.slots + handover.slot_count;
         slot++) {
        if (slot->state == SLOT_READY) {
            count(trace_of_slot(env, slot), slot->weight);
            slot->state = SLOT_FREE;
        }
    }
    uint64_t dropped = atomic_exchange(&handover.dropped, 0);
    if (dropped)
        count(trace_of_marker(NOT_RECORDED, "<dropped>", "buffer_full"), dropped);
    timers.dropped += dropped;
    profile_set(&agent.profile, "failed_walks", "%" PRIu64, timers.failed_walks);
    profile_set(&agent.profile, "dropped_samples", "%" PRIu64, timers.dropped);
    agent_leave();
    adapt_stride();
}

void timers_stop(void) {
    handover.is_open = false;
    while (handover.handlers)
        sched_yield();
    code_stop();
    free(handover.slots);
    handover.slots = NULL;
    free(timers.slot_frames);
    free(timers.frames);
    memset(&timers, 0, sizeof timers);
}
