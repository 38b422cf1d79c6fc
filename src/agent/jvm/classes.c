#include "agent/jvm/classes.h"

#include <string.h>

#include "base/os.h"
#include "format/tags.h"

#define NO_SLOT MAP_MISSING
#define MINUTE_NS 60000000000u

enum { MAX_NAMESAKES = 64, MAX_CACHED_FRAMES = 1 << 17 };

struct known_class {
    jweak ref; /* NULL in a free slot */
    char *name;
    jmethodID *methods;
    jint method_count;
    uint32_t recorded; /* in the profile */
    uint32_t next;     /* an earlier class whose name has the same hash, or the next free slot */
};

static struct {
    VEC(struct known_class) all;
    uint32_t free_slot;
    struct map by_name, by_method;
    struct map
        frames; /* by method id and position; dropped now and then, as classes get redefined */
    struct profile_trace *scratch;
    bool lists_methods, saw_unlisted_method;
    uint64_t swept_at_gc, frames_since_ns, listed_at_ns, relist_ns;
} classes = {.free_slot = NO_SLOT};

static uint64_t name_key(const char *name) {
    return hash_add_text(0, name);
}

/* The JVM tells of a class again for each loader that asks for it, soon after the first. */
static uint32_t find_class(JNIEnv *env, jclass cls, const char *name) {
    uint32_t slot = map_get(&classes.by_name, name_key(name));
    for (int i = 0; slot != NO_SLOT && i < MAX_NAMESAKES; i++, slot = classes.all.items[slot].next)
        if (JNI(IsSameObject, classes.all.items[slot].ref, cls))
            return slot;
    return NO_SLOT;
}

/* This finds it however many namesakes it has. */
static uint32_t find_by_method(JNIEnv *env, jclass cls, jmethodID method) {
    uint32_t slot = map_get(&classes.by_method, (uintptr_t)method);
    return slot != NO_SLOT && JNI(IsSameObject, classes.all.items[slot].ref, cls) ? slot : NO_SLOT;
}

static bool link_name(uint32_t slot) {
    uint64_t key = name_key(classes.all.items[slot].name);
    classes.all.items[slot].next = map_get(&classes.by_name, key);
    return map_put(&classes.by_name, key, slot, &agent.profile.error);
}

/* Takes `*name`. */
static uint32_t add_class(JNIEnv *env, jclass cls, char **name) {
    jweak ref =
        VEC_RESERVE(classes.all, 1, &agent.profile.error) ? JNI(NewWeakGlobalRef, cls) : NULL;
    if (!ref)
        return NO_SLOT;
    uint32_t slot =
        classes.free_slot == NO_SLOT ? (uint32_t)classes.all.count++ : classes.free_slot;
    if (slot == classes.free_slot)
        classes.free_slot = classes.all.items[slot].next;
    classes.all.items[slot] = (struct known_class){
        .ref = ref, .name = *name, .recorded = profile_load_class(&agent.profile, *name)};
    *name = NULL;
    link_name(slot);
    return slot;
}

static void forget_methods(uint32_t slot) {
    struct known_class *known = &classes.all.items[slot];
    for (jint i = 0; i < known->method_count; i++)
        if (map_get(&classes.by_method, (uintptr_t)known->methods[i]) == slot)
            map_remove(&classes.by_method, (uintptr_t)known->methods[i]);
    jvmti_free_pointer((void *)&known->methods);
}

/* Takes `*methods`. */
static void set_methods(uint32_t slot, jmethodID **methods, jint count) {
    forget_methods(slot);
    for (jint i = 0; i < count; i++) {
        if (map_get(&classes.by_method, (uintptr_t)(*methods)[i]) != NO_SLOT) /* a reused id */
            map_free(&classes.frames);
        map_put(&classes.by_method, (uintptr_t)(*methods)[i], slot, &agent.profile.error);
    }
    classes.all.items[slot].methods = *methods;
    classes.all.items[slot].method_count = count;
    *methods = NULL;
}

static void note_class(JNIEnv *env, jclass cls, bool list_methods, bool may_be_new) {
    AUTO_JVMTI char *name = java_class_name(cls);
    AUTO_JVMTI jmethodID *methods = NULL;
    jint count = 0;
    if (!name || name[0] == '[')
        return;
    if (list_methods)
        (void)JVMTI(GetClassMethods, cls, &count, &methods); /* fails until it is prepared */
    if (!agent_enter())
        return;
    uint32_t slot = count ? find_by_method(env, cls, methods[0]) : NO_SLOT;
    if (slot == NO_SLOT)
        slot = find_class(env, cls, name);
    if (slot == NO_SLOT && (may_be_new || count)) /* the JVM hides some events of virtual threads */
        slot = add_class(env, cls, &name);
    if (slot != NO_SLOT && methods)
        set_methods(slot, &methods, count);
    agent_leave();
}

void classes_begin_event(JNIEnv *env) {
    if (env == agent.own_env && JNI(EnsureLocalCapacity, 64) != JNI_OK)
        (*env)->ExceptionClear(env);
}

void JNICALL classes_on_load(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread UNUSED,
                             jclass cls) {
    classes_begin_event(env);
    note_class(env, cls, false, true);
}

void JNICALL classes_on_prepare(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread UNUSED,
                                jclass cls) {
    classes_begin_event(env);
    note_class(env, cls, true, true);
}

static void note_loaded_classes(JNIEnv *env, bool may_be_new) {
    AUTO_JVMTI jclass *loaded = NULL;
    jint count = 0;
    classes.listed_at_ns = os_now_ns();
    if (!JVMTI(GetLoadedClasses, &count, &loaded))
        return;
    if (JNI(EnsureLocalCapacity, count + 32) != JNI_OK) /* only -Xcheck:jni minds */
        (*env)->ExceptionClear(env);
    for (jint i = 0; i < count; i++) {
        note_class(env, loaded[i], classes.lists_methods, may_be_new);
        JNI(DeleteLocalRef, loaded[i]);
    }
}

void classes_start(JNIEnv *env, bool list_methods) {
    classes.lists_methods = list_methods;
    classes.frames_since_ns = os_now_ns();
    classes.scratch =
        allocate((size_t)(agent.options.depth + 2) * sizeof(uint32_t), &agent.profile.error);
    (void)AGENT_NEEDS(can_get_line_numbers);
    (void)AGENT_NEEDS(can_get_source_file_name);
    agent_listen(JVMTI_EVENT_CLASS_LOAD, true);
    agent_listen(JVMTI_EVENT_CLASS_PREPARE, list_methods);
    note_loaded_classes(env, true);
}

static void forget_class(JNIEnv *env, uint32_t slot) {
    struct known_class *known = &classes.all.items[slot];
    forget_methods(slot);
    jvmti_free_pointer((void *)&known->name);
    JNI(DeleteWeakGlobalRef, known->ref);
    *known = (struct known_class){.next = classes.free_slot};
    classes.free_slot = slot;
}

static void sweep(JNIEnv *env) {
    bool found = false;
    for (uint32_t slot = 0; slot < classes.all.count; slot++) {
        const struct known_class *known = &classes.all.items[slot];
        if (known->ref && JNI(IsSameObject, known->ref, NULL)) {
            profile_unload_class(&agent.profile, known->recorded);
            forget_class(env, slot);
            found = true;
        }
    }
    if (!found)
        return;
    map_free(&classes.frames);
    map_free(&classes.by_name);
    for (uint32_t slot = 0; slot < classes.all.count; slot++)
        if (classes.all.items[slot].ref)
            link_name(slot);
}

void classes_refresh(JNIEnv *env) {
    if (!agent_enter())
        return;
    uint64_t now = os_now_ns(), gc_count = agent.gc_count;
    if (gc_count != classes.swept_at_gc)
        sweep(env);
    classes.swept_at_gc = gc_count;
    if (now - classes.frames_since_ns > MINUTE_NS || classes.frames.count > MAX_CACHED_FRAMES) {
        map_free(&classes.frames);
        classes.frames_since_ns = now;
    }
    bool relist = classes.saw_unlisted_method && now - classes.listed_at_ns > classes.relist_ns;
    if (relist) /* ever more rarely, since a method that was replaced is never listed */
        classes.relist_ns = min_u64(2 * classes.relist_ns + MINUTE_NS / 60, MINUTE_NS / 6);
    classes.saw_unlisted_method &= !relist;
    agent_leave();
    if (relist)
        note_loaded_classes(env, false);
}

void classes_forget_lines(void) {
    if (!agent_enter())
        return;
    map_free(&classes.frames);
    agent_leave();
}

void classes_stop(JNIEnv *env) {
    for (uint32_t slot = 0; slot < classes.all.count; slot++)
        if (classes.all.items[slot].ref)
            forget_class(env, slot);
    VEC_FREE(classes.all);
    map_free(&classes.by_name);
    map_free(&classes.by_method);
    map_free(&classes.frames);
    free(classes.scratch);
    memset(&classes, 0, sizeof classes);
    classes.free_slot = NO_SLOT; /* a late event may reach the next recording before its start */
}

static int32_t line_of(jvmtiFrameInfo frame) {
    jboolean is_native = JNI_FALSE;
    if (JVMTI(IsMethodNative, frame.method, &is_native) && is_native)
        return LINE_NATIVE;
    AUTO_JVMTI jvmtiLineNumberEntry *table = NULL;
    jint count = 0;
    if (!agent.options.lineno || !JVMTI(GetLineNumberTable, frame.method, &count, &table))
        return LINE_UNKNOWN;
    jlocation position = frame.location < 0 ? 0 : frame.location; /* negative on entry */
    jvmtiLineNumberEntry best = {-1, LINE_UNKNOWN};
    for (jint i = 0; i < count; i++)
        if (table[i].start_location <= position && table[i].start_location > best.start_location)
            best = table[i];
    return best.line_number;
}

/* `cls` keeps the method alive. */
static uint32_t describe_frame(jclass cls, jvmtiFrameInfo frame) {
    AUTO_JVMTI char *class_name = java_class_name(cls);
    AUTO_JVMTI char *name = NULL;
    AUTO_JVMTI char *signature = NULL;
    AUTO_JVMTI char *source = NULL;
    if (!class_name || !JVMTI(GetMethodName, frame.method, &name, &signature, NULL))
        return profile_marker(&agent.profile, "<unknown>", "method");
    (void)JVMTI(GetSourceFileName, cls, &source);
    return profile_frame(&agent.profile,
                         (struct frame_names){class_name, name, signature, source ? source : ""},
                         line_of(frame));
}

uint32_t frame_of(JNIEnv *env, jvmtiFrameInfo frame, bool is_own) {
    uint64_t key = frame_key(frame);
    uint32_t number = map_get(&classes.frames, key);
    if (number != MAP_MISSING)
        return number;
    uint32_t slot = map_get(&classes.by_method, (uintptr_t)frame.method);
    jclass cls = NULL;
    if (slot != NO_SLOT && !(cls = JNI(NewLocalRef, classes.all.items[slot].ref)))
        return profile_marker(&agent.profile, classes.all.items[slot].name, "<unloaded>");
    if (!cls && !(is_own && JVMTI(GetMethodDeclaringClass, frame.method, &cls))) {
        classes.saw_unlisted_method = true;
        return profile_marker(&agent.profile, "<unknown>", "method");
    }
    number = describe_frame(cls, frame);
    JNI(DeleteLocalRef, cls);
    map_put(&classes.frames, key, number, &agent.profile.error);
    return number;
}

uint32_t trace_of_stack(JNIEnv *env, struct stack stack) {
    struct profile_trace *trace = classes.scratch;
    if (!trace)
        return 0;
    size_t depth = min_u64(stack.depth, (uint64_t)agent.options.depth);
    trace->thread = agent.options.thread ? stack.thread : NOT_RECORDED;
    for (size_t i = 0; i < depth; i++)
        trace->frames[i] = frame_of(env, stack.frames[i], stack.is_own);
    return profile_trace(&agent.profile, trace, depth);
}

uint32_t trace_of_marker(uint32_t thread, const char *cls, const char *method) {
    uint32_t trace[] = {agent.options.thread ? thread : NOT_RECORDED,
                        profile_marker(&agent.profile, cls, method)};
    return profile_trace(&agent.profile, (struct profile_trace *)trace, 1);
}

bool trace_of_own_stack(JNIEnv *env, uint32_t thread, uint32_t *trace) {
    jint depth = (jint)agent.options.depth;
    uint64_t recording = agent.start_ns;
    agent_leave();
    AUTO_FREE jvmtiFrameInfo *frames = malloc((size_t)(depth + 1) * sizeof *frames);
    if (!frames || !JVMTI(GetStackTrace, NULL, 0, depth, frames, &depth))
        depth = 0;
    if (!agent_enter())
        return false;
    if (recording != agent.start_ns) {
        agent_leave();
        return false;
    }
    *trace = trace_of_stack(env, (struct stack){frames, (size_t)depth, thread, .is_own = true});
    return true;
}
