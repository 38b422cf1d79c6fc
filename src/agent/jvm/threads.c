#include "agent/jvm/threads.h"

#include <string.h>

#include "agent/host/host.h"
#include "agent/jvm/hotspot.h"
#include "agent/jvm/newer_jvmti.h"
#include "agent/jvm/timers.h"
#include "base/os.h"
#include "base/pattern.h"

enum { MAX_LIVE_VIRTUAL = 1 << 16 };

struct rule {
    char *globs;
    bool picked;
};

static struct {
    thread_vec alive;
    struct map by_java_id;
    VEC(struct rule) rules;
    size_t virtual_count, new_count, turn;
    bool follows_virtual;
    bool has_picked;
    jweak exiting;
    uint32_t exiting_recorded;
} threads;

/* The Java thread that ended last on this system thread. */
static _Thread_local struct {
    uint64_t java_id;
    uint32_t recorded;
} last_ended;

static struct live_thread *free_threads;
static jfieldID java_id_field, name_field; /* the first updates of JDK 8 lack the second */
static atomic_bool differ;

struct thread_names {
    char *name, *group, *parent_group;
};

static void free_names(struct thread_names *names) {
    jvmti_free_pointer((void *)&names->name);
    jvmti_free_pointer((void *)&names->group);
    jvmti_free_pointer((void *)&names->parent_group);
}

/* Takes `group`, and returns its parent. */
static jthreadGroup read_group(JNIEnv *env, jthreadGroup group, char **name) {
    jvmtiThreadGroupInfo info = {0};
    if (group && JVMTI(GetThreadGroupInfo, group, &info))
        *name = info.name;
    JNI(DeleteLocalRef, group);
    return info.parent;
}

static struct thread_names read_names(JNIEnv *env, jthread thread) {
    jvmtiThreadInfo info = {0};
    if (!JVMTI(GetThreadInfo, thread, &info))
        return (struct thread_names){0};
    struct thread_names names = {info.name};
    jthreadGroup parent = read_group(env, info.thread_group, &names.group);
    JNI(DeleteLocalRef, read_group(env, parent, &names.parent_group));
    JNI(DeleteLocalRef, info.context_class_loader);
    return names;
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

/* To free. JVMTI would go through all threads for it, and hold up the virtual ones meanwhile. */
static char *read_name(JNIEnv *env, jthread thread) {
    if (!name_field) {
        CLEANUP(free_names) struct thread_names names = read_names(env, thread);
        return strdup(or_empty(names.name));
    }
    jstring string = JNI(GetObjectField, thread, name_field);
    char *name = string ? calloc((size_t)JNI(GetStringUTFLength, string) + 1, 1) : NULL;
    if (name)
        JNI(GetStringUTFRegion, string, 0, JNI(GetStringLength, string), name);
    JNI(DeleteLocalRef, string);
    return name;
}

static bool name_is_picked(const char *name) {
    for (size_t i = threads.rules.count; i-- > 0;)
        if (any_glob_matches(threads.rules.items[i].globs, name))
            return threads.rules.items[i].picked;
    return !agent.options.threads[0] || any_glob_matches(agent.options.threads, name);
}

static void set_picked(struct live_thread *live, bool picked) {
    threads.has_picked |= picked;
    if (picked == live->is_picked)
        return;
    live->is_picked = picked;
    live->poll = (struct poll_state){0};
    timers_follow(live);
}

static void apply_name(struct live_thread *live, const char *name) {
    live->name_hash = hash_add_text(0, name);
    live->is_event_thread = any_glob_matches(agent.options.eventthread, name);
    set_picked(live, name_is_picked(name));
}

uint64_t threads_java_id(JNIEnv *env, jthread thread) {
    return (uint64_t)JNI(GetLongField, thread, java_id_field);
}

static struct live_thread *find(uint64_t java_id) {
    uint32_t at = map_get(&threads.by_java_id, java_id);
    return at == MAP_MISSING ? NULL : threads.alive.items[at];
}

static struct live_thread *add(JNIEnv *env, jthread thread, uint64_t java_id) {
    struct error *err = &agent.profile.error;
    if (!free_threads)
        free_threads = allocate(sizeof *free_threads, err);
    struct live_thread *live = free_threads;
    if (!live || !VEC_RESERVE(threads.alive, 1, err) ||
        !map_put(&threads.by_java_id, java_id, threads.alive.count, err))
        return NULL;
    free_threads = live->next_free;
    threads.alive.items[threads.alive.count++] = live;
    live->ref = JNI(NewWeakGlobalRef, thread);
    live->java_id = java_id;
    live->is_new = true;
    threads.new_count++;
    return live;
}

static void drop(JNIEnv *env, struct live_thread *live) {
    timers_leave(live);
    live->is_picked = false;
    live->os_id = 0;
    live->env = NULL;
    threads.virtual_count -= live->is_virtual;
    JNI(DeleteWeakGlobalRef, live->ref);
    uint32_t at = map_get(&threads.by_java_id, live->java_id);
    struct live_thread *last = threads.alive.items[at] = threads.alive.items[--threads.alive.count];
    map_slot_for(&threads.by_java_id, last->java_id)->value_plus_one = at + 1;
    map_remove(&threads.by_java_id, live->java_id);
    live->java_id = 0;
    live->next_free = free_threads;
    free_threads = live;
}

static void end(JNIEnv *env, struct live_thread *live) {
    profile_end_thread(&agent.profile, live->recorded, os_date_ms());
    drop(env, live);
}

/* An `os_id` of 0 stands for a virtual thread only if `is_own`. */
static void note_start(JNIEnv *env, jthread thread, int os_id, bool is_own) {
    CLEANUP(free_names) struct thread_names names = read_names(env, thread);
    struct profile_thread record = {.name = (char *)or_empty(names.name),
                                    .is_virtual = is_own && !os_id,
                                    .java_id = threads_java_id(env, thread),
                                    .start_ms = is_own ? os_date_ms() : 0};
    if (!agent_enter())
        return;
    bool is_wanted =
        !find(record.java_id) && (!record.is_virtual || threads.virtual_count < MAX_LIVE_VIRTUAL);
    struct live_thread *live = is_wanted ? add(env, thread, record.java_id) : NULL;
    if (live) {
        live->recorded = profile_start_thread(&agent.profile, &record, or_empty(names.group),
                                              or_empty(names.parent_group));
        live->is_virtual = record.is_virtual;
        threads.virtual_count += live->is_virtual;
        live->env = is_own ? env : NULL;
        live->os_id = os_id;
        timers_enter(live);
        apply_name(live, record.name);
    }
    agent_leave();
}

void JNICALL threads_on_start(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread) {
    if (env != agent.own_env)
        note_start(env, thread, host_thread_id(), true);
}

void JNICALL threads_on_virtual_start(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread) {
    note_start(env, thread, 0, true);
}

/* A thread often names itself, and may be gone before the next refresh. */
void JNICALL threads_on_end(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread) {
    AUTO_FREE char *name = read_name(env, thread);
    if (!agent_enter())
        return;
    struct live_thread *live = find(threads_java_id(env, thread));
    if (live) {
        profile_rename_thread(&agent.profile, live->recorded, or_empty(name));
        last_ended.java_id = live->java_id;
        last_ended.recorded = live->recorded;
        end(env, live);
    }
    agent_leave();
}

void threads_on_exit(JNIEnv *env) {
    jthread thread = NULL;
    if (!last_ended.java_id || !JVMTI(GetCurrentThread, &thread) || !thread ||
        threads_java_id(env, thread) != last_ended.java_id || !agent_enter())
        return;
    if (last_ended.recorded < agent.profile.threads.count) {
        threads.exiting = JNI(NewWeakGlobalRef, thread);
        threads.exiting_recorded = last_ended.recorded;
    }
    agent_leave();
}

jweak threads_exiting(uint32_t *recorded) {
    *recorded = threads.exiting_recorded;
    return threads.exiting;
}

static void follow_virtual_threads(bool on) {
    threads.follows_virtual = agent_listen(EVENT_VIRTUAL_THREAD_END, on) &&
                              agent_listen(EVENT_VIRTUAL_THREAD_START, on) && on;
}

bool threads_start(JNIEnv *env, struct error *err) {
    jclass cls = JNI(FindClass, "java/lang/Thread");
    java_id_field = cls ? JNI(GetFieldID, cls, "tid", "J") : NULL;
    if (!java_succeeded(env, err))
        return false;
    name_field = JNI(GetFieldID, cls, "name", "Ljava/lang/String;");
    java_succeeded(env, &(struct error){0});
    differ = agent.options.thread || agent.options.threads[0];
    agent_listen(JVMTI_EVENT_THREAD_END, true);
    agent_listen(JVMTI_EVENT_THREAD_START, true);
    if (needs_capability(CAN_SUPPORT_VIRTUAL_THREADS))
        follow_virtual_threads(true);
    AUTO_JVMTI jthread *running = NULL;
    jint count = java_all_threads(env, &running);
    jthread own = NULL;
    (void)JVMTI(GetCurrentThread, &own);
    for (jint i = 0; i < count; i++) {
        if (!JNI(IsSameObject, running[i], own))
            note_start(env, running[i], hotspot_thread_id(env, running[i]), false);
        JNI(DeleteLocalRef, running[i]);
    }
    return true;
}

/* A thread that was ending as the recording began has no event for it. */
static jthread local_ref_of(JNIEnv *env, uint64_t java_id, bool *may_have_ended) {
    if (!agent_enter())
        return NULL;
    const struct live_thread *live = find(java_id);
    jthread thread = live ? JNI(NewLocalRef, live->ref) : NULL;
    *may_have_ended = live && !live->env && (!live->os_id || !host_thread_cpu_ns(live->os_id));
    agent_leave();
    return thread;
}

/* Returns whether it matches `globs`. */
static bool refresh(JNIEnv *env, uint64_t java_id, const char *globs) {
    bool may_have_ended = false;
    jthread thread = local_ref_of(env, java_id, &may_have_ended);
    jint state = 0;
    bool has_ended = !thread || (may_have_ended && JVMTI(GetThreadState, thread, &state) &&
                                 (state & JVMTI_THREAD_STATE_TERMINATED));
    AUTO_FREE char *found = has_ended ? NULL : read_name(env, thread);
    JNI(DeleteLocalRef, thread);
    if (!agent_enter())
        return false;
    struct live_thread *live = find(java_id);
    const char *name = or_empty(found);
    if (live && has_ended) {
        end(env, live);
    } else if (live && (globs || live->name_hash != hash_add_text(0, name))) {
        profile_rename_thread(&agent.profile, live->recorded, name);
        apply_name(live, name);
    }
    agent_leave();
    return !has_ended && globs && any_glob_matches(globs, name);
}

/* Virtual threads are too many to ask about, so they keep the name they started with. */
static size_t refresh_threads(JNIEnv *env, size_t others, const char *globs) {
    if (!agent_enter())
        return 0;
    u64_vec due = {0};
    size_t count = others || threads.new_count ? threads.alive.count : 0;
    for (size_t i = threads.turn, until = i + count; i < until; i++) {
        struct live_thread *live = threads.alive.items[i % count];
        bool has_turn = others && !live->is_virtual;
        if (has_turn && --others == 0)
            threads.turn = i % count + 1;
        if (has_turn || (live->is_new && !live->is_virtual))
            (void)VEC_PUSH(due, &agent.profile.error, live->java_id);
        live->is_new = false;
    }
    threads.new_count = 0;
    agent_leave();
    size_t matches = 0;
    for (size_t i = 0; i < due.count; i++)
        matches += refresh(env, due.items[i], globs);
    VEC_FREE(due);
    return matches;
}

void threads_refresh(JNIEnv *env, size_t others) {
    refresh_threads(env, others, NULL);
    if (!agent_enter())
        return;
    /* These events cost every virtual thread time, so they go once nothing needs them. */
    bool is_spent = threads.follows_virtual && !profile_takes_thread(&agent.profile, true) &&
                    agent.options.cpu != CPU_WALL && !agent.profile.settings.has_calls &&
                    !agent.options.threads[0] && !threads.rules.count;
    bool is_drained = !threads.virtual_count;
    agent_leave();
    if (is_spent)
        agent_listen(EVENT_VIRTUAL_THREAD_START, false);
    if (is_spent && is_drained)
        follow_virtual_threads(false);
}

static void add_rule(const char *globs, bool picked) {
    struct rule rule = {strdup(globs), picked};
    size_t kept = 0;
    for (size_t i = 0; i < threads.rules.count; i++) {
        if (strcmp(threads.rules.items[i].globs, globs) == 0)
            free(threads.rules.items[i].globs);
        else
            threads.rules.items[kept++] = threads.rules.items[i];
    }
    threads.rules.count = kept;
    if (!rule.globs || !VEC_PUSH(threads.rules, &agent.profile.error, rule))
        free(rule.globs);
}

size_t threads_pick(JNIEnv *env, const char *globs, bool picked) {
    if (!agent_enter())
        return 0;
    differ = true;
    add_rule(globs, picked);
    agent_leave();
    size_t matches = refresh_threads(env, SIZE_MAX, globs);
    if (!agent_enter())
        return matches;
    for (size_t i = 0; i < threads.alive.count; i++) {
        struct live_thread *live = threads.alive.items[i];
        if (!live->is_virtual || live->recorded == NOT_RECORDED)
            continue;
        const char *name = agent.profile.threads.items[live->recorded].name;
        matches += any_glob_matches(globs, name);
        apply_name(live, name);
    }
    agent_leave();
    return matches;
}

void threads_stop(JNIEnv *env) {
    while (threads.alive.count)
        drop(env, threads.alive.items[0]);
    for (size_t i = 0; i < threads.rules.count; i++)
        free(threads.rules.items[i].globs);
    if (threads.exiting)
        JNI(DeleteWeakGlobalRef, threads.exiting);
    VEC_FREE(threads.rules);
    VEC_FREE(threads.alive);
    map_free(&threads.by_java_id);
    memset(&threads, 0, sizeof threads);
}

const thread_vec *threads_alive(void) {
    return &threads.alive;
}

bool threads_differ(void) {
    return differ;
}

bool threads_id_is_picked(uint64_t java_id, uint32_t *recorded) {
    const struct live_thread *live = find(java_id);
    *recorded = live ? live->recorded : NOT_RECORDED;
    return live ? live->is_picked : name_is_picked("");
}

bool threads_is_picked(JNIEnv *env, jthread thread, uint32_t *recorded) {
    return threads_id_is_picked(thread ? threads_java_id(env, thread) : 0, recorded) &&
           env != agent.own_env;
}

bool threads_marker_is_picked(const char *marker) {
    bool is_picked = name_is_picked(marker);
    threads.has_picked |= is_picked;
    return is_picked;
}

bool threads_none_was_picked(void) {
    return !threads.has_picked;
}
