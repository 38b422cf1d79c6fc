/* The JVM samples each thread's allocations after a random number of bytes with a given mean. An
 * object of `size` bytes is then sampled with the chance 1 - exp(-size / mean), and stands for the
 * inverse of that. The mean is short for a program that allocates little. */
#include "agent/jvm/sites.h"

#include <inttypes.h>
#include <string.h>

#include "agent/jvm/classes.h"
#include "agent/jvm/newer_jvmti.h"
#include "agent/jvm/survivors.h"
#include "agent/jvm/threads.h"
#include "base/os.h"

enum {
    JVM_INTERVAL = 512 << 10, /* its default, and the longest that we choose */
    SHORTEST_INTERVAL = 16 << 10,
    BUSY_SAMPLES = 256, /* in a second */
};

static struct {
    uint64_t recent_samples, samples;
    atomic_bool is_on; /* the JVM's sampler */
} sites;

static bool adapts;
static atomic_int interval = JVM_INTERVAL;
static pthread_key_t drawn_interval; /* the mean from which a thread drew its next sample */
static char filler_mark;             /* in its place, while the thread allocates for us */
static pthread_once_t key_once = PTHREAD_ONCE_INIT;

static void make_key(void) {
    pthread_key_create(&drawn_interval, NULL);
}

static void set_interval(int bytes) {
    interval = bytes;
    if (sites.is_on)
        set_heap_sampling_interval(bytes);
}

bool sites_start(void) {
    pthread_once(&key_once, make_key);
    survivors_start();
    int64_t bytes = agent.options.sample_bytes;
    adapts = bytes == OPTION_AUTO;
    sites.is_on = !agent.options.exact && needs_capability(CAN_SAMPLE_ALLOCATIONS);
    set_interval(adapts ? 2 * SHORTEST_INTERVAL : (int)bytes);
    return sites.is_on && agent_listen(EVENT_SAMPLED_OBJECT_ALLOC, true);
}

void sites_stop(JNIEnv *env) {
    survivors_stop(env);
    set_interval(JVM_INTERVAL);
    memset(&sites, 0, sizeof sites);
}

static void note_draw(void) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a key holds nothing but a pointer
    pthread_setspecific(drawn_interval, (void *)(intptr_t)interval);
}

/* Allocates arrays of `bytes` until one is sampled, and has that sample ignored. */
static void use_up_sample(JNIEnv *env, jsize bytes, int most_arrays) {
    pthread_setspecific(drawn_interval, &filler_mark);
    for (int i = 0; i < most_arrays && pthread_getspecific(drawn_interval) == &filler_mark; i++) {
        jobject filler = JNI(NewByteArray, bytes);
        if (!java_succeeded(env, &(struct error){0}))
            break;
        JNI(DeleteLocalRef, filler);
    }
    if (pthread_getspecific(drawn_interval) == &filler_mark)
        note_draw();
}

/* JDK 11 always samples a thread's first object, which would then stand for far too much. */
void sites_on_thread_start(JNIEnv *env) {
    if (sites.is_on)
        use_up_sample(env, 0, java_release() < 17);
}

void sites_use_up_buffer(JNIEnv *env) {
    enum { STEP = 4 << 10, MOST = 64 << 20 };
    if (sites.is_on)
        use_up_sample(env, STEP, MOST / STEP);
}

/* 1 - exp(-x), without the maths library: a short series, and then the rule for doubling x. */
static double chance_of_sample(double x) {
    if (x > 40)
        return 1;
    x /= 4096;
    double chance = x * (1 - x / 2 * (1 - x / 3));
    for (int i = 0; i < 12; i++)
        chance *= 2 - chance;
    return chance;
}

void sites_add(JNIEnv *env, jobject object, struct tally_key key, uint64_t size, double objects) {
    struct survivor sample = {.bytes = (uint64_t)(objects * (double)size + 0.5),
                              .objects = (uint64_t)(objects * (double)OBJECT_UNIT + 0.5),
                              .time_ms = (os_now_ns() - agent.start_ns) / 1000000,
                              .row = profile_row(&agent.profile, TALLY_SITES, key) & INT32_MAX};
    profile_add_objects(&agent.profile, sample.row, false, sample.time_ms, (int64_t)sample.bytes,
                        (int64_t)sample.objects);
    sites.samples++;
    survivors_add(env, object, sample);
}

static void note_sample(void) {
    if (++sites.recent_samples % BUSY_SAMPLES == 0 && adapts && interval < JVM_INTERVAL)
        set_interval(2 * interval);
}

double sites_draw(uint64_t size) {
    static _Thread_local uint64_t state;
    if (!state)
        state = hash_add(os_now_ns(), (uintptr_t)&state);
    state = state * 6364136223846793005u + 1442695040888963407u;
    uint64_t mean = (uint64_t)interval;
    if (((state >> 32) * mean) >> 32 >= size || !agent_enter())
        return 0;
    note_sample();
    agent_leave();
    return size >= mean ? 1 : (double)mean / (double)size;
}

void JNICALL sites_on_allocation(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread,
                                 jobject object, jclass cls, jlong size) {
    intptr_t mean = (intptr_t)pthread_getspecific(drawn_interval);
    note_draw(); /* the JVM has just drawn again */
    AUTO_JVMTI char *name = mean == (intptr_t)&filler_mark ? NULL : java_class_name(cls);
    if (!name || !agent_enter())
        return;
    note_sample();
    uint32_t recorded, trace;
    if (threads_is_picked(env, thread, &recorded)) {
        if (!trace_of_own_stack(env, recorded, &trace))
            return;
        sites_add(env, object, (struct tally_key){trace, profile_class(&agent.profile, name)},
                  (uint64_t)size,
                  1 / chance_of_sample((double)size / (double)(mean ? mean : JVM_INTERVAL)));
    }
    agent_leave();
}

void sites_refresh(JNIEnv *env, bool is_thorough) {
    if (!agent.profile.settings.has_sites || !agent_enter())
        return;
    if (is_thorough || !agent.options.exact)
        survivors_refresh(env);
    if (sites.recent_samples < BUSY_SAMPLES / 4 && adapts && interval > SHORTEST_INTERVAL)
        set_interval(interval / 2);
    sites.recent_samples = 0;
    if (!agent.options.exact)
        profile_set(&agent.profile, "allocation_samples", "%" PRIu64, sites.samples);
    agent_leave();
}
