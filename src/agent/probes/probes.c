#include "agent/probes/probes.h"

#include "agent/probes/allocations.h"
#include "agent/probes/caller.h"
#include "agent/probes/parks.h"
#include "agent/probes/times.h"
#include "agent/rewrite/rewrite.h"

static jclass probe_class, class_class;
static _Thread_local jclass unlinked;
static jmethodID for_name, for_name_as;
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
    NATIVE("parking", "(Ljava/lang/Object;)J", parks_on_parking),
    NATIVE("parked", "(J)V", parks_on_parked),
};

static bool find_for_name(JNIEnv *env) {
    jclass cls = JNI(FindClass, "java/lang/Class");
    for_name = cls ? JNI(GetStaticMethodID, cls, "forName",
                         "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;")
                   : NULL;
    jstring name = for_name ? JNI(NewStringUTF, "java.lang.HprofProbe") : NULL;
    return name && (probe_name = JNI(NewGlobalRef, name)) && (class_class = JNI(NewGlobalRef, cls));
}

/* The one behind Class.forName, which takes the caller. A JDK may lack it. */
static void find_for_name_as(JNIEnv *env) {
    for_name_as =
        JNI(GetStaticMethodID, class_class, "forName0",
            "(Ljava/lang/String;ZLjava/lang/ClassLoader;Ljava/lang/Class;)Ljava/lang/Class;");
    java_succeeded(env, &(struct error){0});
}

void probes_on_prepare(JNIEnv *env, jclass cls) {
    if (unlinked && JNI(IsSameObject, cls, unlinked) &&
        JNI(RegisterNatives, cls, natives, COUNT_OF(natives)) == JNI_OK)
        probe_class = JNI(NewGlobalRef, cls);
}

/* From JDK 14, registering the natives of a class in java.base prints a warning on the program's
 * stdout, unless the JDK's own code is on the stack. It is while Class.forName prepares the class.
 */
static void link_natives(JNIEnv *env, jclass cls) {
    jthread own = NULL;
    if (!JVMTI(GetCurrentThread, &own) ||
        !JVMTI(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_CLASS_PREPARE, own))
        return;
    unlinked = JNI(NewGlobalRef, cls); /* the event has a frame of its own */
    JNI(CallStaticObjectMethod, class_class, for_name, probe_name, JNI_TRUE, NULL);
    (void)(*env)->ExceptionCheck(env); /* the caller reports it, but -Xcheck:jni asks now */
    JNI(DeleteGlobalRef, unlinked);
    unlinked = NULL;
    (void)JVMTI(SetEventNotificationMode, JVMTI_DISABLE, JVMTI_EVENT_CLASS_PREPARE, own);
}

jclass probes_define(JNIEnv *env, struct error *err) {
    if (probe_class)
        return probe_class;
    size_t size = 0;
    AUTO_FREE uint8_t *bytes = probe_class_file(&size);
    jclass cls = bytes && find_for_name(env)
                     ? JNI(DefineClass, PROBE_CLASS, NULL, (const jbyte *)bytes, (jsize)size)
                     : NULL;
    if (cls)
        link_natives(env, cls);
    struct error cause = {0};
    if (java_succeeded(env, &cause) && probe_class) {
        find_for_name_as(env);
        caller_prepare(env);
        return probe_class;
    }
    error_record(err, ERROR_INPUT, "cannot load the probes%s%s", cause.message[0] ? ": " : "",
                 cause.message);
    return NULL;
}

/* The JVM remembers the answer, so the probes never run a loader. */
bool probes_are_visible(JNIEnv *env, jobject loader) {
    if (!loader)
        return true;
    bool was_muted = caller_is_muted;
    caller_is_muted = true;
    jobject found =
        JNI(CallStaticObjectMethod, class_class, for_name, probe_name, JNI_FALSE, loader);
    bool is_visible =
        java_succeeded(env, &(struct error){0}) && JNI(IsSameObject, found, probe_class);
    caller_is_muted = was_muted;
    JNI(DeleteLocalRef, found);
    return is_visible;
}

/* The JVM asks a security manager once for each protection domain whether it may use the probes.
 * If the manager had probes by then, it would be asked about those, without end. */
void probes_admit(JNIEnv *env, jclass cls, jobject loader) {
    if (!loader || !for_name_as)
        return;
    jobject found =
        JNI(CallStaticObjectMethod, class_class, for_name_as, probe_name, JNI_FALSE, loader, cls);
    java_succeeded(env, &(struct error){0});
    JNI(DeleteLocalRef, found);
}
