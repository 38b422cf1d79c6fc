#include "agent/probes/caller.h"

_Thread_local bool caller_is_muted;
static jfieldID continuation_field; /* of a thread; NULL where a stack is always safe to take */

void caller_prepare(JNIEnv *env) {
    jclass cls =
        java_release() >= 19 && java_release() < 25 ? JNI(FindClass, "java/lang/Thread") : NULL;
    continuation_field =
        cls ? JNI(GetFieldID, cls, "cont", "Ljdk/internal/vm/Continuation;") : NULL;
    java_succeeded(env, &(struct error){0});
}

/* Java code can run while a virtual thread unmounts, as it does for -Djdk.tracePinnedThreads. To
 * JVMTI the current thread is then the carrier, which still holds the continuation. */
static bool is_unmounting(JNIEnv *env) {
    jthread thread = NULL;
    if (!continuation_field || !JVMTI(GetCurrentThread, &thread) || !thread)
        return false;
    jobject continuation = JNI(GetObjectField, thread, continuation_field);
    bool holds_one = continuation != NULL;
    JNI(DeleteLocalRef, continuation);
    JNI(DeleteLocalRef, thread);
    return holds_one;
}

/* Before JDK 25, JVMTI would wait for the unmounting to end, and so for ever. */
jint caller_take_stack(JNIEnv *env, jint start, jint wanted, jvmtiFrameInfo *frames) {
    jint count = 0;
    return !is_unmounting(env) && JVMTI(GetStackTrace, NULL, start, wanted, frames, &count) ? count
                                                                                            : 0;
}
