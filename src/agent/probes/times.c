/* A call's token is its recorder's key and its depth. So its exit needs no lookup, also leaves the
 * calls inside it that never told of their end, and does nothing once the recording is over. */
#include "agent/probes/times.h"

#include <string.h>

#include "agent/jvm/threads.h"
#include "agent/probes/caller.h"
#include "agent/probes/numbers.h"
#include "agent/probes/recorders.h"
#include "base/os.h"

enum {
    DEPTH_BITS = 64 - RECORDER_BITS - SERIAL_BITS,
    MAX_DEPTH = (1 << DEPTH_BITS) - 1,
    MAX_NODES = 1 << 14, /* of a thread, besides its stack; about a megabyte */
    SEARCHED_FRAMES = 256,
    CALIBRATION_CALLS = 500,
    CALIBRATION_NS = 30000000,
};

static atomic_bool is_on, has_virtual_threads;
static _Atomic(JNIEnv *) calibrating_env;
static atomic_uint probe_ns;

/* Of the Java thread that last ran on this one. */
static _Thread_local struct {
    recorder_key key;
    uint64_t java_id;
} own;

static uint64_t current_java_id(JNIEnv *env) {
    jthread thread = NULL;
    return JVMTI(GetCurrentThread, &thread) && thread ? threads_java_id(env, thread) : 0;
}

/* A thread that native code attaches has no id until its own constructor has run. */
static struct recorder *lock_own_recorder(JNIEnv *env) {
    uint64_t java_id = has_virtual_threads ? current_java_id(env) : own.java_id;
    struct recorder *recorder = java_id == own.java_id ? recorder_lock(own.key) : NULL;
    if (recorder)
        return recorder;
    own.java_id = has_virtual_threads ? java_id : current_java_id(env);
    own.key = 0;
    if (own.java_id && agent_enter()) {
        own.key = is_on ? recorder_of_thread(own.java_id) : 0;
        agent_leave();
    }
    return recorder_lock(own.key);
}

static bool is_constructor_of(uint32_t method, int32_t cls) {
    const struct numbered_method *found = numbered_method((int32_t)method);
    return found && found->is_constructor && found->cls == cls;
}

static bool is_frame_of(JNIEnv *env, jmethodID id, const struct frame_names *names) {
    AUTO_JVMTI char *name = NULL;
    jclass cls = NULL;
    if (!JVMTI(GetMethodName, id, &name, NULL, NULL) || strcmp(name, names->method) != 0 ||
        !JVMTI(GetMethodDeclaringClass, id, &cls))
        return false;
    AUTO_JVMTI char *class_name = java_class_name(cls);
    JNI(DeleteLocalRef, cls);
    return class_name && strcmp(class_name, names->cls) == 0;
}

/* Below the probe and the method that is being entered. */
static bool is_on_stack(JNIEnv *env, uint32_t method) {
    jvmtiFrameInfo frames[16];
    for (jint start = 2, count = 0; start < SEARCHED_FRAMES; start += count) {
        if (!(count = caller_take_stack(env, start, COUNT_OF(frames), frames)))
            return false;
        for (jint i = 0; i < count; i++)
            if (is_frame_of(env, frames[i].method, &numbered_method((int32_t)method)->names))
                return true;
    }
    return true;
}

/* No handler may cover super(...). If that has no probes and throws, the constructor that called it
 * ends unseen, and only the real stack tells that from a call back. Passes the recorder's lock on.
 */
static struct recorder *drop_ended_constructors(JNIEnv *env, struct recorder *recorder,
                                                uint32_t method) {
    while (recorder && recorder->tree.current != CALL_ROOT) {
        struct call_node node = recorder->tree.nodes[recorder->tree.current];
        if (node.delegates_to == NOT_DELEGATING || is_constructor_of(method, node.delegates_to))
            break;
        recorder_unlock(recorder);
        bool has_ended = !is_on_stack(env, node.method);
        if (!(recorder = recorder_lock(own.key)) || !has_ended)
            break;
        call_tree_leave(&recorder->tree, node.depth);
    }
    return recorder;
}

static struct recorder *empty_if_full(struct recorder *recorder) {
    if (recorder->tree.count < MAX_NODES + 2 * call_tree_depth(&recorder->tree))
        return recorder;
    recorder_unlock(recorder);
    if (agent_enter()) {
        recorder_empty(own.key);
        agent_leave();
    }
    return recorder_lock(own.key);
}

jlong JNICALL times_on_enter(JNIEnv *env, jclass probes UNUSED, jint method) {
    if (!is_on || (caller_is_ignored(env) && env != calibrating_env) || !numbered_method(method))
        return 0;
    struct recorder *recorder =
        drop_ended_constructors(env, lock_own_recorder(env), (uint32_t)method);
    if (!recorder || !(recorder = empty_if_full(recorder)))
        return 0;
    struct call_tree *tree = &recorder->tree;
    call_tree_advance(tree, os_now_ns(), probe_ns);
    uint64_t token = 0;
    if (call_tree_depth(tree) < MAX_DEPTH && call_tree_enter(tree, (uint32_t)method))
        token = recorder_key_of(recorder) << DEPTH_BITS | call_tree_depth(tree);
    recorder_unlock(recorder);
    return (jlong)token;
}

static uint32_t depth_of(jlong token) {
    return (uint32_t)token & MAX_DEPTH;
}

/* NULL unless the call is still counted as under way. */
static struct recorder *lock_recorder_of(jlong token) {
    struct recorder *recorder =
        depth_of(token) ? recorder_lock((uint64_t)token >> DEPTH_BITS) : NULL;
    if (!recorder || call_tree_depth(&recorder->tree) >= depth_of(token))
        return recorder;
    recorder_unlock(recorder);
    return NULL;
}

void JNICALL times_on_exit(JNIEnv *env UNUSED, jclass probes UNUSED, jlong token) {
    struct recorder *recorder = lock_recorder_of(token);
    if (!recorder)
        return;
    call_tree_advance(&recorder->tree, os_now_ns(), probe_ns);
    call_tree_leave(&recorder->tree, depth_of(token));
    recorder_unlock(recorder);
}

/* An exception that leaves super(...) leaves the constructor that called it too. */
void JNICALL times_on_unwind(JNIEnv *env UNUSED, jclass probes UNUSED, jlong token) {
    struct recorder *recorder = lock_recorder_of(token);
    if (!recorder)
        return;
    struct call_tree *tree = &recorder->tree;
    call_tree_advance(tree, os_now_ns(), probe_ns);
    call_tree_leave(tree, depth_of(token) + 1);
    uint32_t method;
    do {
        method = tree->nodes[tree->current].method;
        call_tree_leave(tree, call_tree_depth(tree));
    } while (is_constructor_of(method, tree->nodes[tree->current].delegates_to));
    recorder_unlock(recorder);
}

void JNICALL times_on_delegate(JNIEnv *env UNUSED, jclass probes UNUSED, jlong token, jint cls) {
    struct recorder *recorder = lock_recorder_of(token);
    if (!recorder)
        return;
    call_tree_leave(&recorder->tree, depth_of(token) + 1);
    recorder->tree.nodes[recorder->tree.current].delegates_to = cls;
    recorder->tree.last_ns += probe_ns / 4; /* about what a probe takes that reads no clock */
    recorder_unlock(recorder);
}

void JNICALL times_on_delegated(JNIEnv *env, jclass probes, jlong token) {
    times_on_delegate(env, probes, token, NOT_DELEGATING);
}

/* The fastest round: by then the JIT has compiled the loop, and nothing else had the CPU. */
static uint64_t measure_call_ns(JNIEnv *env, jclass probes) {
    struct class_text text = {PROBE_CLASS, sizeof PROBE_CLASS - 1};
    jint method = number_of_method(&(struct rewrite_method){text, text, text, text});
    jmethodID calibrate = JNI(GetStaticMethodID, probes, "calibrate", "(II)V");
    uint64_t least = UINT64_MAX;
    for (uint64_t now = os_now_ns(), end = now + CALIBRATION_NS, start;
         java_succeeded(env, &(struct error){0}) && (start = now) < end;) {
        JNI(CallStaticVoidMethod, probes, calibrate, method, CALIBRATION_CALLS);
        now = os_now_ns();
        least = min_u64(least, (now - start) / CALIBRATION_CALLS);
    }
    return least == UINT64_MAX ? 0 : least;
}

void times_start(JNIEnv *env, jclass probes) {
    has_virtual_threads = java_release() >= 19;
    is_on = true;
    calibrating_env = env;
    probe_ns = (unsigned)measure_call_ns(env, probes) / 2;
    calibrating_env = NULL;
    pthread_mutex_lock(&agent.lock);
    recorders_stop(); /* those calls were not the program's */
    profile_set(&agent.profile, "probe_ns", "%u", 2 * probe_ns);
    pthread_mutex_unlock(&agent.lock);
}

void times_collect(void) {
    if (!is_on || !agent_enter())
        return;
    recorders_empty_all();
    agent_leave();
}

void times_on_thread_end(JNIEnv *env, jthread thread) {
    if (!is_on || !agent_enter())
        return;
    recorders_end_thread(threads_java_id(env, thread));
    agent_leave();
}

void times_stop(void) {
    is_on = false;
    recorders_stop();
}
