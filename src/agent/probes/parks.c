#include "agent/probes/parks.h"

#include <string.h>

#include "agent/jvm/classes.h"
#include "agent/jvm/threads.h"
#include "agent/jvm/waits.h"
#include "agent/probes/caller.h"
#include "base/os.h"
#include "base/pattern.h"

#define LOCKS "java/util/concurrent/locks/"
#define LOCK_CODE LOCKS "*|java/util/concurrent/Semaphore*"
/* Jetty's spare threads wait for work at a semaphore. */
#define IDLERS "*ReservedThreadExecutor$*"

/* The most frames between a program's call of a lock and the probe. */
enum { LOCK_FRAMES = 8 };

bool parks_are_in(const char *class_name) {
    return any_glob_matches(LOCKS "AbstractQueuedSynchronizer|" LOCKS
                                  "AbstractQueuedLongSynchronizer|" LOCKS "StampedLock",
                            class_name);
}

void parks_name_lock(char *class_name) {
    if (any_glob_matches("*$Sync|*$FairSync|*$NonfairSync", class_name))
        *strrchr(class_name, '$') = '\0';
}

static bool frame_is_in(JNIEnv *env, jvmtiFrameInfo frame, const char *classes) {
    const struct profile *profile = &agent.profile;
    uint32_t cls = profile_method_of(profile, frame_of(env, frame, true))->cls;
    return any_glob_matches(classes, profile_class_name(profile, cls));
}

/* The stack begins at the method that asked for the lock, as it does for `synchronized`. */
static wait_token begin_at_caller(JNIEnv *env, struct stack stack, const char *lock_class,
                                  uint64_t start) {
    for (; stack.depth > 1 && frame_is_in(env, *stack.frames, LOCK_CODE); stack.depth--)
        stack.frames++;
    return frame_is_in(env, *stack.frames, IDLERS)
               ? 0
               : waits_begin(trace_of_stack(env, stack), lock_class, start);
}

static wait_token begin_wait(JNIEnv *env, const char *lock_class, uint64_t start) {
    jint wanted = (jint)agent.options.depth + LOCK_FRAMES;
    AUTO_FREE jvmtiFrameInfo *frames = malloc((size_t)wanted * sizeof *frames);
    jint depth = frames ? caller_take_stack(env, 1, wanted, frames) : 0;
    jthread thread = NULL;
    if (!depth || (threads_differ() && !JVMTI(GetCurrentThread, &thread)) || !agent_enter())
        return 0;
    struct stack stack = {frames, (size_t)depth, .is_own = true};
    bool counts =
        agent.profile.settings.has_monitors && threads_is_picked(env, thread, &stack.thread);
    wait_token token = counts ? begin_at_caller(env, stack, lock_class, start) : 0;
    agent_leave();
    return token;
}

/* Nobody holds a latch: those at one wait for an event. */
jlong JNICALL parks_on_parking(JNIEnv *env, jclass probes UNUSED, jobject lock) {
    uint64_t start = os_now_ns();
    AUTO_JVMTI char *name =
        caller_is_ignored(env) ? NULL : java_class_name(JNI(GetObjectClass, lock));
    if (!name)
        return 0;
    parks_name_lock(name);
    return strcmp(name, "java/util/concurrent/CountDownLatch") == 0
               ? 0
               : (jlong)begin_wait(env, name, start);
}

void JNICALL parks_on_parked(JNIEnv *env UNUSED, jclass probes UNUSED, jlong token) {
    uint64_t end = os_now_ns();
    if (!token || !agent_enter())
        return;
    waits_end((wait_token)token, end);
    agent_leave();
}
