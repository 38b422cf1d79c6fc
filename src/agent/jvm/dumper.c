#include "agent/jvm/dumper.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agent/host/host.h"
#include "agent/jvm/hotspot.h"
#include "agent/jvm/sites.h"
#include "agent/jvm/survivors.h"
#include "agent/jvm/threads.h"
#include "base/os.h"

enum { BALLAST_PIECES = 3, LEAST_BALLAST_BYTES = 1 << 20, SETTLE_US = 100000, STUCK_POLLS = 5 };

static atomic_bool awaits_collector;

static struct {
    jobject bean;
    jmethodID dump;
    /* Even the call of the dumper needs a little heap. With oom=y, these are let go to make room.
     */
    jobject ballast[BALLAST_PIECES];
} dumper;

static jobject find_bean(JNIEnv *env) {
    jclass kind = JNI(FindClass, "com/sun/management/HotSpotDiagnosticMXBean");
    jclass factory = kind ? JNI(FindClass, "java/lang/management/ManagementFactory") : NULL;
    jmethodID get = factory ? JNI(GetStaticMethodID, factory, "getPlatformMXBean",
                                  "(Ljava/lang/Class;)Ljava/lang/management/PlatformManagedObject;")
                            : NULL;
    return get ? JNI(CallStaticObjectMethod, factory, get, kind) : NULL;
}

/* The native method behind dumpHeap runs no Java code, so it needs the least heap. */
static jmethodID find_method(JNIEnv *env, jobject bean) {
    jclass cls = JNI(GetObjectClass, bean);
    jmethodID method = JNI(GetMethodID, cls, "dumpHeap0", "(Ljava/lang/String;Z)V");
    return java_succeeded(env, &(struct error){0})
               ? method
               : JNI(GetMethodID, cls, "dumpHeap", "(Ljava/lang/String;Z)V");
}

static bool call_dumper(JNIEnv *env, const char *path, bool live, struct error *err) {
    jstring name = JNI(NewStringUTF, path);
    if (name)
        JNI(CallVoidMethod, dumper.bean, dumper.dump, name, (jboolean)live);
    return java_succeeded(env, err);
}

static size_t size_flag(const char *name) {
    const size_t *value = hotspot_flag(name);
    return value ? *value : 0;
}

/* G1 and ZGC can use freed space only in whole regions, so a piece must be large enough to get its
 * own. In ZGC, smaller ones share a region of up to 32 MiB. */
static size_t ballast_bytes(void) {
    enum { HEADROOM = 1024, MOST_SHARED_IN_ZGC = 4 << 20 };
    size_t bytes = LEAST_BALLAST_BYTES;
    if (hotspot_flag_is_on("UseG1GC"))
        bytes = max_u64(bytes, size_flag("G1HeapRegionSize"));
    if (!hotspot_flag_is_on("UseZGC"))
        return bytes - HEADROOM;
    size_t shared = java_release() < 14 ? MOST_SHARED_IN_ZGC : size_flag("MaxHeapSize") / 256;
    return max_u64(bytes, min_u64(shared, MOST_SHARED_IN_ZGC)) + HEADROOM;
}

static void add_ballast(JNIEnv *env) {
    jsize bytes = (jsize)ballast_bytes();
    for (size_t i = 0; i < BALLAST_PIECES; i++) {
        jobject piece = JNI(NewByteArray, bytes);
        if (java_succeeded(env, &(struct error){0}))
            dumper.ballast[i] = JNI(NewGlobalRef, piece);
    }
    call_dumper(env, "/", false, &(struct error){0}); /* it fails, but links the native method */
}

bool dumper_start(JNIEnv *env, struct error *err) {
    if (dumper.bean)
        return true;
    struct error cause = {0};
    jobject bean = find_bean(env);
    if (java_succeeded(env, &cause) && bean)
        dumper.dump = find_method(env, bean);
    if (!java_succeeded(env, &cause) || !bean || !dumper.dump)
        return error_set(err, ERROR_INPUT, "a heap dump needs the module jdk.management (%s)",
                         cause.message);
    dumper.bean = JNI(NewGlobalRef, bean);
    if (agent.options.oom)
        add_ballast(env);
    return true;
}

/* False if there is none left. */
static bool drop_ballast(JNIEnv *env) {
    for (size_t i = 0; i < BALLAST_PIECES; i++) {
        if (dumper.ballast[i]) {
            JNI(DeleteGlobalRef, dumper.ballast[i]);
            dumper.ballast[i] = NULL;
            return true;
        }
    }
    return false;
}

void dumper_stop(JNIEnv *env) {
    while (drop_ballast(env))
        continue;
    JNI(DeleteGlobalRef, dumper.bean);
    memset(&dumper, 0, sizeof dumper);
}

/* Any other has threads of its own, which stop before the agent hears of the exit. A request that
 * they have not answered by then waits for ever. */
static bool collector_outlasts_exit(void) {
    return hotspot_flag_is_on("UseG1GC") || hotspot_flag_is_on("UseParallelGC") ||
           hotspot_flag_is_on("UseSerialGC");
}

bool collect_garbage(void) {
    bool is_safe = collector_outlasts_exit();
    awaits_collector =
        !is_safe; /* before the look at `jvm_is_ending`, so that one sees the other */
    bool collected = (is_safe || !agent.jvm_is_ending) &&
                     (*agent.jvmti)->ForceGarbageCollection(agent.jvmti) == JVMTI_ERROR_NONE;
    awaits_collector = false;
    return collected;
}

bool collection_is_stuck(void) {
    for (int i = 0; i < STUCK_POLLS && awaits_collector; i++)
        usleep(SETTLE_US);
    return awaits_collector;
}

struct attempt {
    marker_vec markers;
    u32_vec threads; /* in the profile; the first markers are theirs */
};

static void mark_thread(JNIEnv *env, struct attempt *attempt, jweak thread, uint32_t recorded) {
    if (thread && recorded != NOT_RECORDED &&
        VEC_RESERVE(attempt->threads, 1, &(struct error){0}) &&
        mark_object(env, &attempt->markers, thread, 0))
        attempt->threads.items[attempt->threads.count++] = recorded;
}

static void mark_objects(JNIEnv *env, struct attempt *attempt) {
    if (!agent_enter())
        return;
    const thread_vec *alive = threads_alive();
    for (size_t i = 0; i < alive->count; i++)
        mark_thread(env, attempt, alive->items[i]->ref, alive->items[i]->recorded);
    uint32_t recorded;
    jweak exiting = threads_exiting(&recorded);
    mark_thread(env, attempt, exiting, recorded);
    survivors_mark(env, &attempt->markers);
    agent_leave();
}

static void free_attempt(struct attempt *attempt) {
    VEC_FREE(attempt->markers);
    VEC_FREE(attempt->threads);
}

/* A marker would keep its object through the dumper's own collection, so with samples that comes
 * first. So does a collection that may get stuck. */
static bool dump_once(JNIEnv *env, const char *path, struct attempt *attempt, struct error *err) {
    bool collects_first = agent.profile.settings.has_sites || !collector_outlasts_exit();
    if (collects_first && collect_garbage())
        sites_refresh(env, true);
    mark_objects(env, attempt);
    size_t own = attempt->markers.count;
    for (size_t i = 0; i < BALLAST_PIECES; i++) /* what is left must not look like the program's */
        if (dumper.ballast[i])
            (void)VEC_PUSH(attempt->markers, &(struct error){0},
                           (struct marker){(uintptr_t)dumper.ballast[i]});
    bool ok = call_dumper(env, path, !collects_first, err);
    for (size_t i = 0; i < own; i++) // NOLINTNEXTLINE(performance-no-int-to-ptr)
        JNI(DeleteGlobalRef, (jobject)attempt->markers.items[i].handle);
    return ok;
}

/* Other threads may take the room first. Then they run out too, and wait in the agent. */
static bool dump_with_retries(JNIEnv *env, const char *path, enum dump_cause cause,
                              struct attempt *attempt, struct error *err) {
    if (cause == DUMP_OUT_OF_MEMORY)
        drop_ballast(env);
    for (unsigned settle_us = SETTLE_US; !dump_once(env, path, attempt, err); settle_us *= 5) {
        if (cause != DUMP_OUT_OF_MEMORY || err->kind != ERROR_RESOURCES ||
            !dumper.ballast[BALLAST_PIECES - 1])
            return false;
        usleep(settle_us);
        drop_ballast(env);
        free_attempt(attempt);
        *err = (struct error){0};
    }
    return true;
}

static struct dump_layout read_layout(void) {
    const int *alignment = hotspot_flag("ObjectAlignmentInBytes");
    /* Where the flag is gone, class pointers are always compressed. */
    const bool *has_narrow_classes = hotspot_flag("UseCompressedClassPointers");
    bool is_narrow =
        has_narrow_classes ? *has_narrow_classes : hotspot_flag("UseCompactObjectHeaders") != NULL;
    unsigned header = hotspot_flag_is_on("UseCompactObjectHeaders") ? 8 : is_narrow ? 12 : 16;
    return (struct dump_layout){header, hotspot_flag_is_on("UseCompressedOops") ? 4 : 8,
                                header == 16 ? 24 : header + 4,
                                alignment ? (unsigned)*alignment : 8};
}

static void set_thread_objects(const struct attempt *attempt) {
    pthread_mutex_lock(&agent.lock);
    for (size_t i = 0; i < agent.profile.threads.count; i++)
        agent.profile.threads.items[i].object_id = 0;
    for (size_t i = 0; i < attempt->threads.count; i++)
        agent.profile.threads.items[attempt->threads.items[i]].object_id =
            attempt->markers.items[i].object_id;
    pthread_mutex_unlock(&agent.lock);
}

static bool merge(const char *path, struct attempt *attempt, struct output *output,
                  struct error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    CLEANUP(dump_close) struct dump dump = {.layout = read_layout()};
    bool ok = dump_open(&dump, fd, err) &&
              dump_find_markers(&dump, attempt->markers.items, attempt->markers.count, err);
    close(fd);
    if (ok)
        set_thread_objects(attempt);
    return ok && output_report(output, &dump, err);
}

/* If it cannot be merged, say for want of disk, the JVM's own file is still worth having. One
 * that is cut short has filled the disk, which the program needs more. */
static bool dump_into(JNIEnv *env, const char *folder_name, int folder, struct output *output,
                      enum dump_cause cause, struct error *err) {
    char name[64], path[PATH_MAX];
    snprintf(name, sizeof name, "heap-%d-%" PRIu64 ".hprof", getpid(), os_date_ms());
    os_path_in_folder(folder, name, path, sizeof path);
    CLEANUP(free_attempt) struct attempt attempt = {0};
    bool is_whole = dump_with_retries(env, path, cause, &attempt, err);
    bool ok = is_whole && merge(path, &attempt, output, err);
    if (ok || !is_whole)
        unlink(path);
    else
        agent_say("what the JVM dumped is left in %s%s", folder_name, name);
    return ok;
}

bool dumper_report(JNIEnv *env, struct output *output, enum dump_cause cause, struct error *err) {
    AUTO_FREE char *folder_name = output_dump_folder(output, err);
    if (!folder_name || !dumper_start(env, err))
        return false;
    int folder = open(folder_name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return error_errno(err, "cannot open %s", folder_name);
    bool ok = dump_into(env, folder_name, folder, output, cause, err);
    close(folder);
    return ok;
}
