#include "parse/catalog.h"

#include <string.h>

#include "format/names.h"

bool catalog_add_string(struct catalog *catalog, uint64_t id, const uint8_t *bytes, size_t count,
                        struct error *err) {
    struct string_span span = {catalog->string_bytes.count, count};
    return VEC_RESERVE(catalog->string_bytes, 1, err) && /* so that empty strings have a place */
           bytes_append(&catalog->string_bytes, bytes, count, err) &&
           map_put(&catalog->string_by_id, id, catalog->strings.count, err) &&
           VEC_PUSH(catalog->strings, err, span);
}

bool catalog_add_class(struct catalog *catalog, struct loaded_class loaded, struct error *err) {
    size_t index = catalog->classes.count;
    bool is_taken = map_get(&catalog->class_by_id, loaded.id) != MAP_MISSING;
    bool names_id = loaded.id != 0 && !(catalog->class_ids_final && is_taken);
    return VEC_PUSH(catalog->classes, err, loaded) &&
           map_put(&catalog->class_by_serial, loaded.serial, index, err) &&
           (!names_id || map_put(&catalog->class_by_id, loaded.id, index, err));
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
    map_free(&catalog->string_by_id);
    map_free(&catalog->class_by_serial);
    map_free(&catalog->class_by_id);
    map_free(&catalog->frame_by_id);
}
