#include "parse/catalog.h"

#include <inttypes.h>
#include <string.h>

#include "format/names.h"

/* A later definition replaces an earlier one. */
static bool define(const struct catalog *catalog, struct map *map, uint64_t key, size_t index,
                   struct error *err) {
    return (catalog->is_settled && map_get(map, key) != MAP_MISSING) ||
           map_put(map, key, index, err);
}

bool catalog_add_string(struct catalog *catalog, uint64_t id, const uint8_t *bytes, size_t count,
                        struct error *err) {
    struct string_span span = {catalog->string_bytes.count, count};
    return VEC_RESERVE(catalog->string_bytes, 1, err) && /* so that empty strings have a place */
           bytes_append(&catalog->string_bytes, bytes, count, err) &&
           define(catalog, &catalog->string_by_id, id, catalog->strings.count, err) &&
           VEC_PUSH(catalog->strings, err, span);
}

bool catalog_add_class(struct catalog *catalog, struct loaded_class loaded, struct error *err) {
    size_t index = catalog->classes.count;
    loaded.position = catalog->position;
    return VEC_PUSH(catalog->classes, err, loaded) &&
           define(catalog, &catalog->class_by_serial, loaded.serial, index, err) &&
           (!loaded.id || define(catalog, &catalog->class_by_id, loaded.id, index, err));
}

bool catalog_add_frame(struct catalog *catalog, struct frame frame, struct error *err) {
    frame.position = catalog->position;
    return define(catalog, &catalog->frame_by_id, frame.id, catalog->frames.count, err) &&
           VEC_PUSH(catalog->frames, err, frame);
}

bool catalog_add_trace(struct catalog *catalog, struct trace trace, struct error *err) {
    trace.position = catalog->position;
    return define(catalog, &catalog->trace_by_serial, trace.serial, catalog->traces.count, err) &&
           VEC_PUSH(catalog->traces, err, trace);
}

bool catalog_add_extension(struct catalog *catalog, const uint8_t *line, size_t length,
                           struct error *err) {
    return bytes_append(&catalog->extension_lines, line, length, err) &&
           bytes_append(&catalog->extension_lines, "", 1, err);
}

bool catalog_add_thread(struct catalog *catalog, struct started_thread thread, struct error *err) {
    return map_put(&catalog->thread_serials, thread.serial, 0, err) &&
           VEC_PUSH(catalog->threads, err, thread);
}

bool catalog_add_rows(struct catalog *catalog, const struct extension_lines *rows,
                      struct error *err) {
    byte_vec *lines = &catalog->extension_lines;
    size_t start = lines->count;
    if (!error_forward(err, &rows->text.error) ||
        !bytes_append(lines, rows->text.bytes.items, rows->text.bytes.count, err))
        return false;
    for (size_t i = start; i < lines->count; i++)
        lines->items[i] = lines->items[i] == '\n' ? '\0' : lines->items[i];
    return true;
}

void catalog_check_total(const struct catalog *catalog, const char *what, uint64_t total,
                         uint64_t sum) {
    if (total != sum && total != UINT32_MAX)
        findings_add(
            catalog->findings, total > sum ? FINDING_CUT_OFF : FINDING_TOTAL, catalog->position, 1,
            "The total of %s is %" PRIu64 ", and the rows add up to %" PRIu64, what, total, sum);
}

static const uint8_t *find_string(const struct catalog *catalog, uint64_t id, size_t *length) {
    uint32_t index = map_get(&catalog->string_by_id, id);
    if (index == MAP_MISSING)
        return NULL;
    *length = catalog->strings.items[index].length;
    return catalog->string_bytes.items + catalog->strings.items[index].start;
}

/* The id fits in 4 bytes, and passes over any that another string has. */
uint64_t catalog_intern(struct catalog *catalog, const char *text, size_t length,
                        struct error *err) {
    for (uint32_t id = (uint32_t)(hash_bytes(text, length) >> 32);; id++) {
        size_t known_length = 0;
        const uint8_t *known = find_string(catalog, id, &known_length);
        if (id && !known)
            return catalog_add_string(catalog, id, (const uint8_t *)text, length, err) ? id : 0;
        if (id && known_length == length && (!length || memcmp(known, text, length) == 0))
            return id;
    }
}

uint32_t catalog_add_named_class(struct catalog *catalog, uint64_t id, const char *name,
                                 size_t length, struct error *err) {
    struct loaded_class loaded = {(uint32_t)(1 << 30 | catalog->classes.count), id,
                                  catalog_intern(catalog, name, length, err)};
    while (map_get(&catalog->class_by_serial, loaded.serial) != MAP_MISSING)
        loaded.serial++;
    return loaded.name_id && catalog_add_class(catalog, loaded, err) ? loaded.serial : 0;
}

uint32_t catalog_class_named(struct catalog *catalog, const char *name, size_t length,
                             struct error *err) {
    uint64_t name_id = catalog_intern(catalog, name, length, err);
    uint32_t serial = map_get(&catalog->class_by_name, name_id);
    if (serial != MAP_MISSING)
        return serial;
    serial = catalog_add_named_class(catalog, 0, name, length, err);
    return map_put(&catalog->class_by_name, name_id, serial, err) ? serial : 0;
}

bool catalog_string_is(const struct catalog *catalog, uint64_t id, const char *text) {
    size_t length = 0;
    const uint8_t *bytes = find_string(catalog, id, &length);
    return bytes && length == strlen(text) && memcmp(bytes, text, length) == 0;
}

bool catalog_string_starts(const struct catalog *catalog, uint64_t id, const char *prefix) {
    size_t length = 0;
    const uint8_t *bytes = find_string(catalog, id, &length);
    return bytes && length >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

char *catalog_text(const struct catalog *catalog, uint64_t id, struct error *err) {
    size_t length = 0;
    const uint8_t *bytes = find_string(catalog, id, &length);
    /* No name in a class file is longer, and one huge string may be named many times over. */
    return bytes ? text_from_utf8(bytes, min_u64(length, UINT16_MAX), err) : NULL;
}

char *catalog_class_name(const struct catalog *catalog, const struct loaded_class *loaded,
                         struct error *err) {
    AUTO_FREE char *name = loaded ? catalog_text(catalog, loaded->name_id, err) : NULL;
    return name ? class_name_to_source(name, err) : NULL;
}

static const struct loaded_class *class_at(const struct catalog *catalog, uint32_t index) {
    return index == MAP_MISSING ? NULL : &catalog->classes.items[index];
}

const struct loaded_class *catalog_class_by_serial(const struct catalog *catalog, uint32_t serial) {
    return class_at(catalog, map_get(&catalog->class_by_serial, serial));
}

const struct loaded_class *catalog_class_by_id(const struct catalog *catalog, uint64_t id) {
    return class_at(catalog, map_get(&catalog->class_by_id, id));
}

void catalog_free(struct catalog *catalog) {
    VEC_FREE(catalog->string_bytes);
    VEC_FREE(catalog->strings);
    VEC_FREE(catalog->classes);
    VEC_FREE(catalog->frames);
    VEC_FREE(catalog->traces);
    VEC_FREE(catalog->trace_frames);
    VEC_FREE(catalog->threads);
    VEC_FREE(catalog->ended_threads);
    VEC_FREE(catalog->samples);
    VEC_FREE(catalog->sites);
    VEC_FREE(catalog->unloaded_classes);
    VEC_FREE(catalog->extension_lines);
    map_free(&catalog->trace_by_serial);
    map_free(&catalog->thread_serials);
    map_free(&catalog->thread_by_object);
    map_free(&catalog->class_by_name);
    map_free(&catalog->string_by_id);
    map_free(&catalog->class_by_serial);
    map_free(&catalog->class_by_id);
    map_free(&catalog->frame_by_id);
}
