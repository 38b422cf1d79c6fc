#include "parse/catalog.h"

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
    return VEC_PUSH(catalog->classes, err, loaded) &&
           define(catalog, &catalog->class_by_serial, loaded.serial, index, err) &&
           (!loaded.id || define(catalog, &catalog->class_by_id, loaded.id, index, err));
}

bool catalog_add_frame(struct catalog *catalog, struct frame frame, struct error *err) {
    return define(catalog, &catalog->frame_by_id, frame.id, catalog->frames.count, err) &&
           VEC_PUSH(catalog->frames, err, frame);
}

bool catalog_add_trace(struct catalog *catalog, struct trace trace, struct error *err) {
    return define(catalog, &catalog->trace_by_serial, trace.serial, catalog->traces.count, err) &&
           VEC_PUSH(catalog->traces, err, trace);
}

bool catalog_add_extension(struct catalog *catalog, const uint8_t *line, size_t length,
                           struct error *err) {
    return bytes_append(&catalog->extension_lines, line, length, err) &&
           bytes_append(&catalog->extension_lines, "", 1, err);
}

static const uint8_t *find_string(const struct catalog *catalog, uint64_t id, size_t *length) {
    uint32_t index = map_get(&catalog->string_by_id, id);
    if (index == MAP_MISSING)
        return NULL;
    *length = catalog->strings.items[index].length;
    return catalog->string_bytes.items + catalog->strings.items[index].start;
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
    map_free(&catalog->string_by_id);
    map_free(&catalog->class_by_serial);
    map_free(&catalog->class_by_id);
    map_free(&catalog->frame_by_id);
}
