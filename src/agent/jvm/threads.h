/* The Java threads that are alive, and which of them are sampled. */
#pragma once

#include "agent/jvm/agent.h"

/* These are reused but never freed, because a round of polling keeps them without the lock. */
struct live_thread {
    JNIEnv *env;       /* NULL for a thread that started before the recording */
    int os_id;         /* or 0 */
    uint32_t recorded; /* in the profile, or NOT_RECORDED */
    jweak ref;
    uint64_t java_id, name_hash;
    bool is_virtual, is_picked, is_event_thread, is_new;
    struct poll_state {
        uint64_t counted_ns; /* the wall or CPU time that its samples account for */
        jlong cpu_ns;
        jint jvmti_state;
        uint32_t trace;
        enum thread_state state;
        bool is_known;
    } poll;
    struct live_thread *next_free;
};

typedef VEC(struct live_thread *) thread_vec;

/* Without the lock. */
bool threads_start(JNIEnv *env, struct error *err);
void JNICALL threads_on_start(jvmtiEnv *jvmti, JNIEnv *env, jthread thread);
void JNICALL threads_on_virtual_start(jvmtiEnv *jvmti, JNIEnv *env, jthread thread);
void JNICALL threads_on_end(jvmtiEnv *jvmti, JNIEnv *env, jthread thread);
/* Call this in the thread that ends the JVM. */
void threads_on_exit(JNIEnv *env);
/* Threads get renamed, so this reads the names again: those of the new threads, and of `others`
 * more, which take turns. */
void threads_refresh(JNIEnv *env, size_t others);
/* A later rule overrides an earlier one. Returns how many live threads match. */
size_t threads_pick(JNIEnv *env, const char *globs, bool picked);
uint64_t threads_java_id(JNIEnv *env, jthread thread);
/* Whether it matters to an event which thread it is in. If not, it may give NULL for that. */
bool threads_differ(void);

/* The rest need the lock. */
void threads_stop(JNIEnv *env);
const thread_vec *threads_alive(void);
/* The JVM reports the end of the thread that exits, but a dump still has it. NULL until then. */
jweak threads_exiting(uint32_t *recorded);
/* For an event in `thread`: whether it is sampled, and its number in the profile. */
bool threads_is_picked(JNIEnv *env, jthread thread, uint32_t *recorded);
bool threads_id_is_picked(uint64_t java_id, uint32_t *recorded);
/* For the markers of threads that are not Java's, such as <gc>. */
bool threads_marker_is_picked(const char *marker);
bool threads_none_was_picked(void);
