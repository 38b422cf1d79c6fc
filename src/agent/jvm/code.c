#include "agent/jvm/code.h"

#include <stdio.h>
#include <string.h>

#include "agent/jvm/classes.h"
#include "agent/profile/code_map.h"

enum { MAX_STUB_NAMES = 4096, NAME_SIZE = 64 };

/* The JVM may hold locks of its own during these events, so nothing calls it under this one. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    bool is_on;
    struct code_map map;
    struct interner stub_names;
} known;

void code_start(bool with_methods) {
    pthread_mutex_lock(&lock);
    known.is_on = true;
    pthread_mutex_unlock(&lock);
    /* The JIT also takes the first as the request to note exact positions. */
    if (with_methods && AGENT_NEEDS(can_generate_compiled_method_load_events))
        agent_listen(JVMTI_EVENT_COMPILED_METHOD_LOAD, true);
    if (agent_listen(JVMTI_EVENT_DYNAMIC_CODE_GENERATED, true))
        (void)JVMTI(GenerateEvents, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
}

void code_stop(void) {
    pthread_mutex_lock(&lock);
    code_map_free(&known.map);
    interner_free(&known.stub_names);
    memset(&known, 0, sizeof known);
    pthread_mutex_unlock(&lock);
}

static void add(const void *start, jint size, jmethodID method, const char *name) {
    struct error err = {0};
    struct code code = {(uintptr_t)start, (uintptr_t)start + (uint64_t)size, method};
    pthread_mutex_lock(&lock);
    if (known.is_on && name)
        code.stub = known.stub_names.keys.count < MAX_STUB_NAMES
                        ? interner_add(&known.stub_names, name, strlen(name), &err)
                        : interner_find(&known.stub_names, name, strlen(name));
    if (known.is_on && size > 0 && code.stub != MAP_MISSING)
        code_map_add(&known.map, code, &err);
    pthread_mutex_unlock(&lock);
}

void JNICALL code_on_method(jvmtiEnv *jvmti UNUSED, jmethodID method, jint size, const void *start,
                            jint map_length UNUSED, const jvmtiAddrLocationMap *map UNUSED,
                            const void *more UNUSED) {
    if (method)
        add(start, size, method, NULL);
}

/* Its name has to pass for a method's, in text files too. Adapters have a signature in brackets. */
void JNICALL code_on_stub(jvmtiEnv *jvmti UNUSED, const char *name, const void *start, jint size) {
    char word[NAME_SIZE];
    snprintf(word, sizeof word, "%.*s", (int)strcspn(name, "("), name);
    for (char *c = word; (c = strpbrk(c, " .;[/<>:"));)
        *c = '_';
    if (word[0])
        add(start, size, NULL, word);
}

struct sampled_frame code_frame(JNIEnv *env, uint64_t address) {
    char name[NAME_SIZE] = "stub";
    pthread_mutex_lock(&lock);
    const struct code *code = code_map_find(&known.map, address);
    jmethodID method = code ? code->method : NULL;
    if (code && !method)
        snprintf(name, sizeof name, "%s",
                 (const char *)interner_key(&known.stub_names, code->stub));
    pthread_mutex_unlock(&lock);
    if (method)
        return (struct sampled_frame){frame_of(env, (jvmtiFrameInfo){method, -1}, false),
                                      FRAME_COMPILED, true};
    return (struct sampled_frame){profile_native_frame(&agent.profile, "", name), FRAME_NATIVE};
}
