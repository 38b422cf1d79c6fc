#include "agent/probes/choose.h"

#include <string.h>

#include "base/pattern.h"

static bool is_jdk_loader(JNIEnv *env, jobject loader) {
    if (!loader)
        return true;
    jclass cls = JNI(GetObjectClass, loader);
    AUTO_JVMTI char *name = java_class_name(cls);
    JNI(DeleteLocalRef, cls);
    return name && (strcmp(name, "jdk/internal/loader/ClassLoaders$PlatformClassLoader") == 0 ||
                    strcmp(name, "sun/misc/Launcher$ExtClassLoader") == 0);
}

/* The JDK's tools and proxies are in the program's loaders. */
static const char jdk_packages[] =
    "jdk|sun|com.sun.tools|com.sun.source|com.sun.jdi|com.sun.jarsigner|com.sun.proxy";

/* Glue that the JDK generates. It is no code of anyone's, and most JVMs hide it from agents. */
static const char glue[] = "*$$Lambda*|java.lang.invoke.LambdaForm$*|sun.reflect.Generated*|"
                           "jdk.internal.reflect.Generated*|java.lang.HprofProbe";

bool class_is_chosen(JNIEnv *env, const struct class_patterns *patterns, const char *name,
                     jobject loader) {
    if (!patterns->include[0] && is_jdk_loader(env, loader))
        return false;
    AUTO_FREE char *dotted = strdup(name);
    for (char *slash = dotted; slash && (slash = strchr(slash, '/'));)
        *slash = '.';
    return dotted &&
           (patterns->include[0] ? any_class_pattern_matches(patterns->include, dotted)
                                 : !any_class_pattern_matches(jdk_packages, dotted)) &&
           !any_class_pattern_matches(patterns->exclude, dotted) &&
           !any_class_pattern_matches(glue, dotted);
}

const char *class_is_unsafe(const char *name) {
    return any_glob_matches("java/lang/VirtualThread*|jdk/internal/vm/Continuation", name)
               ? "its calls begin on one thread and end on another"
               : NULL;
}
