#include "analysis/owners.h"
#include "analysis/surveys.h"
#include "base/pattern.h"

struct survey {
    struct analysis *analysis;
    struct tally *tally;
    const char *class_pattern;
    struct map owner_by_key, counted_values, counted_threads;
};

static bool is_new(struct objects *objects, struct map *seen, uint64_t high, uint32_t low) {
    return map_get(seen, high << 32 | low) == MAP_MISSING &&
           map_put(seen, high << 32 | low, 0, &objects->error);
}

static const struct link *owner_of_key(struct survey *survey, uint32_t key) {
    uint32_t number = map_get(&survey->owner_by_key, key);
    if (number == MAP_MISSING) {
        number = number_of_link(owner_of_thread_local(survey->analysis, key));
        map_put(&survey->owner_by_key, key, number, &survey->analysis->objects->error);
    }
    return link_numbered(survey->analysis, number);
}

/* An entry is stale once its ThreadLocal has gone, whether or not a collection has cleared it. A
 * value that several threads have counts once for each owner. */
static void add_entry(struct survey *survey, uint32_t thread, struct entry entry) {
    struct objects *objects = survey->analysis->objects;
    struct share key = {strength_of(objects, entry.key) != REACH_STRONG,
                        .class_name = entry.value ? class_of(objects, entry.value)->name : NULL};
    if (!filter_passes(survey->class_pattern, key.class_name))
        return;
    key.owner = key.kind ? NULL : owner_of_key(survey, entry.key);
    uint64_t bytes =
        is_new(objects, &survey->counted_values, number_of_link(key.owner), entry.value)
            ? retained_by(objects, entry.value)
            : 0;
    struct share *share = tally_add(objects, survey->tally, key, bytes);
    if (!objects_ok(objects))
        return;
    share->more[MORE_SHARED_BYTES] += dominates(objects, thread, entry.value) ? 0 : bytes;
    share->more[MORE_THREADS] +=
        thread && is_new(objects, &survey->counted_threads,
                         (uint64_t)(share - survey->tally->shares.items), thread);
    if (share_consider(share, entry.value, bytes))
        share->example_holder = thread;
}

void find_thread_locals(struct analysis *analysis, const char *class_pattern,
                        const char *thread_pattern, struct tally *tally) {
    struct objects *objects = analysis->objects;
    struct survey survey = {analysis, tally, class_pattern};
    entry_vec entries = {0};
    FOR_EACH_INSTANCE (map, objects, ROLE_THREAD_LOCAL_MAP) {
        uint32_t node = path_parent_of(objects, map);
        const struct thread *thread = thread_at(&analysis->tables, node);
        entries.count = 0;
        if (strength_of(objects, map) == REACH_STRONG &&
            filter_passes(thread_pattern, thread ? thread->name : NULL))
            collection_entries(objects, map, SIZE_MAX, &entries);
        for (size_t i = 0; i < entries.count && objects_ok(objects); i++)
            add_entry(&survey, node, entries.items[i]);
    }
    tally_sort_by_bytes(tally);
    VEC_FREE(entries);
    map_free(&survey.owner_by_key);
    map_free(&survey.counted_values);
    map_free(&survey.counted_threads);
}
