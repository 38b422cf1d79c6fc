/* The values in objects, decoded from the records that the database keeps. As in objects.h, what is
 * absent gives nothing, and failures stick. */
#pragma once

#include "format/tags.h"
#include "objects/objects.h"

struct value value_of_field(struct objects *objects, uint32_t node,
                            const struct object_field *field);
/* Follows a path such as "holder.group" or "table[3].key". From a class object, a name is that of a
 * static. */
struct value value_at(struct objects *objects, uint32_t node, const char *path);

static inline uint32_t node_at(struct objects *objects, uint32_t node, const char *path) {
    return value_at(objects, node, path).node;
}

/* An integer of any width, with its sign; `absent` if there is no such field. */
int64_t number_at(struct objects *objects, uint32_t node, const char *path, int64_t absent);
int64_t value_as_integer(struct value value);
/* As SQL shows it: a reference is an id. */
struct sql_value primitive_for_sql(struct value value);
struct sql_value value_for_sql(struct objects *objects, struct value value);

struct array {
    uint32_t node, length;
    uint8_t type;         /* of its elements; 0 if the node is no array */
    uint64_t data_offset; /* in the input; 0 if the file has no values for it */
};

struct array array_of(struct objects *objects, uint32_t node);
struct value array_element(struct objects *objects, struct array array, uint32_t index);

/* The start of a String, a builder or a char[] as UTF-8, to free; NULL for anything else. */
char *string_of(struct objects *objects, uint32_t node, uint32_t max_chars);
