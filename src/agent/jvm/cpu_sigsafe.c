/* No allocation, lock, stdio or JVMTI in this file. */
#include "agent/jvm/cpu_sigsafe.h"

#include <errno.h>

#include "agent/host/host.h"
#include "agent/native/unwind.h"
#include "agent/walk/walk.h"
#include "base/os.h"

struct handover handover;

/* From the first, so that the pages of most slots are never touched. Half are kept for Java's
 * threads, as nothing empties them while the JVM's own write a heap dump. */
static struct sample_slot *claim_slot_sigsafe(enum role role) {
    size_t count = role == ROLE_JAVA ? handover.slot_count : handover.slot_count / 2;
    for (struct sample_slot *slot = handover.slots; slot < handover.slots + count; slot++) {
        enum slot_state expected = SLOT_FREE;
        if (slot->state == SLOT_FREE &&
            atomic_compare_exchange_strong(&slot->state, &expected, SLOT_FILLING))
            return slot;
    }
    return NULL;
}

/* A thread that has run for more than a tick and met none runs in short bursts. Its ticks come at
 * random, so about as much again is likely to follow its last. */
static void note_first_tick_sigsafe(struct timed_thread *thread, int64_t cpu_ns) {
    int64_t own = cpu_ns - thread->counted_ns, tick = handover.tick_ns;
    int64_t share = own <= tick ? tick : own + (own < 4 * tick ? own : 4 * tick);
    int64_t pooled = thread->env ? atomic_exchange(&handover.pool_ns, 0) : 0;
    if (pooled < -share) {
        handover.pool_ns += pooled + share;
        pooled = -share;
    }
    thread->advance_ns = share + thread->phase_ns - own;
    thread->counted_ns -= thread->advance_ns + pooled;
}

static uint32_t take_due_samples_sigsafe(struct timed_thread *thread) {
    int64_t cpu_ns = (int64_t)host_thread_cpu_ns(thread->os_id), interval = handover.interval_ns;
    bool is_first = atomic_exchange(&thread->awaits_first_tick, false);
    if (is_first)
        note_first_tick_sigsafe(thread, cpu_ns);
    int64_t due = (cpu_ns - thread->counted_ns) / interval;
    if (is_first)
        host_timer_set(thread->timer, (uint64_t)(thread->counted_ns + (due + 1) * interval),
                       (uint64_t)interval);
    if (due < (is_first ? 1 : handover.stride))
        return 0;
    thread->counted_ns += due * interval;
    return (uint32_t)due;
}

static void walk_native_sigsafe(void *context, struct raw_stack *stack) {
    *stack = (struct raw_stack){stack->frames, stack->max_methods};
    struct native_cursor cursor = native_cursor_sigsafe(context, 0);
    enum native_step step = NATIVE_STEPPED;
    for (; step == NATIVE_STEPPED && stack->depth < stack->max_methods + STACK_EXTRA_FRAMES;
         step = native_step_sigsafe(&cursor))
        stack->frames[stack->depth++] = (struct raw_frame){
            .address = native_address(&cursor), .type = RAW_NATIVE, .kind = FRAME_NATIVE};
    stack->end = step == NATIVE_LOST      ? STACK_LOST
                 : step == NATIVE_STEPPED ? STACK_CUT
                                          : STACK_WHOLE;
}

/* GetEnv reads a thread-local variable, whose first use in a thread allocates. It is safe here only
 * because the thread is known to be the JVM's. */
static void fill_sigsafe(struct sample_slot *slot, struct timed_thread *thread, void *context) {
    JNIEnv *env = thread->env;
    slot->thread = thread->recorded;
    if (slot->role == ROLE_JAVA && !env &&
        (*agent.vm)->GetEnv(agent.vm, (void **)&env, JNI_VERSION_1_6) != JNI_OK)
        slot->role = ROLE_VM;
    if (slot->role == ROLE_JAVA)
        walk_sigsafe(env, context, &slot->stack);
    else
        walk_native_sigsafe(context, &slot->stack);
}

static void sample_sigsafe(struct timed_thread *thread, void *context) {
    if (thread->os_id != host_thread_id() || thread->timer == NO_TIMER) /* the signal is late */
        return;
    uint32_t weight = take_due_samples_sigsafe(thread);
    enum role role = thread->runs_pauses && agent.gc_started_ns ? ROLE_GC : thread->role;
    struct sample_slot *slot = weight ? claim_slot_sigsafe(role) : NULL;
    if (!slot) {
        if (role == ROLE_JAVA)
            handover.dropped += weight;
        else
            handover.stackless_ns[role] += weight * handover.interval_ns;
        return;
    }
    slot->role = role;
    uint64_t start = slot->time_ns = os_now_ns();
    slot->weight = weight;
    fill_sigsafe(slot, thread, context);
    slot->state = SLOT_READY;
    handover.walking_ns += os_now_ns() - start;
    handover.walks++;
}

void on_cpu_timer_sigsafe(int signal UNUSED, siginfo_t *info, void *context) {
    int saved_errno = errno;
    handover.handlers++;
    struct timed_thread *thread = handover.is_open ? host_timer_value_sigsafe(info) : NULL;
    if (thread)
        sample_sigsafe(thread, context);
    handover.handlers--;
    errno = saved_errno;
}
