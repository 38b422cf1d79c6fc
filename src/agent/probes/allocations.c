/* An object whose class or a superclass has probes is counted by its constructor, and so also when
 * reflection or a method reference makes it. The first constructor that reports an object of a
 * class does so for all of that class; the others, and the probe after `new`, then stay quiet. */
#include "agent/probes/allocations.h"

#include <string.h>

#include "agent/jvm/classes.h"
#include "agent/jvm/sites.h"
#include "agent/jvm/threads.h"
#include "agent/probes/caller.h"
#include "agent/probes/numbers.h"

enum {
    CHAIN_FRAMES = 64, /* the most constructors of one object that are taken off a stack */
    FRAMES_ON_C_STACK = 32,
    NO_REPORTER = (1 << NUMBER_BITS) - 1,
};

/* What is known of a class, kept in its JVMTI tag. */
union class_facts {
    jlong tag;
    struct {
        uint64_t number : NUMBER_BITS, reporter : NUMBER_BITS;
        uint64_t chain : 7;      /* the most constructors seen on top of one object's stack */
        uint64_t recording : 15; /* never 0 */
    };
};

static atomic_bool is_on, is_exact;
static atomic_uint recording;
static atomic_int depth;

/* Under the lock. */
static struct {
    u32_vec recorded_class; /* by number; in the profile, or 0 until it is needed */
    struct map frame_kinds; /* by method id and position */
} allocations;

static _Thread_local jweak last_clone;

bool allocations_start(struct error *err) {
    if (!AGENT_NEEDS(can_tag_objects))
        return error_set(err, ERROR_INPUT, "this JVM cannot tag classes");
    recording = recording % INT16_MAX + 1;
    depth = (jint)agent.options.depth;
    is_exact = agent.options.exact;
    is_on = true;
    return true;
}

void allocations_refresh(void) {
    if (!agent_enter())
        return;
    map_free(&allocations.frame_kinds);
    agent_leave();
}

void allocations_stop(void) {
    is_on = false;
    VEC_FREE(allocations.recorded_class);
    map_free(&allocations.frame_kinds);
}

static void set_last_clone(JNIEnv *env, jobject object) {
    if (last_clone)
        JNI(DeleteWeakGlobalRef, last_clone);
    last_clone = object ? JNI(NewWeakGlobalRef, object) : NULL;
}

void allocations_on_thread_end(JNIEnv *env) {
    set_last_clone(env, NULL);
}

static int32_t number_of(jclass cls) {
    AUTO_JVMTI char *name = java_class_name(cls);
    return name ? number_of_class((struct class_text){name, strlen(name)}) : NO_NUMBER;
}

static union class_facts facts_of(jclass cls) {
    union class_facts facts = {0};
    if (JVMTI(GetTag, cls, &facts.tag) && facts.recording == recording)
        return facts;
    /* The lock keeps this from undoing a constructor's claim. */
    uint32_t number = (uint32_t)number_of(cls);
    pthread_mutex_lock(&agent.lock);
    if (!JVMTI(GetTag, cls, &facts.tag) || facts.recording != recording) {
        facts = (union class_facts){.number = number & NO_REPORTER,
                                    .reporter = NO_REPORTER,
                                    .recording = recording & INT16_MAX};
        (void)JVMTI(SetTag, cls, facts.tag);
    }
    pthread_mutex_unlock(&agent.lock);
    return facts;
}

static uint32_t recorded_class(uint32_t number) {
    const char *name = numbered_class((int32_t)number);
    if (!name || !VEC_RESERVE(allocations.recorded_class, number + 1u, &agent.profile.error))
        return 0;
    uint32_t *recorded = &allocations.recorded_class.items[number];
    return *recorded ? *recorded : (*recorded = profile_class(&agent.profile, name));
}

/* 0 for a method. For a constructor, its class's number from 1, doubled, plus 1 at a call of
 * this(...). */
static uint32_t find_frame_kind(JNIEnv *env, jvmtiFrameInfo frame) {
    AUTO_JVMTI char *name = NULL;
    AUTO_JVMTI char *descriptor = NULL;
    jclass cls = NULL;
    if (!JVMTI(GetMethodName, frame.method, &name, &descriptor, NULL) ||
        strcmp(name, "<init>") != 0 || !JVMTI(GetMethodDeclaringClass, frame.method, &cls))
        return 0;
    int32_t number = number_of(cls);
    JNI(DeleteLocalRef, cls);
    return number == NO_NUMBER
               ? 0
               : 2 * ((uint32_t)number + 1) +
                     is_call_of_this(numbered_class(number), descriptor, (uint32_t)frame.location);
}

static uint32_t frame_kind(JNIEnv *env, jvmtiFrameInfo frame) {
    uint32_t kind = map_get(&allocations.frame_kinds, frame_key(frame));
    if (kind == MAP_MISSING)
        map_put(&allocations.frame_kinds, frame_key(frame), kind = find_frame_kind(env, frame),
                &agent.profile.error);
    return kind;
}

/* The frames on top that construct the object: up to its own class, and then through this(...). */
static size_t count_constructors(JNIEnv *env, struct stack stack, uint32_t cls) {
    size_t count = 0;
    for (bool reached = false; count < min_u64(stack.depth, CHAIN_FRAMES); count++) {
        uint32_t kind = frame_kind(env, stack.frames[count]);
        if (!kind || (reached && kind % 2 == 0))
            break;
        reached |= kind / 2 == cls + 1;
    }
    return count;
}

struct new_object {
    jobject object;
    jclass cls;
    union class_facts facts;
    bool is_in_constructor;
    jlong size;
    double objects; /* that it stands for */
};

/* False if the stack has to be taken again, since the constructors were more than expected. */
static bool record(JNIEnv *env, struct new_object *made, struct stack stack, jthread thread) {
    size_t chain = made->is_in_constructor ? count_constructors(env, stack, made->facts.number) : 0;
    if (chain > made->facts.chain) {
        made->facts.chain = chain & 127;
        return false;
    }
    stack.frames += chain;
    stack.depth -= chain;
    if (threads_is_picked(env, thread, &stack.thread))
        sites_add(
            env, made->object,
            (struct tally_key){trace_of_stack(env, stack), recorded_class(made->facts.number)},
            (uint64_t)made->size, made->objects);
    return true;
}

/* The walk is the larger part of the cost, so it takes no more frames than are needed. */
static bool walk_and_record(JNIEnv *env, struct new_object *made) {
    jvmtiFrameInfo few[FRAMES_ON_C_STACK];
    jint wanted = (depth || !made->is_in_constructor ? depth : 1) +
                  (made->is_in_constructor ? made->facts.chain : 0);
    AUTO_FREE jvmtiFrameInfo *many =
        wanted > FRAMES_ON_C_STACK ? malloc((size_t)wanted * sizeof *many) : NULL;
    jvmtiFrameInfo *frames = many ? many : few;
    jint count =
        many || wanted <= FRAMES_ON_C_STACK ? caller_take_stack(env, 1, wanted, frames) : 0;
    jthread thread = NULL;
    if (threads_differ())
        (void)JVMTI(GetCurrentThread, &thread);
    bool is_done = true;
    if (agent_enter()) {
        is_done = !is_on ||
                  record(env, made, (struct stack){frames, (size_t)count, .is_own = true}, thread);
        agent_leave();
    }
    JNI(DeleteLocalRef, thread);
    return is_done;
}

/* `reporter` is the class of the constructor that reports it, or NO_REPORTER. */
static void count_object(JNIEnv *env, jobject object, uint32_t reporter, bool is_clone) {
    struct new_object made = {object, .is_in_constructor = reporter != NO_REPORTER, .objects = 1};
    if (!is_exact && !(JVMTI(GetObjectSize, object, &made.size) &&
                       (made.objects = sites_draw((uint64_t)made.size)) > 0))
        return;
    made.cls = JNI(GetObjectClass, object);
    made.facts = facts_of(made.cls);
    jlong known = made.facts.tag;
    if (made.facts.reporter == NO_REPORTER)
        made.facts.reporter = reporter & NO_REPORTER;
    if ((is_clone || made.facts.reporter == reporter) &&
        (made.size || JVMTI(GetObjectSize, object, &made.size)))
        while (!walk_and_record(env, &made))
            continue;
    if (made.facts.tag != known)
        (void)JVMTI(SetTag, made.cls, made.facts.tag);
    JNI(DeleteLocalRef, made.cls);
}

static bool is_counted(const JNIEnv *env, jobject object) {
    return is_on && object && !caller_is_ignored(env);
}

void JNICALL allocations_on_new(JNIEnv *env, jclass probes UNUSED, jobject object) {
    if (is_counted(env, object))
        count_object(env, object, NO_REPORTER, false);
}

void JNICALL allocations_on_constructed(JNIEnv *env, jclass probes UNUSED, jobject object,
                                        jint cls) {
    if (is_exact && is_counted(env, object))
        count_object(env, object, (uint32_t)cls, false);
}

/* A call of clone() may reach an override, whose super.clone() has reported the object already. */
void JNICALL allocations_on_clone(JNIEnv *env, jclass probes UNUSED, jobject object) {
    if (!is_counted(env, object) || JNI(IsSameObject, object, last_clone))
        return;
    set_last_clone(env, object);
    count_object(env, object, NO_REPORTER, true);
}

static bool holds_arrays(JNIEnv *env, jobject array) {
    jclass cls = JNI(GetObjectClass, array);
    const char *name = numbered_class((int32_t)facts_of(cls).number);
    JNI(DeleteLocalRef, cls);
    return name && name[0] == '[' && name[1] == '[';
}

/* All that a new array holds is new too. */
// NOLINTNEXTLINE(misc-no-recursion): an array has at most 255 dimensions
void JNICALL allocations_on_arrays(JNIEnv *env, jclass probes, jobject array) {
    if (!is_counted(env, array))
        return;
    count_object(env, array, NO_REPORTER, false);
    jsize length = holds_arrays(env, array) ? JNI(GetArrayLength, array) : 0;
    for (jsize i = 0; i < length; i++) {
        jobject inner = JNI(GetObjectArrayElement, array, i);
        if (!inner)
            break;
        allocations_on_arrays(env, probes, inner);
        JNI(DeleteLocalRef, inner);
    }
}
