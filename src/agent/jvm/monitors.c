/* The stack is taken before the wait, so that no thread holds the monitor any longer for it. */
#include "agent/jvm/monitors.h"

#include "agent/jvm/classes.h"
#include "agent/jvm/threads.h"
#include "base/os.h"

/* A wait is remembered in JVMTI's pointer for the thread, which follows a virtual thread from one
 * carrier to the next. It holds the row, and the microsecond at which the wait began. */
enum { TIME_BITS = 42 }; /* 50 days */
#define TIME_MASK (((uint64_t)1 << TIME_BITS) - 1)

/* Under the agent's lock. An open wait is counted up to `counted_us`, if it began before that. */
struct open_waits {
    uint64_t count, since_us; /* the sum of the times up to which each is counted */
};
static VEC(struct open_waits) open_by_row;
static uint64_t started_us, counted_us;

static uint64_t now_us(void) {
    return os_now_ns() / 1000;
}

static void remember(uint64_t wait) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    (void)JVMTI(SetThreadLocalStorage, NULL, (void *)wait);
}

bool monitors_start(void) {
    started_us = counted_us = now_us();
    return AGENT_NEEDS(can_generate_monitor_events) &&
           agent_listen(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, true) &&
           agent_listen(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, true);
}

void monitors_stop(void) {
    VEC_FREE(open_by_row);
}

static void add_time(uint64_t row, uint64_t us) {
    profile_counts(&agent.profile, TALLY_MONITORS, (uint32_t)row)[COUNT_WAITED_NS] += us * 1000;
}

void monitors_refresh(void) {
    if (!agent_enter())
        return;
    counted_us = now_us();
    for (size_t row = 0; row < open_by_row.count; row++) {
        struct open_waits *open = &open_by_row.items[row];
        if (open->count)
            add_time(row, open->count * counted_us - open->since_us);
        open->since_us = open->count * counted_us;
    }
    agent_leave();
}

static bool open_wait(uint64_t row, uint64_t start) {
    while (open_by_row.count <= row)
        if (!VEC_PUSH(open_by_row, &(struct error){0}, (struct open_waits){0}))
            return false;
    uint64_t since = max_u64(start, counted_us);
    add_time(row, since - start);
    open_by_row.items[row].count++;
    open_by_row.items[row].since_us += since;
    return true;
}

static void close_wait(uint64_t row, uint64_t start, uint64_t end) {
    uint64_t since = max_u64(start, counted_us);
    add_time(row, max_u64(end, since) - since);
    open_by_row.items[row].count--;
    open_by_row.items[row].since_us -= since;
}

void JNICALL monitors_on_wait(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread,
                              jobject monitor) {
    uint64_t start = now_us();
    jclass cls = JNI(GetObjectClass, monitor);
    AUTO_JVMTI char *name = java_class_name(cls);
    JNI(DeleteLocalRef, cls);
    uint32_t recorded, trace;
    if (!name || !agent_enter())
        return;
    if (!threads_is_picked(env, thread, &recorded)) {
        agent_leave();
        return;
    }
    if (!trace_of_own_stack(env, recorded, &trace))
        return;
    struct tally_key key = {trace, profile_class(&agent.profile, name)};
    uint64_t row = profile_row(&agent.profile, TALLY_MONITORS, key);
    profile_counts(&agent.profile, TALLY_MONITORS, (uint32_t)row)[COUNT_WAITS]++;
    bool is_open = start >= started_us && open_wait(row, start);
    agent_leave();
    if (is_open)
        remember((row + 1) << TIME_BITS | (start & TIME_MASK));
}

void JNICALL monitors_on_entry(jvmtiEnv *jvmti UNUSED, JNIEnv *env UNUSED, jthread thread UNUSED,
                               jobject monitor UNUSED) {
    uint64_t now = now_us();
    void *stored = NULL;
    if (!JVMTI(GetThreadLocalStorage, NULL, &stored) || !stored)
        return;
    remember(0);
    uint64_t wait = (uintptr_t)stored, row = (wait >> TIME_BITS) - 1,
             waited_us = (now - wait) & TIME_MASK;
    if (!agent_enter())
        return;
    bool is_of_this_recording = waited_us <= now - started_us;
    if (is_of_this_recording && row < open_by_row.count && open_by_row.items[row].count)
        close_wait(row, now - waited_us, now);
    agent_leave();
}
