/* A thread that has used no CPU since the last round is where it was, so only the others' stacks
 * are asked for. That keeps a thousand idle threads cheap. */
#include "agent/host/host.h"
#include "agent/jvm/classes.h"
#include "agent/jvm/coverage.h"
#include "agent/jvm/cpu.h"
#include "base/os.h"

enum { VIRTUAL_PER_ROUND = 128 };
enum { LEAST_INTERVAL_NS = 1000000 }; /* a sleep and a safepoint take a good part of that */

struct polled {
    struct live_thread *live; /* use it only with the lock, and if `java_id` still matches */
    uint64_t java_id, weight;
    uint64_t
        gap_ns; /* what a first sample stands for: also the threads that came and went unseen */
    jthread thread;
    int os_id;
    bool is_virtual;
    struct poll_state poll;
    const jvmtiStackInfo *stack; /* NULL if it was not asked for */
};

typedef VEC(struct polled) polled_vec;

static bool is_wall(void) {
    return agent.options.cpu == CPU_WALL;
}

/* Virtual threads take turns where there are many; a thread's weight covers the rounds it missed.
 * `gap_ns` is the time since the last round. */
static void gather(JNIEnv *env, polled_vec *round, uint64_t gap_ns) {
    static uint64_t turn;
    const thread_vec *alive = threads_alive();
    uint64_t turns = 1;
    for (size_t i = 0, virtual_count = 0; i < alive->count; i++)
        turns += alive->items[i]->is_virtual && ++virtual_count % VIRTUAL_PER_ROUND == 0;
    turn++;
    for (size_t i = 0; i < alive->count; i++) {
        struct live_thread *live = alive->items[i];
        if (!live->is_picked || (live->is_virtual && (!is_wall() || (i + turn) % turns)) ||
            !VEC_RESERVE(*round, 1, &agent.profile.error))
            continue;
        if (JNI(EnsureLocalCapacity, (jint)round->count + 32) != JNI_OK)
            (*env)->ExceptionClear(env);
        jthread thread = JNI(NewLocalRef, live->ref);
        if (thread)
            round->items[round->count++] =
                (struct polled){.live = live,
                                .java_id = live->java_id,
                                .thread = thread,
                                .gap_ns = gap_ns * (live->is_virtual ? turns : 1),
                                .os_id = live->os_id,
                                .is_virtual = live->is_virtual,
                                .poll = live->poll};
    }
}

/* JDK 8 does not keep a thread from ending while it reads its clock, so the OS is asked instead. */
static bool read_cpu_clock(const struct polled *polled, jlong *ns) {
    if (!polled->os_id)
        return JVMTI(GetThreadCpuTime, polled->thread, ns);
    *ns = (jlong)host_thread_cpu_ns(polled->os_id);
    return *ns != 0;
}

/* Sets the weight that is due, and returns whether that needs a new stack. */
static bool weigh(struct polled *polled, uint64_t now) {
    struct poll_state *poll = &polled->poll;
    jlong cpu_ns = -1;
    jint state = 0;
    if (!polled->is_virtual &&
        (!read_cpu_clock(polled, &cpu_ns) || !JVMTI(GetThreadState, polled->thread, &state)))
        return false;
    uint64_t interval = agent.interval_ns, clock = is_wall() ? now : (uint64_t)cpu_ns + interval;
    if (!poll->counted_ns)
        poll->counted_ns = is_wall() ? clock - min_u64(polled->gap_ns, clock - 1) : clock;
    bool has_moved = polled->is_virtual || cpu_ns != poll->cpu_ns || state != poll->jvmti_state;
    poll->is_known &= !has_moved;
    poll->cpu_ns = cpu_ns;
    poll->jvmti_state = state;
    /* The clock's rounds come a little early or late, so it rounds to the nearest. */
    uint64_t due = clock + (is_wall() ? interval / 2 : 0);
    polled->weight = due > poll->counted_ns ? (due - poll->counted_ns) / interval : 0;
    return polled->weight && !poll->is_known;
}

/* To JVMTI a thread in native code is runnable, even where it waits in the kernel. */
static enum thread_state state_of(const struct polled *polled) {
    const jvmtiStackInfo *stack = polled->stack;
    if (stack->state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
        return STATE_BLOCKED;
    if (stack->state & JVMTI_THREAD_STATE_SLEEPING)
        return STATE_SLEEPING;
    if (!(stack->state & JVMTI_THREAD_STATE_RUNNABLE))
        return STATE_WAITING;
    bool is_in_java = stack->frame_count > 0 && stack->frame_buffer[0].location >= 0;
    return is_in_java || !polled->os_id || host_thread_is_running(polled->os_id) ? STATE_RUNNING
                                                                                 : STATE_NATIVE;
}

/* Returns the stacks, to free with AUTO_JVMTI. */
static jvmtiStackInfo *take_stacks(polled_vec *round) {
    struct error *err = &(struct error){0};
    AUTO_FREE jthread *threads = allocate(round->count * sizeof(jthread), err);
    AUTO_FREE size_t *places = allocate(round->count * sizeof *places, err);
    jint count = 0;
    uint64_t now = os_now_ns();
    for (size_t i = 0; threads && places && i < round->count; i++) {
        if (weigh(&round->items[i], now)) {
            threads[count] = round->items[i].thread;
            places[count++] = i;
        }
    }
    jvmtiStackInfo *stacks = NULL;
    jint depth = (jint)max_u64((uint64_t)agent.options.depth, 1);
    if (!count || !JVMTI(GetThreadListStackTraces, count, threads, depth, &stacks) || !stacks)
        return NULL;
    for (jint i = 0; i < count; i++) {
        struct polled *polled = &round->items[places[i]];
        if (stacks[i].state & JVMTI_THREAD_STATE_ALIVE) {
            polled->stack = &stacks[i];
            polled->poll.state = state_of(polled);
        }
    }
    return stacks;
}

/* By CPU time, a thread that is not running keeps its credit until it is seen to. */
static void record(JNIEnv *env, struct polled *polled) {
    struct live_thread *live = polled->live;
    struct poll_state *poll = &polled->poll;
    const jvmtiStackInfo *stack = polled->stack;
    if (live->java_id != polled->java_id || !live->is_picked)
        return;
    bool counts = is_wall() || poll->state == STATE_RUNNING;
    if (stack && counts)
        poll->trace =
            stack->frame_count
                ? trace_of_stack(env, (struct stack){stack->frame_buffer,
                                                     (size_t)stack->frame_count, live->recorded})
                : trace_of_marker(live->recorded, "<jvm>", "no_java_frame");
    poll->is_known |= stack != NULL;
    if (poll->is_known && counts && polled->weight) {
        poll->counted_ns += polled->weight * agent.interval_ns;
        uint64_t time_ms = sample_time_ms(os_now_ns());
        profile_add_trace(&agent.profile, poll->trace, time_ms, polled->weight);
        struct tally_key state = {poll->trace, poll->state << 1 | live->is_event_thread};
        if (is_wall())
            profile_add_state(&agent.profile, state, time_ms, polled->weight);
        else
            coverage_add(polled->weight);
    }
    live->poll = *poll;
}

void poll_start(void) {
    agent.interval_ns = max_u64(asked_interval_ns(), LEAST_INTERVAL_NS);
    (void)AGENT_NEEDS(can_get_thread_cpu_time);
}

uint64_t poll_threads(JNIEnv *env) {
    static uint64_t usual_cost_ns, last_round_ns;
    uint64_t start = os_now_ns();
    uint64_t gap_ns = last_round_ns < agent.start_ns ? agent.interval_ns : start - last_round_ns;
    last_round_ns = start;
    polled_vec round = {0};
    if (agent_enter()) {
        gather(env, &round, gap_ns);
        agent_leave();
    }
    AUTO_JVMTI jvmtiStackInfo *stacks UNUSED = take_stacks(&round);
    if (agent_enter()) {
        for (size_t i = 0; i < round.count; i++)
            record(env, &round.items[i]);
        agent_leave();
    }
    VEC_FREE(round);
    usual_cost_ns = (7 * usual_cost_ns + os_now_ns() - start) / 8;
    bool adapts = agent.options.interval_ns == OPTION_AUTO;
    return max_u64(agent.interval_ns,
                   adapts ? min_u64(usual_cost_ns * AUTO_COST_RATIO, 1000000000) : 0);
}
