#include "agent/jvm/monitor_dump.h"

#include <inttypes.h>
#include <string.h>

#include "agent/jvm/threads.h"
#include "agent/probes/parks.h"
#include "agent/profile/encoder.h"
#include "base/os.h"
#include "base/pattern.h"
#include "format/tags.h"

#define MANAGEMENT "java/lang/management/"
#define GIVES_TEXT "()Ljava/lang/String;"

/* The JVM builds its answer on the program's heap, which must not run out for that. */
enum { HEAP_BYTES_FOR_THREAD = 16 << 10, LOCAL_REFERENCES = 32 };

struct monitor_dump {
    JNIEnv *env;
    bool with_parked;
    struct extension_lines lines;
    struct interner monitors;
    struct profile_trace *trace;
    struct error *err;
};

/* Calls a method without parameters. After a failure, the dump's calls all give 0. */
static jvalue call(struct monitor_dump *dump, jobject object, const char *name,
                   const char *descriptor) {
    JNIEnv *env = dump->env;
    jvalue result = {0};
    if (!object || error_is_set(dump->err))
        return result;
    jclass cls = JNI(GetObjectClass, object);
    jmethodID method = JNI(GetMethodID, cls, name, descriptor);
    if (method && descriptor[2] == 'J')
        result.j = JNI(CallLongMethod, object, method);
    else if (method && descriptor[2] == 'I')
        result.i = JNI(CallIntMethod, object, method);
    else if (method)
        result.l = JNI(CallObjectMethod, object, method);
    java_succeeded(env, dump->err);
    JNI(DeleteLocalRef, cls);
    return result;
}

/* To free. Empty for null. */
static char *call_for_text(struct monitor_dump *dump, jobject object, const char *name) {
    JNIEnv *env = dump->env;
    jstring string = call(dump, object, name, GIVES_TEXT).l;
    const char *text = string ? JNI(GetStringUTFChars, string, NULL) : NULL;
    char *copy = allocate_text(dump->err, "%s", text ? text : "");
    if (text)
        JNI(ReleaseStringUTFChars, string, text);
    JNI(DeleteLocalRef, string);
    return copy;
}

/* In the JVM's own spelling, to free. */
static char *class_name_of(struct monitor_dump *dump, jobject object) {
    char *name = call_for_text(dump, object, "getClassName");
    for (char *c = name; c && (c = strpbrk(c, "./")); c++)
        *c = *c == '.' ? '/' : '+';
    return name;
}

static jsize length_of(JNIEnv *env, jarray array) {
    return array ? JNI(GetArrayLength, array) : 0;
}

/* Java gives no signature. */
static uint32_t frame_of_element(struct monitor_dump *dump, jobject element) {
    AUTO_FREE char *cls = class_name_of(dump, element);
    AUTO_FREE char *method = call_for_text(dump, element, "getMethodName");
    AUTO_FREE char *source = call_for_text(dump, element, "getFileName");
    jint line = call(dump, element, "getLineNumber", "()I").i;
    line = line == -2 ? LINE_NATIVE : agent.options.lineno && line > 0 ? line : LINE_UNKNOWN;
    if (error_is_set(dump->err) || !agent_enter())
        return 0;
    uint32_t frame =
        profile_frame(&agent.profile, (struct frame_names){cls, method, "", source}, line);
    agent_leave();
    return frame;
}

static void add_stack(struct monitor_dump *dump, uint32_t thread, jobjectArray stack,
                      const char *state) {
    JNIEnv *env = dump->env;
    size_t depth = min_u64((uint64_t)length_of(env, stack), (uint64_t)agent.options.depth);
    for (size_t i = 0; i < depth; i++) {
        jobject element = JNI(GetObjectArrayElement, stack, (jsize)i);
        dump->trace->frames[i] = frame_of_element(dump, element);
        JNI(DeleteLocalRef, element);
    }
    if (!agent_enter())
        return;
    dump->trace->thread = thread;
    uint32_t trace = profile_trace(&agent.profile, dump->trace, depth);
    agent_leave();
    extension_row(&dump->lines, "thread-state", "iis", thread_serial(thread),
                  FIRST_TRACE_SERIAL + trace, state);
}

static uint32_t recorded_thread(jlong java_id) {
    uint32_t recorded = NOT_RECORDED;
    if (java_id > 0 && agent_enter()) {
        (void)threads_id_is_picked((uint64_t)java_id, &recorded);
        agent_leave();
    }
    return recorded;
}

/* Java names a monitor by its class and hash code. Where two share those, their owners differ. */
static void add_tie(struct monitor_dump *dump, uint32_t thread, const char *relation, jobject lock,
                    jlong owner_id) {
    AUTO_FREE char *cls = class_name_of(dump, lock);
    jint hash = call(dump, lock, "getIdentityHashCode", "()I").i;
    AUTO_FREE char *key =
        cls ? allocate_text(dump->err, "%s %d %" PRId64, cls, hash, (int64_t)owner_id) : NULL;
    if (!key || thread == NOT_RECORDED)
        return;
    size_t known = dump->monitors.keys.count;
    uint32_t number = interner_add(&dump->monitors, key, strlen(key), dump->err);
    uint32_t owner = number == known ? recorded_thread(owner_id) : NOT_RECORDED;
    parks_name_lock(cls);
    if (owner != NOT_RECORDED)
        extension_row(&dump->lines, "lock", "iiss", thread_serial(owner), number + 1, cls, "owns");
    if (relation)
        extension_row(&dump->lines, "lock", "iiss", thread_serial(thread), number + 1, cls,
                      relation);
}

/* NULL for a thread that is parked at something that nobody holds, as an idle one is. */
static const char *relation_to(struct monitor_dump *dump, jobject lock, const char *state,
                               jobjectArray stack, bool has_owner) {
    JNIEnv *env = dump->env;
    jobject top = length_of(env, stack) ? JNI(GetObjectArrayElement, stack, 0) : NULL;
    AUTO_FREE char *method = call_for_text(dump, top, "getMethodName");
    AUTO_FREE char *cls = class_name_of(dump, lock);
    if (!lock || !method || !cls)
        return NULL;
    if (strcmp(state, "BLOCKED") == 0)
        return "enters";
    if (strcmp(method, "park") != 0)
        return "awaits";
    bool is_lock =
        has_owner ||
        any_glob_matches("java/util/concurrent/locks/*Lock*|java/util/concurrent/Semaphore*", cls);
    return dump->with_parked && is_lock ? "enters" : NULL;
}

static void add_thread(struct monitor_dump *dump, jobject info) {
    JNIEnv *env = dump->env;
    jlong id = call(dump, info, "getThreadId", "()J").j,
          owner_id = call(dump, info, "getLockOwnerId", "()J").j;
    uint32_t thread = recorded_thread(id);
    AUTO_FREE char *state = call_for_text(
        dump, call(dump, info, "getThreadState", "()Ljava/lang/Thread$State;").l, "name");
    if (thread == NOT_RECORDED || !state)
        return;
    jobjectArray stack = call(dump, info, "getStackTrace", "()[Ljava/lang/StackTraceElement;").l;
    jobjectArray owned = call(dump, info, "getLockedMonitors", "()[L" MANAGEMENT "MonitorInfo;").l;
    jobject awaited = call(dump, info, "getLockInfo", "()L" MANAGEMENT "LockInfo;").l;
    add_stack(dump, thread, stack, state);
    const char *relation = relation_to(dump, awaited, state, stack, owner_id > 0);
    if (relation)
        add_tie(dump, thread, relation, awaited, owner_id);
    for (jsize i = 0; i < length_of(env, owned); i++) {
        jobject monitor = JNI(GetObjectArrayElement, owned, i);
        add_tie(dump, thread, NULL, monitor, id);
        JNI(DeleteLocalRef, monitor);
    }
}

static jobject call_static(struct monitor_dump *dump, const char *class_name, const char *name,
                           const char *descriptor) {
    JNIEnv *env = dump->env;
    jclass cls = JNI(FindClass, class_name);
    jmethodID method = cls ? JNI(GetStaticMethodID, cls, name, descriptor) : NULL;
    jobject result = method ? JNI(CallStaticObjectMethod, cls, method) : NULL;
    return java_succeeded(env, dump->err) ? result : NULL;
}

static bool heap_has_room(struct monitor_dump *dump, jlong threads) {
    jobject runtime = call_static(dump, "java/lang/Runtime", "getRuntime", "()Ljava/lang/Runtime;");
    jlong room =
        call(dump, runtime, "maxMemory", "()J").j - call(dump, runtime, "totalMemory", "()J").j;
    return room + call(dump, runtime, "freeMemory", "()J").j > threads * HEAP_BYTES_FOR_THREAD ||
           error_set(dump->err, ERROR_RESOURCES, "the heap is too full");
}

static jobjectArray ask_for_threads(struct monitor_dump *dump) {
    JNIEnv *env = dump->env;
    jobject bean = call_static(dump, MANAGEMENT "ManagementFactory", "getThreadMXBean",
                               "()L" MANAGEMENT "ThreadMXBean;");
    if (!bean || !heap_has_room(dump, call(dump, bean, "getThreadCount", "()I").i))
        return NULL;
    jmethodID all = JNI(GetMethodID, JNI(GetObjectClass, bean), "dumpAllThreads",
                        "(ZZ)[L" MANAGEMENT "ThreadInfo;");
    jobjectArray infos = all ? JNI(CallObjectMethod, bean, all, JNI_TRUE, JNI_FALSE) : NULL;
    return java_succeeded(env, dump->err) ? infos : NULL;
}

static void store(struct monitor_dump *dump, uint64_t time_ms) {
    const byte_vec *text = &dump->lines.text.bytes;
    error_forward(dump->err, &dump->lines.text.error);
    char *lines = error_is_set(dump->err)
                      ? NULL
                      : allocate_text(dump->err, "%.*s", (int)text->count, text->items);
    if (!lines || !agent_enter()) {
        free(lines);
        return;
    }
    free(agent.profile.monitor_dump);
    agent.profile.monitor_dump = lines;
    agent.profile.monitor_dump_count++;
    profile_set(&agent.profile, "monitor_dump_ms", "%" PRIu64, time_ms);
    agent_leave();
}

bool monitor_dump_take(JNIEnv *env, bool with_parked, struct error *err) {
    AUTO_FREE struct profile_trace *trace =
        allocate((size_t)(agent.options.depth + 2) * sizeof(uint32_t), err);
    struct monitor_dump dump = {env, with_parked, .trace = trace, .err = err};
    jobjectArray infos = trace ? ask_for_threads(&dump) : NULL;
    uint64_t time_ms = os_date_ms();
    extension_row(&dump.lines, "locks-begin", "i", 0);
    for (jsize i = 0; i < length_of(env, infos) && !error_is_set(err); i++) {
        if (JNI(PushLocalFrame, LOCAL_REFERENCES) == JNI_OK) {
            add_thread(&dump, JNI(GetObjectArrayElement, infos, i));
            JNI(PopLocalFrame, NULL);
        }
        java_succeeded(env, err);
    }
    JNI(DeleteLocalRef, infos); /* or a heap dump would show them */
    store(&dump, time_ms);
    extension_lines_free(&dump.lines);
    interner_free(&dump.monitors);
    return !error_is_set(err);
}
