#include "agent/probes/probes.h"

#include "agent/probes/allocations.h"
#include "agent/probes/times.h"
#include "agent/rewrite/rewrite.h"

_Thread_local bool probes_are_muted;

static jclass probe_class, class_class;
static jmethodID for_name;
static jstring probe_name;

#define NATIVE(name, descriptor, function)                                                         \
    { (char *)(name), (char *)(descriptor), (void *)(function) }

static const JNINativeMethod natives[] = {
    NATIVE("enter", "(I)J", times_on_enter),
    NATIVE("exit", "(J)V", times_on_exit),
    NATIVE("unwind", "(J)V", times_on_unwind),
    NATIVE("delegate", "(JI)V", times_on_delegate),
    NATIVE("delegated", "(J)V", times_on_delegated),
    NATIVE("allocated", "(Ljava/lang/Object;)V", allocations_on_new),
    NATIVE("allocatedArrays", "(Ljava/lang/Object;)V", allocations_on_arrays),
    NATIVE("cloned", "(Ljava/lang/Object;)V", allocations_on_clone),
    NATIVE("constructed", "(Ljava/lang/Object;I)V", allocations_on_constructed),
};

static bool find_for_name(JNIEnv *env) {
    jclass cls = JNI(FindClass, "java/lang/Class");
    for_name = cls ? JNI(GetStaticMethodID, cls, "forName",
                         "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;")
                   : NULL;
    jstring name = for_name ? JNI(NewStringUTF, "java.lang.HprofProbe") : NULL;
    return name && (probe_name = JNI(NewGlobalRef, name)) && (class_class = JNI(NewGlobalRef, cls));
}

jclass probes_define(JNIEnv *env, struct error *err) {
    if (probe_class)
        return probe_class;
    size_t size = 0;
    AUTO_FREE uint8_t *bytes = probe_class_file(&size);
    jclass cls = bytes && find_for_name(env)
                     ? JNI(DefineClass, PROBE_CLASS, NULL, (const jbyte *)bytes, (jsize)size)
                     : NULL;
    /* Looking up a method initialises the class, which must not be left to the first probe. */
    if (cls && JNI(RegisterNatives, cls, natives, COUNT_OF(natives)) == JNI_OK &&
        JNI(GetStaticMethodID, cls, natives[0].name, natives[0].signature))
        probe_class = JNI(NewGlobalRef, cls);
    if (java_succeeded(env, err) && !probe_class)
        error_no_memory(err);
    return probe_class;
}

/* The JVM remembers the answer, so the probes never run a loader. */
bool probes_are_visible(JNIEnv *env, jobject loader) {
    if (!loader)
        return true;
    bool was_muted = probes_are_muted;
    probes_are_muted = true;
    jobject found =
        JNI(CallStaticObjectMethod, class_class, for_name, probe_name, JNI_FALSE, loader);
    bool is_visible =
        java_succeeded(env, &(struct error){0}) && JNI(IsSameObject, found, probe_class);
    probes_are_muted = was_muted;
    JNI(DeleteLocalRef, found);
    return is_visible;
}
