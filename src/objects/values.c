#include "objects/values.h"

#include "format/sub_records.h"

enum { MAX_HEADER_BYTES = 25 };

static size_t read_input(struct objects *objects, uint64_t offset, uint8_t *into, size_t count) {
    return store_read_input(objects->store, offset, into, count, &objects->error);
}

/* Sets `record->offset` to where the object's data starts. False for a class object too. */
static bool read_header(struct objects *objects, uint32_t node, struct object_record *record) {
    uint64_t offset = node && objects->id_size ? stored(objects, COLUMN_OFFSET, node) : 0;
    uint8_t header[MAX_HEADER_BYTES] = {0};
    if (!offset || !read_input(objects, offset, header, sizeof header))
        return false;
    unsigned header_bytes = object_header_bytes(header[0], objects->id_size);
    record->offset = offset + header_bytes;
    return header_bytes && object_header_decode(header, objects->id_size, record) >= 0 &&
           (!objects->is_version_1_0 || object_header_of_1_0(record, 0) >= 0);
}

static struct value read_primitive(struct objects *objects, uint64_t offset, uint8_t type) {
    uint8_t bytes[8];
    unsigned width = type_width(type, 0);
    return width && read_input(objects, offset, bytes, width) == width
               ? (struct value){type, load_uint(bytes, width)}
               : (struct value){0};
}

static struct value reference_in(struct objects *objects, uint32_t node, uint32_t slot) {
    uint64_t position;
    if (!find_slot(objects, node, slot, &position))
        return (struct value){TYPE_OBJECT};
    uint32_t target = reference_target(objects, position);
    return (struct value){TYPE_OBJECT, .node = target, .dangles = !target};
}

struct value value_of_field(struct objects *objects, uint32_t node,
                            const struct object_field *field) {
    struct object_class *described = field ? class_described_by(objects, node) : NULL;
    struct object_record record;
    if (!field)
        return (struct value){0};
    if (described && field->type == TYPE_OBJECT)
        return reference_in(objects, node,
                            SLOT_FIRST_STATIC + (uint32_t)(field - described->statics.items));
    if (described)
        return (struct value){field->type, field->bits};
    if (field->type == TYPE_OBJECT)
        return reference_in(objects, node,
                            (uint32_t)(field - class_of(objects, node)->fields.items));
    if (!read_header(objects, node, &record) || record.element_type ||
        field->offset + type_width(field->type, 0) > record.length)
        return (struct value){0};
    return read_primitive(objects, record.offset + field->offset, field->type);
}

static struct value step_to_field(struct objects *objects, uint32_t node, struct field_list fields,
                                  const char **path) {
    size_t length = strcspn(*path, ".[");
    const struct object_field *field = field_named(fields, *path, length);
    *path += length;
    return value_of_field(objects, node, field);
}

static struct value step_to_element(struct objects *objects, uint32_t node, const char **path) {
    char *end;
    unsigned long long index = strtoull(*path + 1, &end, 10);
    bool is_index = end > *path + 1 && *end == ']' && index <= UINT32_MAX;
    *path = end + is_index;
    return is_index ? array_element(objects, array_of(objects, node), (uint32_t)index)
                    : (struct value){0};
}

/* `path` is what is left after the step that gave `value`. */
static struct value follow_rest(struct objects *objects, struct value value, const char *path) {
    while (value.node && (*path == '[' || *path == '.')) {
        path += *path == '.';
        value = *path == '['
                    ? step_to_element(objects, value.node, &path)
                    : step_to_field(objects, value.node, fields_in(objects, value.node), &path);
    }
    return *path ? (struct value){0} : value;
}

struct value value_at(struct objects *objects, uint32_t node, const char *path) {
    struct value first = *path == '['
                             ? step_to_element(objects, node, &path)
                             : step_to_field(objects, node, fields_in(objects, node), &path);
    return follow_rest(objects, first, path);
}

/* Each of the paths starts with one of `fields`, and the first that leads somewhere counts. */
static struct value first_value(struct objects *objects, uint32_t node, struct field_list fields,
                                const json_t *paths) {
    struct value value = {0};
    const char *path;
    for (size_t i = 0; !value.type && (path = word_at(paths, i)); i++) {
        value = step_to_field(objects, node, fields, &path);
        value = follow_rest(objects, value, path);
    }
    return value;
}

struct value role_value(struct objects *objects, uint32_t node, enum role role,
                        enum meaning meaning) {
    struct object_class *cls = class_of(objects, node);
    struct fit fit = fit_of(objects, cls, role);
    return fit.rule && fit.rule->fields[meaning] && !class_described_by(objects, node)
               ? first_value(objects, node, fields_for_rule(objects, cls, fit.named),
                             fit.rule->fields[meaning])
               : (struct value){0};
}

struct value role_value_at(struct objects *objects, uint32_t node, enum role role,
                           const char *path) {
    struct object_class *cls = class_of(objects, node);
    struct fit fit = fit_of(objects, cls, role);
    if (!fit.rule || !path)
        return (struct value){0};
    struct value first =
        step_to_field(objects, node, fields_for_rule(objects, cls, fit.named), &path);
    return follow_rest(objects, first, path);
}

struct value value_meaning(struct objects *objects, uint32_t node, const struct rule *rule,
                           enum meaning meaning) {
    return rule && rule->fields[meaning]
               ? first_value(objects, node, fields_in(objects, node), rule->fields[meaning])
               : (struct value){0};
}

int64_t value_as_integer(struct value value) {
    switch (value.type) {
    case TYPE_BYTE:
        return (int8_t)value.bits;
    case TYPE_SHORT:
        return (int16_t)value.bits;
    case TYPE_INT:
        return (int32_t)value.bits;
    default:
        return (int64_t)value.bits;
    }
}

struct value value_of_real(uint8_t type, double real) {
    float single = (float)real;
    uint32_t low;
    uint64_t wide;
    memcpy(&low, &single, sizeof low);
    memcpy(&wide, &real, sizeof wide);
    return (struct value){type, type == TYPE_FLOAT ? low : wide};
}

struct sql_value primitive_for_sql(struct value value) {
    uint32_t low = (uint32_t)value.bits;
    float single;
    double wide;
    memcpy(&single, &low, sizeof single);
    memcpy(&wide, &value.bits, sizeof wide);
    if (value.type == TYPE_FLOAT || value.type == TYPE_DOUBLE)
        return sql_real(value.type == TYPE_FLOAT ? single : wide);
    return sql_int((uint64_t)value_as_integer(value));
}

struct sql_value value_for_sql(struct objects *objects, struct value value) {
    if (value.type > TYPE_OBJECT)
        return primitive_for_sql(value);
    return value.node ? sql_int(id_of(objects, value.node)) : SQL_NULL;
}

/* A text file gives only the elements that are set, so its arrays end with the last of those. */
struct array array_of(struct objects *objects, uint32_t node) {
    struct object_record record;
    if (!class_of(objects, node)->is_array)
        return (struct array){0};
    if (read_header(objects, node, &record))
        return (struct array){node, record.element_type ? record.length : 0, record.element_type,
                              record.lacks_data ? 0 : record.offset};
    struct span span = references_from(objects, node);
    return (struct array){
        node, span.end > span.next ? reference_slot(objects, span.end - 1) + 1 : 0, TYPE_OBJECT};
}

struct value array_element(struct objects *objects, struct array array, uint32_t index) {
    if (index >= array.length || (array.type != TYPE_OBJECT && !array.data_offset))
        return (struct value){0};
    if (array.type == TYPE_OBJECT)
        return reference_in(objects, array.node, index);
    return read_primitive(objects, array.data_offset + (uint64_t)index * type_width(array.type, 0),
                          array.type);
}

static char *read_chars(struct objects *objects, struct array array, uint64_t first, uint64_t count,
                        enum char_encoding encoding) {
    uint64_t width = encoding == LATIN1 ? 1 : 2;
    uint64_t array_bytes =
        min_u64((uint64_t)array.length * type_width(array.type, 0), objects->store->dump_bytes);
    uint64_t start = min_u64(first * width, array_bytes);
    size_t size = min_u64(count * width, array_bytes - start);
    AUTO_FREE uint8_t *bytes = array.data_offset ? allocate(size, &objects->error) : NULL;
    if (!bytes)
        return NULL;
    return text_from_chars(bytes, read_input(objects, array.data_offset + start, bytes, size),
                           encoding, &objects->error);
}

/* Strings differ between releases and VMs, so they are decoded by the fields that are present. */
char *string_of(struct objects *objects, uint32_t node, uint32_t max_chars) {
    enum role role = rule_of(objects, node, ROLE_STRING) ? ROLE_STRING : ROLE_STRING_BUILDER;
    uint32_t content = role_node(objects, node, role, FIELD_ARRAY);
    struct array array = array_of(objects, content ? content : node);
    if (array.type != TYPE_CHAR && (array.type != TYPE_BYTE || !content))
        return NULL;
    enum char_encoding encoding = UTF16_BIG;
    if (array.type == TYPE_BYTE)
        encoding = role_value(objects, node, role, FIELD_CODER).bits ? objects->utf16 : LATIN1;
    uint32_t count = (uint32_t)integer_or(role_value(objects, node, role, FIELD_SIZE), UINT32_MAX);
    return read_chars(objects, array, (uint32_t)role_value(objects, node, role, FIELD_START).bits,
                      min_u64(count, max_chars), encoding);
}
