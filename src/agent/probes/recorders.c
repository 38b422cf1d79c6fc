#include "agent/probes/recorders.h"

#include "agent/jvm/threads.h"
#include "agent/probes/numbers.h"
#include "base/os.h"

_Static_assert(SHELF_ITEMS == 1 << RECORDER_BITS, "a recorder's number is a place on a shelf");

struct shelf recorders;
static uint32_t first_free = MAP_MISSING;
static struct map by_java_id;
static u32_vec frame_of_method; /* in the profile, or 0 until it is needed */
static u32_vec active_families;

static struct recorder *recorder_at(uint32_t number) {
    return shelf_item(&recorders, number, sizeof(struct recorder));
}

static struct recorder *take_free(void) {
    struct recorder *recorder = recorder_at(first_free);
    if (recorder) {
        first_free = recorder->next_free;
    } else if ((recorder = shelf_next(&recorders, sizeof *recorder))) {
        recorder->serial = 1;
        recorder->number = recorders.count;
        recorders.count++;
    }
    return recorder;
}

recorder_key recorder_of_thread(uint64_t java_id) {
    struct recorder *recorder = recorder_at(map_get(&by_java_id, java_id));
    if (recorder)
        return recorder_key_of(recorder);
    if (!(recorder = take_free()) ||
        !map_put(&by_java_id, java_id, recorder->number, &agent.profile.error))
        return 0;
    recorder->java_id = java_id;
    return recorder_key_of(recorder);
}

static struct call_method describe(uint32_t number) {
    const struct numbered_method *method = numbered_method((int32_t)number);
    if (!method || !VEC_RESERVE(frame_of_method, number + 1u, &agent.profile.error))
        return (struct call_method){0};
    uint32_t *frame = &frame_of_method.items[number];
    if (!*frame)
        *frame = profile_frame(&agent.profile, method->names, LINE_UNKNOWN);
    return (struct call_method){*frame, method->family};
}

void recorder_empty(recorder_key key) {
    struct recorder *recorder = recorder_lock(key);
    if (!recorder)
        return;
    struct call_target target = {&agent.profile, .describe = describe, .active = &active_families};
    bool is_picked = threads_id_is_picked(recorder->java_id, &target.thread);
    if (!agent.options.thread)
        target.thread = NOT_RECORDED;
    call_tree_advance(&recorder->tree, os_now_ns(), 0);
    if (is_picked)
        call_tree_add_to(&recorder->tree, &target);
    call_tree_clear(&recorder->tree);
    recorder->tree.last_ns = os_now_ns(); /* this was not the program's time */
    recorder_unlock(recorder);
}

void recorders_empty_all(void) {
    for (uint32_t i = 0; i < recorders.count; i++)
        if (recorder_at(i)->java_id)
            recorder_empty(recorder_key_of(recorder_at(i)));
}

static void release(struct recorder *recorder) {
    recorder_lock(recorder_key_of(recorder));
    recorder->serial = recorder->serial % ((1u << SERIAL_BITS) - 1) + 1;
    call_tree_free(&recorder->tree);
    recorder_unlock(recorder);
    map_remove(&by_java_id, recorder->java_id);
    recorder->java_id = 0;
    recorder->next_free = first_free;
    first_free = recorder->number;
}

void recorders_end_thread(uint64_t java_id) {
    struct recorder *recorder = recorder_at(map_get(&by_java_id, java_id));
    if (!recorder)
        return;
    recorder_empty(recorder_key_of(recorder));
    release(recorder);
}

void recorders_stop(void) {
    for (uint32_t i = 0; i < recorders.count; i++)
        if (recorder_at(i)->java_id)
            release(recorder_at(i));
    map_free(&by_java_id);
    VEC_FREE(frame_of_method);
    VEC_FREE(active_families);
}
