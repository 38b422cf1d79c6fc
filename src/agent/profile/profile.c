#include "agent/profile/profile.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* About what each thing takes in a file. */
enum {
    STRING_BYTES = 13,
    CLASS_BYTES = 38,
    FRAME_BYTES = 33,
    TRACE_BYTES = 21,
    THREAD_BYTES = 130,
    READING_BYTES = 150,
    TEXT_FRAME_BYTES = 80,
    TEXT_ROW_BYTES = 100,
};
static const unsigned row_bytes[TALLY_LIMIT] = {8, 24, 110, 60, 40};

uint64_t profile_share_bytes(const struct profile *profile, enum share share) {
    static const unsigned parts[SHARE_LIMIT] = {16, 3, 4, 5, 3, 1}; /* of 32 */
    unsigned spare =
        share == SHARE_STACKS && !profile->settings.has_samples ? parts[SHARE_DETAILS] : 0;
    return profile->settings.limit_bytes * (parts[share] + spare) / 32;
}

static bool has_room(const struct profile *profile, enum share share) {
    return profile_percent_used(profile, share) < 100 && !error_is_set(&profile->error);
}

static uint32_t intern(struct profile *profile, struct interner *table, const void *key,
                       size_t length, enum share share, size_t file_bytes) {
    if (!has_room(profile, share)) {
        uint32_t number = interner_find(table, key, length);
        return number == MAP_MISSING ? 0 : number;
    }
    size_t before = table->keys.count;
    uint32_t number = interner_add(table, key, length, &profile->error);
    profile->used[share] += table->keys.count > before ? file_bytes : 0;
    return number == MAP_MISSING ? 0 : number;
}

static uint32_t add_string(struct profile *profile, const char *text, enum share share) {
    return intern(profile, &profile->strings, text, strlen(text), share,
                  STRING_BYTES + strlen(text));
}

static uint32_t add_class(struct profile *profile, uint32_t name, enum share share) {
    uint32_t cls = (uint32_t)profile->class_names.count;
    if (!has_room(profile, share) || !VEC_PUSH(profile->class_names, &profile->error, name))
        return NOT_RECORDED;
    profile->used[share] += CLASS_BYTES;
    if (map_get(&profile->class_by_name, name) == MAP_MISSING)
        map_put(&profile->class_by_name, name, cls, &profile->error);
    return cls;
}

uint32_t profile_load_class(struct profile *profile, const char *name) {
    uint32_t cls = add_class(profile, add_string(profile, name, SHARE_CLASSES), SHARE_CLASSES);
    profile->unrecorded_classes += cls == NOT_RECORDED;
    return cls;
}

void profile_unload_class(struct profile *profile, uint32_t cls) {
    if (cls != NOT_RECORDED)
        (void)VEC_PUSH(profile->unloaded_classes, &profile->error, cls);
}

uint32_t profile_class(struct profile *profile, const char *name) {
    uint32_t string = add_string(profile, name, SHARE_STACKS);
    uint32_t cls = map_get(&profile->class_by_name, string);
    if (cls == MAP_MISSING)
        cls = add_class(profile, string, SHARE_STACKS);
    return cls == NOT_RECORDED ? 0 : cls;
}

/* Virtual threads come in millions, and must leave room for the others. */
bool profile_takes_thread(const struct profile *profile, bool is_virtual) {
    return has_room(profile, SHARE_THREADS) &&
           (!is_virtual || profile_percent_used(profile, SHARE_THREADS) < 50);
}

uint32_t profile_start_thread(struct profile *profile, const struct profile_thread *thread,
                              const char *group, const char *parent_group) {
    struct profile_thread own = *thread;
    if (!profile_takes_thread(profile, own.is_virtual) ||
        !VEC_RESERVE(profile->threads, 1, &profile->error) ||
        !(own.name = allocate_text(&profile->error, "%s", thread->name))) {
        profile->unrecorded_threads++;
        return NOT_RECORDED;
    }
    own.group = add_string(profile, group, SHARE_THREADS);
    own.parent_group = add_string(profile, parent_group, SHARE_THREADS);
    profile->used[SHARE_THREADS] += THREAD_BYTES + strlen(own.name);
    profile->threads.items[profile->threads.count] = own;
    return (uint32_t)profile->threads.count++;
}

void profile_rename_thread(struct profile *profile, uint32_t thread, const char *name) {
    char *copy = thread == NOT_RECORDED ? NULL : strdup(name);
    if (!copy)
        return;
    profile->used[SHARE_THREADS] += strlen(copy) - strlen(profile->threads.items[thread].name);
    free(profile->threads.items[thread].name);
    profile->threads.items[thread].name = copy;
}

void profile_end_thread(struct profile *profile, uint32_t thread, uint64_t time_ms) {
    if (thread != NOT_RECORDED && VEC_PUSH(profile->ended_threads, &profile->error, thread))
        profile->threads.items[thread].end_ms = time_ms;
}

uint32_t profile_frame(struct profile *profile, struct frame_names names, int32_t line) {
    struct profile_method method = {.cls = profile_class(profile, names.cls)};
    method.name = add_string(profile, names.method, SHARE_STACKS);
    method.signature = add_string(profile, names.signature, SHARE_STACKS);
    method.source = add_string(profile, names.source, SHARE_STACKS);
    struct profile_frame frame = {
        intern(profile, &profile->methods, &method, sizeof method, SHARE_STACKS, 0), line};
    return intern(profile, &profile->frames, &frame, sizeof frame, SHARE_STACKS, FRAME_BYTES);
}

uint32_t profile_marker(struct profile *profile, const char *cls, const char *method) {
    struct frame_names names = {cls, method[0] ? method : cls, "()V", ""};
    return profile_frame(profile, names, LINE_UNKNOWN);
}

/* The innermost frames go last, since they say where the time is spent. */
static size_t affordable_depth(const struct profile *profile) {
    uint64_t used = profile_percent_used(profile, SHARE_STACKS);
    if (profile->settings.is_exact) /* every method and site must still get a row */
        return used < 45 ? SIZE_MAX : used < 75 ? 2 : 1;
    return used < 70 ? SIZE_MAX : used < 85 ? 8 : 1;
}

size_t profile_context_depth(const struct profile *profile, bool is_notable) {
    return is_notable || profile_percent_used(profile, SHARE_STACKS) < 15 ? SIZE_MAX : 2;
}

uint32_t profile_trace(struct profile *profile, struct profile_trace *trace, size_t depth) {
    size_t affordable = affordable_depth(profile);
    if (depth > 1 && depth - 1 > affordable &&
        interner_find(&profile->traces, trace, (depth + 1) * sizeof(uint32_t)) == MAP_MISSING) {
        profile->shortened_stacks++;
        trace->frames[affordable] = profile->truncated_frame;
        trace->thread = affordable > 1 ? trace->thread : NOT_RECORDED;
        depth = affordable + 1;
    }
    return intern(profile, &profile->traces, trace, (depth + 1) * sizeof(uint32_t), SHARE_STACKS,
                  TRACE_BYTES + depth * (profile->settings.is_text ? TEXT_FRAME_BYTES : 4));
}

uint32_t profile_row(struct profile *profile, enum tally_kind kind, struct tally_key key) {
    struct tally *tally = &profile->tallies[kind];
    if (!VEC_RESERVE(tally->rows, 1, &profile->error))
        return 0;
    uint32_t row = intern(profile, &tally->keys, &key, sizeof key, SHARE_STACKS,
                          row_bytes[kind] + (profile->settings.is_text ? TEXT_ROW_BYTES : 0));
    tally->rows.count = tally->keys.keys.count; /* new room is zeroed */
    return row;
}

uint64_t *profile_counts(struct profile *profile, enum tally_kind kind, uint32_t row) {
    profile->tallies[kind].rows.items[row].changed = true;
    return profile->tallies[kind].rows.items[row].counts;
}

static struct property *property_named(struct profile *profile, const char *name) {
    for (size_t i = 0; i < profile->properties.count; i++)
        if (strcmp(profile->properties.items[i].name, name) == 0)
            return &profile->properties.items[i];
    struct property added = {0};
    snprintf(added.name, sizeof added.name, "%s", name);
    return VEC_PUSH(profile->properties, &profile->error, added)
               ? &profile->properties.items[profile->properties.count - 1]
               : NULL;
}

void profile_set(struct profile *profile, const char *name, const char *format, ...) {
    char value[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(value, sizeof value, format, args);
    va_end(args);
    struct property *property = property_named(profile, name);
    if (!property || (property->value && strcmp(property->value, value) == 0))
        return;
    free(property->value);
    property->value = strdup(value);
    property->changed = property->value != NULL;
}

static size_t reading_bytes(const struct reading *reading) {
    return READING_BYTES + (reading->detail ? strlen(reading->detail) : 0);
}

/* The first and the last stay. */
static void drop_every_other_reading(struct profile *profile) {
    size_t kept = 0;
    for (size_t i = 0; i < profile->readings.count; i++) {
        struct reading *reading = &profile->readings.items[i];
        if (i % 2 == 0 || i + 1 == profile->readings.count) {
            profile->readings.items[kept++] = *reading;
            continue;
        }
        reading[1].longest_pause_ns =
            max_u64(reading[1].longest_pause_ns, reading->longest_pause_ns);
        profile->used[SHARE_READINGS] -= reading_bytes(reading);
        free(reading->detail);
    }
    profile->readings.count = kept;
}

bool profile_add_reading(struct profile *profile, struct reading reading) {
    if (!VEC_PUSH(profile->readings, &profile->error, reading)) {
        free(reading.detail);
        return false;
    }
    profile->used[SHARE_READINGS] += reading_bytes(&reading);
    if (has_room(profile, SHARE_READINGS) || profile->readings.count < 16)
        return false;
    drop_every_other_reading(profile);
    return true;
}

bool profile_start(struct profile *profile) {
    uint32_t stand_in[] = {NOT_RECORDED, profile_marker(profile, "<limit>", "reached")};
    profile_trace(profile, (struct profile_trace *)stand_in, 1);
    profile->truncated_frame = profile_marker(profile, "<limit>", "truncated");
    for (enum tally_kind kind = 0; kind < TALLY_LIMIT; kind++)
        profile_row(profile, kind, (struct tally_key){0});
    return !error_is_set(&profile->error);
}

void profile_free(struct profile *profile) {
    struct interner *tables[] = {&profile->strings, &profile->methods, &profile->frames,
                                 &profile->traces,  &profile->natives, &profile->activities};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        interner_free(tables[i]);
    for (size_t i = 0; i < TALLY_LIMIT; i++) {
        interner_free(&profile->tallies[i].keys);
        VEC_FREE(profile->tallies[i].rows);
    }
    for (size_t i = 0; i < profile->threads.count; i++)
        free(profile->threads.items[i].name);
    for (size_t i = 0; i < profile->properties.count; i++)
        free(profile->properties.items[i].value);
    for (size_t i = 0; i < profile->readings.count; i++)
        free(profile->readings.items[i].detail);
    void *arrays[] = {profile->class_names.items, profile->unloaded_classes.items,
                      profile->threads.items,     profile->ended_threads.items,
                      profile->properties.items,  profile->readings.items,
                      profile->moments.all.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        big_free(arrays[i]);
    map_free(&profile->class_by_name);
    free(profile->processes);
    free(profile->monitor_dump);
    *profile = (struct profile){0};
}
