#include "agent/probes/instrument.h"

#include <stdio.h>
#include <string.h>

#include "agent/jvm/classes.h"
#include "agent/probes/choose.h"
#include "agent/probes/numbers.h"
#include "agent/probes/parameters.h"
#include "agent/probes/parks.h"
#include "agent/probes/probes.h"

/* The JVM stands still while it swaps a batch. */
enum { BATCH_CLASSES = 256 };

struct settings {
    struct probe_kinds kinds;
    struct class_patterns patterns;
};

/* Under the agent's lock. Classes and methods count once by name, however often they load. */
static struct {
    struct settings settings;
    struct map probed;     /* the hashes of class names, each with its methods that have probes */
    struct map left_alone; /* of classes and methods */
    size_t probed_classes, probed_methods, classes_left, methods_left;
    char examples[900];
} instrument;

static void publish_counts(void) {
    struct profile *profile = &agent.profile;
    if (!probes_count(instrument.settings.kinds))
        return;
    profile_set(profile, "probed_classes", "%zu", instrument.probed_classes);
    profile_set(profile, "probed_methods", "%zu", instrument.probed_methods);
    profile_set(profile, "unprobed_classes", "%zu", instrument.classes_left);
    profile_set(profile, "unprobed_methods", "%zu", instrument.methods_left);
    if (instrument.examples[0])
        profile_set(profile, "unprobed_examples", "%s", instrument.examples);
}

static void add_example(struct class_text cls, struct class_text method, const char *why) {
    size_t used = strlen(instrument.examples), room = sizeof instrument.examples - used;
    char *example = instrument.examples + used;
    if ((size_t)snprintf(example, room, "%s%.*s%s%.*s (%s)", used ? ", " : "", (int)cls.size,
                         cls.bytes, method.size ? "." : "", (int)method.size, method.bytes,
                         why) >= room)
        *example = '\0';
    while ((example = strchr(example, '/')))
        *example = '.';
}

static bool is_first_time(const struct rewrite_method *method) {
    uint64_t key = hash_bytes(method->class_name.bytes, method->class_name.size);
    key = hash_add(key, hash_bytes(method->name.bytes, method->name.size));
    key = hash_add(key, hash_bytes(method->descriptor.bytes, method->descriptor.size));
    return map_get(&instrument.left_alone, key) == MAP_MISSING &&
           map_put(&instrument.left_alone, key, 0, &agent.profile.error);
}

/* A method with no name stands for its class. */
static void note_left_alone(void *context UNUSED, const struct rewrite_method *method,
                            const char *why) {
    if (!agent_enter())
        return;
    AUTO_FREE char *name = strndup(method->class_name.bytes, method->class_name.size);
    if (instrument.settings.kinds.parks && name && parks_are_in(name))
        profile_set(&agent.profile, "lock_waits", "n");
    if (is_first_time(method)) {
        if (instrument.methods_left + instrument.classes_left < 5)
            add_example(method->class_name, method->name, why);
        ++*(method->name.size ? &instrument.methods_left : &instrument.classes_left);
        publish_counts();
    }
    agent_leave();
}

static void note_class_left_alone(const char *name, const char *why) {
    struct class_text none = {""};
    note_left_alone(NULL, &(struct rewrite_method){{name, strlen(name)}, none, none}, why);
}

/* With 0, it takes back what was noted. False if the recording has ended. */
static bool note_probed(const char *name, uint32_t methods) {
    if (!agent_enter())
        return false;
    uint64_t key = hash_add_text(0, name);
    uint32_t before = map_get(&instrument.probed, key);
    before = before == MAP_MISSING ? 0 : before;
    bool ok = map_put(&instrument.probed, key, methods, &agent.profile.error);
    instrument.probed_classes += (size_t)(methods > 0) - (before > 0);
    instrument.probed_methods += (size_t)methods - before;
    publish_counts();
    agent_leave();
    return ok;
}

static int32_t method_number(void *context UNUSED, const struct rewrite_method *method) {
    return number_of_method(method);
}

static int32_t class_number(void *context UNUSED, struct class_text name) {
    return number_of_class(name);
}

static void calls_this(void *context UNUSED, const struct rewrite_method *method, uint32_t offset) {
    note_call_of_this(method, offset);
}

static struct rewrite_result rewrite(JNIEnv *env, struct probe_kinds kinds, const char *name,
                                     jobject loader, const uint8_t *bytes, size_t size) {
    const char *why = class_is_unsafe(name);
    if (!why && !probes_are_visible(env, loader))
        why = "its loader hides java.lang";
    if (why)
        return (struct rewrite_result){.why = why};
    return rewrite_class(bytes, size,
                         &(struct rewrite_plan){kinds.times, kinds.allocations, kinds.constructors,
                                                kinds.parks, NULL, method_number, class_number,
                                                calls_this, note_left_alone});
}

static struct probe_kinds kinds_for(JNIEnv *env, const struct settings *settings, const char *name,
                                    jobject loader) {
    bool is_chosen =
        probes_count(settings->kinds) && class_is_chosen(env, &settings->patterns, name, loader);
    struct probe_kinds kinds = is_chosen ? settings->kinds : (struct probe_kinds){0};
    kinds.parks = settings->kinds.parks && !loader && parks_are_in(name);
    return kinds;
}

/* Its bytes are NULL if the class gets no probes. */
static struct rewrite_result add_probes(JNIEnv *env, jobject loader, const uint8_t *bytes,
                                        size_t size) {
    struct rewrite_result none = {0};
    struct class_text own_name = rewrite_class_name(bytes, size); /* a loader may give none */
    AUTO_FREE char *name = own_name.size ? strndup(own_name.bytes, own_name.size) : NULL;
    if (!name || !agent_enter())
        return none;
    struct settings settings = instrument.settings;
    agent_leave();
    struct probe_kinds kinds = kinds_for(env, &settings, name, loader);
    if (!probes_count(kinds) && !kinds.parks)
        return none;
    struct rewrite_result result = rewrite(env, kinds, name, loader, bytes, size);
    if (result.why)
        note_class_left_alone(name, result.why);
    if (result.bytes && (!probes_count(kinds) || note_probed(name, result.methods)))
        return result;
    free(result.bytes);
    return none;
}

void JNICALL instrument_on_class_file(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jclass redefined,
                                      jobject loader, const char *given_name UNUSED,
                                      jobject domain UNUSED, jint given_size,
                                      const unsigned char *given, jint *new_size,
                                      unsigned char **new_bytes) {
    classes_begin_event(env);
    struct buffer named = redefined && env == agent.own_env
                              ? parameters_restore(env, redefined, given, (size_t)given_size)
                              : (struct buffer){0};
    const uint8_t *bytes = named.bytes ? named.bytes : given;
    size_t size = named.bytes ? named.size : (size_t)given_size;
    struct rewrite_result probed = add_probes(env, loader, bytes, size);
    if (probed.bytes) {
        bytes = probed.bytes;
        size = probed.size;
    }
    if (bytes != given && JVMTI(Allocate, (jlong)size, new_bytes)) {
        memcpy(*new_bytes, bytes, size);
        *new_size = (jint)size;
    }
    free(probed.bytes);
    free(named.bytes);
}

/* One class that the JVM refuses fails its whole batch. */
static void retransform(const jclass *classes, jint count) { // NOLINT(misc-no-recursion): 8 deep
    if (count == 0 || JVMTI(RetransformClasses, count, classes))
        return;
    if (count > 1) {
        retransform(classes, count / 2);
        retransform(classes + count / 2, count - count / 2);
        return;
    }
    AUTO_JVMTI char *name = java_class_name(classes[0]);
    if (name && note_probed(name, 0))
        note_class_left_alone(name, "the JVM refused to change it");
}

typedef bool class_test(JNIEnv *env, jclass cls, const char *name);

static bool is_wanted(JNIEnv *env, jclass cls, class_test *test) {
    AUTO_JVMTI char *name = java_class_name(cls);
    jboolean is_modifiable = JNI_FALSE;
    if (!name || !JVMTI(IsModifiableClass, cls, &is_modifiable) || !is_modifiable ||
        !test(env, cls, name))
        return false;
    parameters_prepare(env, cls, name);
    return true;
}

static void retransform_loaded(JNIEnv *env, class_test *test) {
    AUTO_JVMTI jclass *loaded = NULL;
    jint count = 0, wanted = 0;
    if (JNI(PushLocalFrame, 32) != JNI_OK) {
        (*env)->ExceptionClear(env);
        return;
    }
    if (JVMTI(GetLoadedClasses, &count, &loaded) && JNI(EnsureLocalCapacity, count + 32) != JNI_OK)
        (*env)->ExceptionClear(env);
    for (jint i = 0; i < count; i++)
        if (is_wanted(env, loaded[i], test))
            loaded[wanted++] = loaded[i];
    for (jint i = 0; i < wanted; i += BATCH_CLASSES)
        retransform(loaded + i, wanted - i < BATCH_CLASSES ? wanted - i : BATCH_CLASSES);
    parameters_forget();
    JNI(PopLocalFrame, NULL);
}

static bool admit_if_chosen(JNIEnv *env, jclass cls, const char *name) {
    jobject loader = NULL;
    if (!JVMTI(GetClassLoader, cls, &loader))
        return false;
    struct probe_kinds kinds = kinds_for(env, &instrument.settings, name, loader);
    if (probes_count(kinds))
        probes_admit(env, cls, loader);
    JNI(DeleteLocalRef, loader);
    return probes_count(kinds) || kinds.parks;
}

bool instrument_start(JNIEnv *env, struct probe_kinds kinds, struct error *err) {
    if (!AGENT_NEEDS(can_retransform_classes))
        return error_set(err, ERROR_INPUT, "this JVM cannot change its classes");
    pthread_mutex_lock(&agent.lock);
    instrument.settings = (struct settings){kinds};
    memcpy(instrument.settings.patterns.include, agent.options.include, OPTION_TEXT_BYTES);
    memcpy(instrument.settings.patterns.exclude, agent.options.exclude, OPTION_TEXT_BYTES);
    publish_counts();
    if (kinds.parks)
        profile_set(&agent.profile, "lock_waits", "y");
    pthread_mutex_unlock(&agent.lock);
    agent_listen(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, true);
    retransform_loaded(env, admit_if_chosen);
    classes_forget_lines();
    return true;
}

void instrument_report(void) {
    if (!agent_enter())
        return;
    bool is_empty = probes_count(instrument.settings.kinds) && !instrument.probed_classes;
    size_t classes = instrument.classes_left, methods = instrument.methods_left;
    agent_leave();
    if (is_empty)
        agent_say("no class got probes; check include= and exclude=");
    else if (agent.options.verbose && (classes || methods))
        agent_say("left without probes: %zu class%s and %zu method%s; see hprof-report --summary",
                  classes, classes == 1 ? "" : "es", methods, methods == 1 ? "" : "s");
}

/* A name that was refused counts too, since another loader's class may share it. */
static bool may_have_probes(JNIEnv *env UNUSED, jclass cls UNUSED, const char *name) {
    return map_get(&instrument.probed, hash_add_text(0, name)) != MAP_MISSING ||
           (instrument.settings.kinds.parks && parks_are_in(name));
}

/* The JVM keeps the original of a class, and goes back to that when no agent changes it. */
void instrument_stop(JNIEnv *env) {
    struct probe_kinds kinds = instrument.settings.kinds;
    if ((probes_count(kinds) || kinds.parks) && !agent.jvm_is_ending)
        retransform_loaded(env, may_have_probes);
    agent_listen(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, false); /* it puts the parameters back */
    map_free(&instrument.probed);
    map_free(&instrument.left_alone);
    memset(&instrument, 0, sizeof instrument);
}
