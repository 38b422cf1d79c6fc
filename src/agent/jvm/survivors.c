#include "agent/jvm/survivors.h"

#include <string.h>

#include "agent/profile/encoder.h"

enum { MAX_SAMPLES = 1 << 16, FIRST_LEAST_BYTES = 16 << 10 };

static struct {
    VEC(struct survivor) kept;
    size_t count_after_sweep;
    uint64_t least_bytes; /* that a kept sample stands for; it rises when there are too many */
    uint32_t first_gc_count, swept_at_gc;
} survivors;

void survivors_start(void) {
    survivors.first_gc_count = survivors.swept_at_gc = (uint32_t)agent.gc_count;
}

void survivors_stop(JNIEnv *env) {
    for (size_t i = 0; i < survivors.kept.count; i++)
        JNI(DeleteWeakGlobalRef, survivors.kept.items[i].ref);
    VEC_FREE(survivors.kept);
    memset(&survivors, 0, sizeof survivors);
}

static void count_as_live(struct survivor *sample, bool is_live) {
    if (sample->is_counted == is_live)
        return;
    int64_t sign = is_live ? 1 : -1;
    profile_add_objects(&agent.profile, sample->row, true, sample->time_ms,
                        sign * (int64_t)sample->bytes, sign * (int64_t)sample->objects);
    sample->is_counted = is_live;
}

/* A light sample stays by chance, and then stands for as many more: the expected total is the same.
 */
static bool survives_thinning(struct survivor *sample) {
    if (sample->bytes >= survivors.least_bytes)
        return true;
    double share = (double)sample->bytes / (double)survivors.least_bytes;
    count_as_live(sample, false);
    sample->bytes = survivors.least_bytes;
    sample->objects = (uint64_t)((double)sample->objects / share);
    return agent_random() < share;
}

/* Most new objects are garbage, so one counts as live once it has been through a collection, or
 * while there has been none. */
static bool has_proved_live(const struct survivor *sample) {
    return sample->gc_count != survivors.swept_at_gc ||
           survivors.swept_at_gc == survivors.first_gc_count;
}

static void sweep(JNIEnv *env) {
    size_t kept = 0;
    survivors.swept_at_gc = (uint32_t)agent.gc_count;
    for (size_t i = 0; i < survivors.kept.count; i++) {
        struct survivor *sample = &survivors.kept.items[i];
        bool stays = !JNI(IsSameObject, sample->ref, NULL) && survives_thinning(sample);
        count_as_live(sample, stays && has_proved_live(sample));
        if (stays)
            survivors.kept.items[kept++] = *sample;
        else
            JNI(DeleteWeakGlobalRef, sample->ref);
    }
    survivors.kept.count = survivors.count_after_sweep = kept;
}

void survivors_refresh(JNIEnv *env) {
    if (survivors.swept_at_gc != (uint32_t)agent.gc_count)
        sweep(env);
}

/* Exact counts keep every object. A sweep then waits until it has enough new ones to pay for it. */
static void make_room(JNIEnv *env) {
    if (survivors.kept.count < MAX_SAMPLES)
        return;
    if (agent.options.exact) {
        if (survivors.kept.count >= 2 * survivors.count_after_sweep)
            survivors_refresh(env);
        return;
    }
    for (sweep(env); survivors.kept.count > MAX_SAMPLES * 3 / 4; sweep(env))
        survivors.least_bytes = max_u64(FIRST_LEAST_BYTES, 2 * survivors.least_bytes);
}

void survivors_add(JNIEnv *env, jobject object, struct survivor survivor) {
    make_room(env);
    survivor.gc_count = (uint32_t)agent.gc_count;
    if (!survives_thinning(&survivor) || !VEC_RESERVE(survivors.kept, 1, &agent.profile.error) ||
        !(survivor.ref = JNI(NewWeakGlobalRef, object)))
        return;
    count_as_live(&survivor, survivor.gc_count == survivors.first_gc_count);
    survivors.kept.items[survivors.kept.count++] = survivor;
}

void survivors_mark(JNIEnv *env, marker_vec *markers) {
    const struct interner *keys = &agent.profile.tallies[TALLY_SITES].keys;
    for (size_t i = 0; i < survivors.kept.count; i++) {
        const struct tally_key *key = interner_key(keys, survivors.kept.items[i].row);
        mark_object(env, markers, survivors.kept.items[i].ref, FIRST_TRACE_SERIAL + key->trace);
    }
}
