/* The values in objects, decoded from the records that the database keeps. As in objects.h, what is
 * absent gives nothing, and failures stick. */
#pragma once

#include "format/tags.h"
#include "objects/graph.h"
#include "objects/roles.h"

struct value {
    uint8_t type;  /* 0 if there is no such object or field */
    uint64_t bits; /* of a primitive */
    uint32_t node; /* of a reference */
    bool dangles;  /* it has no node although it is not null: the dump lacks the object */
};

struct value value_of_field(struct objects *objects, uint32_t node,
                            const struct object_field *field);
/* Follows a path such as "holder.group" or "table[3].key". From a class object, a name is that of a
 * static. */
struct value value_at(struct objects *objects, uint32_t node, const char *path);

static inline uint32_t node_at(struct objects *objects, uint32_t node, const char *path) {
    return value_at(objects, node, path).node;
}

/* The field that has this meaning by the object's rule for a role. */
struct value role_value(struct objects *objects, uint32_t node, enum role role,
                        enum meaning meaning);
/* One path, which starts at a field that the rule for the role can mean. Accepts NULL. */
struct value role_value_at(struct objects *objects, uint32_t node, enum role role,
                           const char *path);
/* A meaning by another object's rule, as for the entries inside a map. */
struct value value_meaning(struct objects *objects, uint32_t node, const struct rule *rule,
                           enum meaning meaning);

static inline uint32_t role_node(struct objects *objects, uint32_t node, enum role role,
                                 enum meaning meaning) {
    return role_value(objects, node, role, meaning).node;
}

/* An integer of any width, with its sign. */
int64_t value_as_integer(struct value value);

static inline int64_t integer_or(struct value value, int64_t absent) {
    return value.type > TYPE_OBJECT ? value_as_integer(value) : absent;
}

/* `type` is TYPE_FLOAT or TYPE_DOUBLE. */
struct value value_of_real(uint8_t type, double real);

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
