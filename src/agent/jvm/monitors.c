/* The stack is taken before the wait, so that no thread holds the monitor any longer for it. A wait
 * is remembered in JVMTI's pointer for the thread, which follows a virtual thread from one carrier
 * to the next. */
#include "agent/jvm/monitors.h"

#include "agent/jvm/classes.h"
#include "agent/jvm/threads.h"
#include "agent/jvm/waits.h"
#include "base/os.h"

static void remember(wait_token wait) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    (void)JVMTI(SetThreadLocalStorage, NULL, (void *)wait);
}

bool monitors_start(void) {
    return AGENT_NEEDS(can_generate_monitor_events) &&
           agent_listen(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, true) &&
           agent_listen(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, true);
}

void monitors_stop(void) {
    waits_stop();
}

void monitors_refresh(void) {
    if (!agent_enter())
        return;
    waits_refresh();
    agent_leave();
}

bool monitors_block_a_thread(JNIEnv *env) {
    AUTO_JVMTI jthread *threads = NULL;
    jint count = java_all_threads(env, &threads), states = 0;
    for (jint i = 0; i < count; i++) {
        jint state = 0;
        (void)JVMTI(GetThreadState, threads[i], &state);
        states |= state;
        JNI(DeleteLocalRef, threads[i]);
    }
    return states & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER;
}

void JNICALL monitors_on_wait(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread,
                              jobject monitor) {
    uint64_t start = os_now_ns();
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
    wait_token wait = waits_begin(trace, name, start);
    agent_leave();
    remember(wait);
}

/* The token may stay: it names no later wait. */
void JNICALL monitors_on_entry(jvmtiEnv *jvmti UNUSED, JNIEnv *env UNUSED, jthread thread UNUSED,
                               jobject monitor UNUSED) {
    uint64_t end = os_now_ns();
    void *stored = NULL;
    if (!JVMTI(GetThreadLocalStorage, NULL, &stored) || !agent_enter())
        return;
    waits_end((uintptr_t)stored, end);
    agent_leave();
}
