#include "agent/walk/chunk_touch.h"

#include "agent/jvm/agent.h"

#define CONTINUATION "jdk/internal/vm/Continuation"
#define CHUNK "jdk/internal/vm/StackChunk"

enum { MAX_CHUNKS = 4096 };

static jfieldID field_of(JNIEnv *env, const char *type, const char *name, const char *signature) {
    jclass cls = JNI(FindClass, type);
    jfieldID field = cls ? JNI(GetFieldID, cls, name, signature) : NULL;
    java_succeeded(env, &(struct error){0});
    JNI(DeleteLocalRef, cls);
    return field;
}

/* Takes `object`. */
static jobject follow(JNIEnv *env, jobject object, jfieldID field) {
    jobject target = object && field ? JNI(GetObjectField, object, field) : NULL;
    JNI(DeleteLocalRef, object);
    return target;
}

void chunk_touch_all(JNIEnv *env) {
    jfieldID running = field_of(env, "java/lang/Thread", "cont", "L" CONTINUATION ";");
    jfieldID tail = field_of(env, CONTINUATION, "tail", "L" CHUNK ";");
    jfieldID parent = field_of(env, CHUNK, "parent", "L" CHUNK ";");
    AUTO_JVMTI jthread *carriers = NULL;
    jint count = java_all_threads(env, &carriers);
    for (jint i = 0; i < count; i++) {
        jobject chunk = follow(env, follow(env, carriers[i], running), tail);
        for (int hops = 0; chunk; hops++)
            chunk = follow(env, chunk, hops < MAX_CHUNKS ? parent : NULL);
    }
}
