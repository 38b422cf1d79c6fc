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
    return (struct value){TYPE_OBJECT, .node = target_in_slot(objects, node, slot)};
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

static struct value step_to_field(struct objects *objects, uint32_t node, const char **path) {
    size_t length = strcspn(*path, ".[");
    struct object_class *described = class_described_by(objects, node);
    struct field_list fields = described ? class_statics_of(objects, described)
                                         : class_fields_of(objects, class_of(objects, node));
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

struct value value_at(struct objects *objects, uint32_t node, const char *path) {
    struct value value = {TYPE_OBJECT, .node = node};
    do {
        if (!value.node)
            return (struct value){0};
        value = (*path == '[' ? step_to_element : step_to_field)(objects, value.node, &path);
    } while (*path == '[' || (*path == '.' && path++));
    return *path ? (struct value){0} : value;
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

int64_t number_at(struct objects *objects, uint32_t node, const char *path, int64_t absent) {
    struct value value = value_at(objects, node, path);
    return value.type > TYPE_OBJECT ? value_as_integer(value) : absent;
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

static bool is_text(const struct object_class *cls) {
    return strcmp(cls->name, "java.lang.String") == 0 ||
           strcmp(cls->name, "java.lang.StringBuffer") == 0 ||
           strcmp(cls->name, "java.lang.StringBuilder") == 0;
}

/* Strings differ between releases and VMs, so they are decoded by the fields that are present. */
char *string_of(struct objects *objects, uint32_t node, uint32_t max_chars) {
    if (!is_text(class_of(objects, node))) {
        struct array chars = array_of(objects, node);
        return chars.type == TYPE_CHAR ? read_chars(objects, chars, 0, max_chars, UTF16_BIG) : NULL;
    }
    struct array array = array_of(objects, node_at(objects, node, "value"));
    if (array.type != TYPE_CHAR && array.type != TYPE_BYTE)
        return NULL;
    enum char_encoding encoding = UTF16_BIG;
    if (array.type == TYPE_BYTE)
        encoding = number_at(objects, node, "coder", 0) ? objects->utf16 : LATIN1;
    return read_chars(objects, array, (uint32_t)number_at(objects, node, "offset", 0),
                      min_u64((uint32_t)number_at(objects, node, "count", UINT32_MAX), max_chars),
                      encoding);
}
