#include "explore/mcp/shorten.h"

#include <stdbool.h>
#include <string.h>

enum { STRING_BYTES = 4096, BYTES_PER_ITEM = 16, BYTES_PER_MEMBER = 2 };

size_t json_bytes(const json_t *value) {
    return json_dumpb(value, NULL, 0, COMPACT_JSON);
}

static json_t *cut_text(const char *text, size_t length, size_t most) {
    if (length <= most)
        return json_stringn(text, length);
    while ((text[most] & 0xC0) == 0x80) /* inside a character */
        most--;
    most = strnlen(text, most);
    return json_sprintf("%.*s…[cut: %zu more bytes]", (int)most, text, length - most);
}

/* Lists and objects may have the fewer parts, the shorter strings must be. */
static json_t *cut(const json_t *value, size_t string_bytes);

/* A stack or a path says most at its ends, so the middle goes. */
// NOLINTNEXTLINE(misc-no-recursion): rows are shallow
static json_t *cut_list(const json_t *list, size_t string_bytes) {
    size_t count = json_array_size(list), end_items = string_bytes / BYTES_PER_ITEM / 2;
    json_t *copy = json_array();
    for (size_t i = 0; i < count; i++) {
        if (i < end_items || i + end_items >= count)
            json_array_append_new(copy, cut(json_array_get(list, i), string_bytes));
        else if (i == end_items)
            json_array_append_new(copy, json_sprintf("…[cut: %zu items]", count - 2 * end_items));
    }
    return copy;
}

// NOLINTNEXTLINE(misc-no-recursion)
static json_t *cut_object(const json_t *object, size_t string_bytes) {
    json_t *copy = json_object(), *member;
    const char *key;
    json_object_foreach ((json_t *)object, key, member) {
        if (json_object_size(copy) == string_bytes / BYTES_PER_MEMBER)
            break;
        json_auto_t *name = cut_text(key, strlen(key), string_bytes);
        json_object_set_new(copy, json_string_value(name), cut(member, string_bytes));
    }
    size_t missing = json_object_size(object) - json_object_size(copy);
    if (missing)
        json_object_set_new(copy, "…", json_sprintf("[cut: %zu more columns]", missing));
    return copy;
}

// NOLINTNEXTLINE(misc-no-recursion)
static json_t *cut(const json_t *value, size_t string_bytes) {
    if (json_is_string(value))
        return cut_text(json_string_value(value), json_string_length(value), string_bytes);
    if (json_is_array(value))
        return cut_list(value, string_bytes);
    return json_is_object(value) ? cut_object(value, string_bytes) : json_deep_copy(value);
}

json_t *shortened(const json_t *value, size_t bytes) {
    for (size_t string_bytes = STRING_BYTES;; string_bytes = string_bytes * 3 / 4) {
        json_t *copy = cut(value, string_bytes);
        if (!string_bytes || json_bytes(copy) <= bytes)
            return copy;
        json_decref(copy);
    }
}
