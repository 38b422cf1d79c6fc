#include "agent/walk/chunk_layout.h"

#include <string.h>

#include "agent/jvm/hotspot.h"
#include "agent/walk/memory_sigsafe.h"

struct chunk_layout chunk_layout;

/* Each call into Java does nothing once one has failed. */
struct asker {
    JNIEnv *env;
    jobject unsafe;
    struct error err;
};

static bool is_fine(struct asker *asker) {
    return java_succeeded(asker->env, &asker->err) && !error_is_set(&asker->err);
}

static jmethodID method_of(struct asker *asker, jobject object, const char *name,
                           const char *signature) {
    JNIEnv *env = asker->env;
    jmethodID method =
        is_fine(asker) ? JNI(GetMethodID, JNI(GetObjectClass, object), name, signature) : NULL;
    return is_fine(asker) ? method : NULL;
}

static jstring string_of(struct asker *asker, const char *text) {
    JNIEnv *env = asker->env;
    return is_fine(asker) ? JNI(NewStringUTF, text) : NULL;
}

static jobject find_unsafe(struct asker *asker) {
    JNIEnv *env = asker->env;
    jclass cls = JNI(FindClass, "jdk/internal/misc/Unsafe");
    jfieldID field = is_fine(asker)
                         ? JNI(GetStaticFieldID, cls, "theUnsafe", "Ljdk/internal/misc/Unsafe;")
                         : NULL;
    return is_fine(asker) ? JNI(GetStaticObjectField, cls, field) : NULL;
}

/* Unlike FindClass, this runs no initialiser. Asking for its constructors prepares it. */
static jclass load_class(struct asker *asker, const char *name) {
    JNIEnv *env = asker->env;
    jclass classes = is_fine(asker) ? JNI(FindClass, "java/lang/Class") : NULL;
    jmethodID list = method_of(asker, classes, "getDeclaredConstructors0",
                               "(Z)[Ljava/lang/reflect/Constructor;");
    jmethodID load = list ? JNI(GetStaticMethodID, classes, "forName",
                                "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;")
                          : NULL;
    jstring text = string_of(asker, name);
    jclass cls =
        is_fine(asker) ? JNI(CallStaticObjectMethod, classes, load, text, JNI_FALSE, NULL) : NULL;
    if (is_fine(asker))
        JNI(CallObjectMethod, cls, list, JNI_TRUE);
    return is_fine(asker) ? cls : NULL;
}

static int field_offset(struct asker *asker, jclass cls, const char *name) {
    JNIEnv *env = asker->env;
    jmethodID ask = method_of(asker, asker->unsafe, "objectFieldOffset",
                              "(Ljava/lang/Class;Ljava/lang/String;)J");
    jstring text = string_of(asker, name);
    return is_fine(asker) ? (int)JNI(CallLongMethod, asker->unsafe, ask, cls, text) : ABSENT;
}

/* A chunk's frames follow its fields, some of which Java does not see. */
static int instance_size(struct asker *asker, jclass cls) {
    JNIEnv *env = asker->env;
    const int *klass_at = hotspot_static("java_lang_Class", "_klass_offset");
    int size_at = (int)hotspot_offset("Klass", "_layout_helper");
    jmethodID get = method_of(asker, asker->unsafe, "getLong", "(Ljava/lang/Object;J)J");
    if (!get || !klass_at || size_at == ABSENT)
        return ABSENT;
    jlong klass = JNI(CallLongMethod, asker->unsafe, get, cls, (jlong)*klass_at);
    return is_fine(asker) ? (int)trusted_word((uint64_t)klass, size_at) & ~7 : ABSENT;
}

static jmethodID method_named(jclass cls, const char *wanted) {
    AUTO_JVMTI jmethodID *methods = NULL;
    jint count = 0;
    (void)JVMTI(GetClassMethods, cls, &count, &methods);
    for (jint i = 0; i < count; i++) {
        AUTO_JVMTI char *name = NULL;
        if (JVMTI(GetMethodName, methods[i], &name, NULL, NULL) && strcmp(name, wanted) == 0)
            return methods[i];
    }
    return NULL;
}

static bool find_classes(JNIEnv *env) {
    struct asker asker = {env};
    asker.unsafe = find_unsafe(&asker);
    jclass continuation = load_class(&asker, "jdk.internal.vm.Continuation");
    jclass chunk = load_class(&asker, "jdk.internal.vm.StackChunk");
    chunk_layout.tail = field_offset(&asker, continuation, "tail");
    chunk_layout.parent = field_offset(&asker, chunk, "parent");
    chunk_layout.sp = field_offset(&asker, chunk, "sp");
    chunk_layout.bottom = field_offset(&asker, chunk, "bottom");
    chunk_layout.frames = instance_size(&asker, chunk);
    return is_fine(&asker) && chunk_layout.frames > 0 &&
           (chunk_layout.entrance = method_named(continuation, "enterSpecial")) &&
           (chunk_layout.yield = method_named(continuation, "yield0"));
}

/* ZGC lists the addresses of its variables in a structure. */
static uint64_t zgc_variable(const char *type, const char *name) {
    const uint64_t *instance = hotspot_static(type, "_instance_p");
    int field = (int)hotspot_offset(type, name);
    return instance && *instance && field != ABSENT ? trusted_word(*instance, field) : 0;
}

static bool find_colours(void) {
    if (hotspot_flag("ZGenerational") && !hotspot_flag_is_on("ZGenerational"))
        return (chunk_layout.bad_colours =
                    zgc_variable("XGlobalsForVMStructs", "_XAddressBadMask"));
    chunk_layout.bad_colours = zgc_variable("ZGlobalsForVMStructs", "_ZPointerLoadBadMask");
    chunk_layout.colour_shift = zgc_variable("ZGlobalsForVMStructs", "_ZPointerLoadShift");
    return chunk_layout.bad_colours && chunk_layout.colour_shift;
}

static const void *either_static(const char *type, const char *field, const char *older) {
    const void *address = hotspot_static(type, field);
    return address ? address : hotspot_static(type, older);
}

static bool find_heap(void) {
    const uint64_t *heap = hotspot_static("Universe", "_collectedHeap");
    const uint64_t *base = either_static("CompressedOops", "_base", "_narrow_oop._base");
    const unsigned *shift = either_static("CompressedOops", "_shift", "_narrow_oop._shift");
    if (!heap || !base || !shift)
        return false;
    int paused = (int)hotspot_offset("CollectedHeap", "_is_stw_gc_active");
    chunk_layout.heap = *heap;
    chunk_layout.heap_is_paused =
        paused != ABSENT ? paused : (int)hotspot_offset("CollectedHeap", "_is_gc_active");
    chunk_layout.heap_collections = (int)hotspot_offset("CollectedHeap", "_total_collections");
    chunk_layout.is_narrow = hotspot_flag_is_on("UseCompressedOops");
    chunk_layout.narrow_base = *base;
    chunk_layout.narrow_shift = *shift;
    chunk_layout.has_forwarding = hotspot_flag_is_on("UseShenandoahGC");
    return chunk_layout.heap_is_paused != ABSENT && chunk_layout.heap_collections != ABSENT &&
           (!hotspot_flag_is_on("UseZGC") || find_colours());
}

void chunk_layout_find(JNIEnv *env) {
    if (chunk_layout.is_known || !hotspot_flag_is_on("VMContinuations"))
        return;
    if (JNI(PushLocalFrame, 64) != JNI_OK) {
        (*env)->ExceptionClear(env);
        return;
    }
    chunk_layout.method_code = (int)hotspot_offset("Method", "_code");
    chunk_layout.is_known = chunk_layout.method_code != ABSENT && find_heap() && find_classes(env);
    JNI(PopLocalFrame, NULL);
}
