/* The JVM samples each thread's allocations after a random number of bytes with a given mean. An
 * object of `size` bytes is then sampled with the chance 1 - exp(-size / mean), and stands for the
 * inverse of that. The mean is short for a program that allocates little. */
#include "agent/jvm/sites.h"

#include <inttypes.h>
#include <string.h>

#include "agent/jvm/classes.h"
#include "agent/jvm/newer_jvmti.h"
#include "agent/jvm/threads.h"
#include "agent/profile/encoder.h"

enum {
    JVM_INTERVAL = 512 << 10, /* its default, and the longest that we choose */
    SHORTEST_INTERVAL = 16 << 10,
    BUSY_SAMPLES = 256, /* in a second */
    MAX_KEPT = 1 << 16,
};

struct kept_sample {
    jweak ref;
    uint64_t bytes, objects; /* that it stands for */
    uint64_t gc_count;       /* when it was allocated */
    uint32_t row;
    bool is_counted; /* among the live */
};

static struct {
    VEC(struct kept_sample) kept;
    uint64_t least_bytes; /* that a kept sample stands for; it rises when there are too many */
    uint64_t recent_samples, samples, first_gc_count, swept_at_gc;
    atomic_bool is_on;
} sites;

static atomic_int interval = JVM_INTERVAL;
static pthread_key_t drawn_interval; /* the mean from which a thread drew its next sample */
static char filler_mark;             /* in its place, while the thread allocates for us */
static pthread_once_t key_once = PTHREAD_ONCE_INIT;

static void make_key(void) {
    pthread_key_create(&drawn_interval, NULL);
}

static void set_interval(int bytes) {
    interval = bytes;
    set_heap_sampling_interval(bytes);
}

bool sites_start(void) {
    if (!needs_capability(CAN_SAMPLE_ALLOCATIONS))
        return false;
    pthread_once(&key_once, make_key);
    sites.first_gc_count = sites.swept_at_gc = agent.gc_count;
    sites.is_on = true;
    int64_t bytes = agent.options.sample_bytes;
    set_interval(bytes == OPTION_AUTO ? 2 * SHORTEST_INTERVAL : (int)bytes);
    return agent_listen(EVENT_SAMPLED_OBJECT_ALLOC, true);
}

void sites_stop(JNIEnv *env) {
    for (size_t i = 0; i < sites.kept.count; i++)
        JNI(DeleteWeakGlobalRef, sites.kept.items[i].ref);
    VEC_FREE(sites.kept);
    if (sites.is_on)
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

static void count_as_live(struct kept_sample *sample, bool is_live) {
    if (sample->is_counted == is_live)
        return;
    uint64_t *counts = profile_counts(&agent.profile, TALLY_SITES, sample->row);
    counts[COUNT_LIVE_BYTES] += is_live ? sample->bytes : -sample->bytes;
    counts[COUNT_LIVE_OBJECTS] += is_live ? sample->objects : -sample->objects;
    sample->is_counted = is_live;
}

/* A light sample stays by chance, and then stands for as many more: the expected total is the same.
 */
static bool survives_thinning(struct kept_sample *sample) {
    if (sample->bytes >= sites.least_bytes)
        return true;
    double share = (double)sample->bytes / (double)sites.least_bytes;
    count_as_live(sample, false);
    sample->bytes = sites.least_bytes;
    sample->objects = (uint64_t)((double)sample->objects / share);
    return agent_random() < share;
}

/* Most new objects are garbage, so one counts as live once it has been through a collection, or
 * while there has been none. */
static bool has_proved_live(const struct kept_sample *sample) {
    return sample->gc_count != sites.swept_at_gc || sites.swept_at_gc == sites.first_gc_count;
}

static void sweep(JNIEnv *env) {
    size_t kept = 0;
    sites.swept_at_gc = agent.gc_count;
    for (size_t i = 0; i < sites.kept.count; i++) {
        struct kept_sample *sample = &sites.kept.items[i];
        bool stays = !JNI(IsSameObject, sample->ref, NULL) && survives_thinning(sample);
        count_as_live(sample, stays && has_proved_live(sample));
        if (stays)
            sites.kept.items[kept++] = *sample;
        else
            JNI(DeleteWeakGlobalRef, sample->ref);
    }
    sites.kept.count = kept;
}

static void keep(JNIEnv *env, jobject object, struct kept_sample sample) {
    if (sites.kept.count >= MAX_KEPT) {
        sweep(env);
        for (; sites.kept.count > MAX_KEPT * 3 / 4; sweep(env))
            sites.least_bytes = max_u64(SHORTEST_INTERVAL, 2 * sites.least_bytes);
    }
    if (!survives_thinning(&sample) || !VEC_RESERVE(sites.kept, 1, &agent.profile.error) ||
        !(sample.ref = JNI(NewWeakGlobalRef, object)))
        return;
    count_as_live(&sample, sample.gc_count == sites.first_gc_count);
    sites.kept.items[sites.kept.count++] = sample;
}

static void record(JNIEnv *env, jobject object, struct tally_key key, double size, double mean) {
    double objects = 1 / chance_of_sample(size / mean);
    struct kept_sample sample = {.bytes = (uint64_t)(objects * size + 0.5),
                                 .objects = (uint64_t)(objects * OBJECT_UNIT + 0.5),
                                 .gc_count = agent.gc_count,
                                 .row = profile_row(&agent.profile, TALLY_SITES, key)};
    uint64_t *counts = profile_counts(&agent.profile, TALLY_SITES, sample.row);
    counts[COUNT_BYTES] += sample.bytes;
    counts[COUNT_OBJECTS] += sample.objects;
    sites.samples++;
    keep(env, object, sample);
}

void JNICALL sites_on_allocation(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread,
                                 jobject object, jclass cls, jlong size) {
    intptr_t mean = (intptr_t)pthread_getspecific(drawn_interval);
    note_draw(); /* the JVM has just drawn again */
    AUTO_JVMTI char *name = mean == (intptr_t)&filler_mark ? NULL : java_class_name(cls);
    if (!name || !agent_enter())
        return;
    if (++sites.recent_samples % BUSY_SAMPLES == 0 && agent.options.sample_bytes == OPTION_AUTO &&
        interval < JVM_INTERVAL)
        set_interval(2 * interval);
    uint32_t recorded, trace;
    if (threads_is_picked(env, thread, &recorded)) {
        if (!trace_of_own_stack(env, recorded, &trace))
            return;
        record(env, object, (struct tally_key){trace, profile_class(&agent.profile, name)},
               (double)size, (double)(mean ? mean : JVM_INTERVAL));
    }
    agent_leave();
}

void sites_refresh(JNIEnv *env) {
    if (!sites.is_on || !agent_enter())
        return;
    if (sites.swept_at_gc != agent.gc_count)
        sweep(env);
    if (sites.recent_samples < BUSY_SAMPLES / 4 && agent.options.sample_bytes == OPTION_AUTO &&
        interval > SHORTEST_INTERVAL)
        set_interval(interval / 2);
    sites.recent_samples = 0;
    profile_set(&agent.profile, "allocation_samples", "%" PRIu64, sites.samples);
    agent_leave();
}

void sites_mark(JNIEnv *env, marker_vec *markers) {
    if (!agent_enter())
        return;
    const struct interner *keys = &agent.profile.tallies[TALLY_SITES].keys;
    for (size_t i = 0; i < sites.kept.count; i++) {
        const struct tally_key *key = interner_key(keys, sites.kept.items[i].row);
        mark_object(env, markers, sites.kept.items[i].ref, FIRST_TRACE_SERIAL + key->trace);
    }
    agent_leave();
}
