#include "parse/write/catalog_redact.h"

#include <string.h>

#include "base/pattern.h"

/* What is not listed goes, so that a later agent's additions do too. */
static const char profile_kinds[] =
    "thread-object|state|site|site-total|monitor|locks-begin|lock|thread-state|call|steps|native|activity|at";
static const char profile_properties[] =
    "cpu|sampler|interval_ns|sites|monitors|lock_waits|monitor_dump_ms|probe_ns|site_probes|probed_classes|probed_methods|"
    "unprobed_classes|unprobed_methods|dropped_samples|failed_walks|shortened_stacks|"
    "unrecorded_classes|unrecorded_threads|unsampled_threads|walker|cut_stacks|"
    "asked_interval_ns|process_cpu_ns|sampled_cpu_ns|undetailed_samples|stackless_samples|failed_native_walks";

bool is_jvm_thread_name(const char *name) {
    return any_glob_matches("main|system|hprof|Finalizer|Reference Handler|Signal Dispatcher|"
                            "Attach Listener|Common-Cleaner|Notification Thread|DestroyJavaVM|"
                            "InnocuousThreadGroup|VirtualThreads|CarrierThreads|"
                            "FinalizerDaemon|FinalizerWatchdogDaemon|ReferenceQueueDaemon",
                            name);
}

static void keep_thread_rows(struct extension_reader *reader, bool keeps_groups,
                             struct extension_lines *kept) {
    char **f = reader->fields;
    while (extension_next_row(reader))
        if (reader->field_count >= 6)
            extension_row(kept, "thread", "ssssss", f[0], f[1], f[2], f[3], f[4],
                          keeps_groups || !*f[5] || is_jvm_thread_name(f[5]) ? f[5]
                                                                             : REDACTED_GROUP);
}

static void keep_properties(struct extension_reader *reader, struct extension_lines *kept) {
    while (extension_next_row(reader))
        if (reader->field_count >= 2 && any_glob_matches(profile_properties, reader->fields[0]))
            extension_row(kept, "property", "ss", reader->fields[0], reader->fields[1]);
}

static bool keep_profile_lines(struct catalog *catalog, bool keeps_groups, struct error *err) {
    CLEANUP(extension_lines_free) struct extension_lines rewritten = {0};
    byte_vec *lines = &catalog->extension_lines;
    size_t kept = 0;
    for (size_t at = 0, size; at < lines->count; at += size) {
        AUTO_FREE char *line = allocate_text(err, "%s", (const char *)lines->items + at);
        struct extension_reader reader;
        if (!line)
            return false;
        size = strlen(line) + 1;
        if (!extension_open(&reader, line))
            continue;
        if (strcmp(reader.kind, "property") == 0) {
            keep_properties(&reader, &rewritten);
        } else if (strcmp(reader.kind, "thread") == 0) {
            keep_thread_rows(&reader, keeps_groups, &rewritten);
        } else if (any_glob_matches(profile_kinds, reader.kind)) {
            memmove(lines->items + kept, lines->items + at, size);
            kept += size;
        }
    }
    lines->count = kept;
    return catalog_add_rows(catalog, &rewritten, err);
}

/* A name has no zero byte, so one shows where a garbled length took in the records after it. */
static void keep_names(struct catalog *catalog, struct map *kept, const uint64_t *ids, size_t count,
                       struct error *err) {
    for (size_t i = 0; i < count; i++) {
        uint32_t index = map_get(&catalog->string_by_id, ids[i]);
        if (index == MAP_MISSING || catalog->strings.items[index].ends_in_damage)
            continue;
        struct string_span *span = &catalog->strings.items[index];
        span->length =
            strnlen((const char *)catalog->string_bytes.items + span->start, span->length);
        map_put(kept, ids[i], index, err);
    }
}

static void replace_name(struct catalog *catalog, uint64_t *id, const char *stand_in,
                         struct error *err) {
    AUTO_FREE char *name = catalog_text(catalog, *id, err);
    if (stand_in && name && *name && !is_jvm_thread_name(name))
        *id = catalog_intern(catalog, stand_in, strlen(stand_in), err);
}

/* Each thread gets a name of its own, so that profiles still tell them apart. */
static void replace_thread_names(struct catalog *catalog, struct kept_names names,
                                 struct error *err) {
    for (size_t i = 0; i < catalog->threads.count; i++) {
        struct started_thread *thread = &catalog->threads.items[i];
        if (!names.threads) {
            AUTO_FREE char *name = allocate_text(err, REDACTED_THREAD, thread->serial);
            replace_name(catalog, &thread->name_id, name, err);
        }
        if (!names.groups) {
            replace_name(catalog, &thread->group_id, REDACTED_GROUP, err);
            replace_name(catalog, &thread->parent_group_id, REDACTED_GROUP, err);
        }
    }
}

bool catalog_redact(struct catalog *catalog, const u64_vec *name_ids, struct kept_names names,
                    struct error *err) {
    struct map kept = {0};
    replace_thread_names(catalog, names, err);
    keep_names(catalog, &kept, name_ids->items, name_ids->count, err);
    for (size_t i = 0; i < catalog->classes.count; i++)
        keep_names(catalog, &kept, &catalog->classes.items[i].name_id, 1, err);
    for (size_t i = 0; i < catalog->frames.count; i++) {
        const struct frame *frame = &catalog->frames.items[i];
        const uint64_t ids[] = {frame->name_id, frame->signature_id, frame->source_id};
        keep_names(catalog, &kept, ids, COUNT_OF(ids), err);
    }
    for (size_t i = 0; i < catalog->threads.count; i++) {
        const struct started_thread *thread = &catalog->threads.items[i];
        const uint64_t ids[] = {thread->name_id, thread->group_id, thread->parent_group_id};
        keep_names(catalog, &kept, ids, COUNT_OF(ids), err);
    }
    map_free(&catalog->string_by_id);
    catalog->string_by_id = kept;
    return !error_is_set(err) && keep_profile_lines(catalog, names.groups, err);
}
