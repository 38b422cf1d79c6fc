#include "db/objects.h"

#include "base/map.h"
#include "format/names.h"
#include "heap/model.h"
#include "parse/heap_records.h"

enum { MAX_HEADER_BYTES = 25, MAX_ANCESTORS = 256, RECENT_BITS = 10 };

/* Where a class's instances have a field. */
struct field_place {
    uint64_t class_id, offset;
    char *name;
    uint8_t type; /* 0 if they have none of that name */
};

struct objects {
    struct store *store;
    sqlite3_stmt *find_field;
    unsigned id_size; /* 0 for a text file, which has no values */
    bool is_version_1_0;
    enum char_encoding utf16; /* inside a byte[], in the order of the machine that dumped */
    struct field_place recent[1 << RECENT_BITS];
};

static const char settings_sql[] =
    "SELECT id_size, (SELECT max(value != 0) FROM class JOIN field ON class_id = class.id"
    "                 WHERE (class.name, field.name) IN"
    "                     (VALUES ('jdk.internal.misc.UnsafeConstants', 'BIG_ENDIAN'),"
    "                             ('java.lang.StringUTF16', 'HI_BYTE_SHIFT'))),"
    " version = '1.0' FROM source";

struct objects *objects_open(sqlite3 *db, struct store *store, struct error *err) {
    AUTO_STMT sqlite3_stmt *settings = sql_prepare(db, settings_sql, err);
    struct objects *objects = settings ? allocate(sizeof *objects, err) : NULL;
    if (!objects)
        return NULL;
    objects->store = store;
    bool known = sql_next(settings, err);
    uint64_t id_size = known ? sql_column_u64(settings, 0) : 0;
    objects->id_size = id_size == 4 || id_size == 8 ? (unsigned)id_size : 0;
    objects->is_version_1_0 = known && sql_column_u64(settings, 2);
    objects->utf16 = known && sql_column_u64(settings, 1) ? UTF16_BIG : UTF16_LITTLE;
    objects->find_field =
        sql_prepare(db,
                    "SELECT super_id, _value_bytes, type, _offset FROM class LEFT JOIN field"
                    " ON class_id = id AND is_static = 0 AND field.name = ?2 WHERE id = ?1",
                    err);
    if (!error_is_set(err))
        return objects;
    objects_close(objects);
    return NULL;
}

void objects_close(struct objects *objects) {
    if (!objects)
        return;
    for (size_t i = 0; i < COUNT_OF(objects->recent); i++)
        free(objects->recent[i].name);
    sqlite3_finalize(objects->find_field);
    free(objects);
}

/* Sets `record->offset` to where the object's data starts. False for a class object too. */
static bool read_header(struct objects *objects, uint64_t id, struct object_record *record,
                        struct error *err) {
    uint32_t node = id && objects->id_size ? store_find_node(objects->store, id, err) : NO_NODE;
    uint64_t offset = node ? store_value(objects->store, COLUMN_OFFSET, node, err) : 0;
    uint8_t header[MAX_HEADER_BYTES] = {0};
    if (!offset || !store_read_input(objects->store, offset, header, sizeof header, err))
        return false;
    unsigned header_bytes = object_header_bytes(header[0], objects->id_size);
    record->offset = offset + header_bytes;
    return header_bytes && header[0] != SUB_ARRAY_WITHOUT_DATA &&
           object_header_decode(header, objects->id_size, record) >= 0 &&
           (!objects->is_version_1_0 || object_header_of_1_0(record, 0) >= 0);
}

/* The field's type, or 0. */
static uint8_t locate_field(struct objects *objects, uint64_t class_id, const char *name,
                            uint64_t *offset, struct error *err) {
    sqlite3_stmt *find = objects->find_field;
    for (int depth = 0; depth < MAX_ANCESTORS && class_id &&
                        SQL_FIND(find, err, sql_int(class_id), sql_text(name));
         depth++) {
        const char *type = sql_column_text(find, 2);
        *offset += sql_column_u64(find, type ? 3 : 1);
        if (type)
            return type_named(type);
        class_id = sql_column_u64(find, 0);
    }
    return 0;
}

/* A query for each ancestor costs far more than reading the value. */
static const struct field_place *place_of(struct objects *objects, uint64_t class_id,
                                          const char *name, struct error *err) {
    struct field_place *place =
        &objects->recent[hash_add_text(class_id, name) >> (64 - RECENT_BITS)];
    if (place->name && place->class_id == class_id && strcmp(place->name, name) == 0)
        return place;
    free(place->name);
    *place = (struct field_place){.class_id = class_id};
    place->type = locate_field(objects, class_id, name, &place->offset, err);
    sqlite3_reset(objects->find_field);
    place->name = error_is_set(err) ? NULL : allocate_text(err, "%s", name);
    return place;
}

static struct field_value read_field(struct objects *objects, uint64_t id, const char *name,
                                     struct error *err) {
    struct object_record record = {0};
    uint8_t bytes[8];
    if (!read_header(objects, id, &record, err) || record.element_type)
        return (struct field_value){0};
    const struct field_place *place = place_of(objects, record.class_id, name, err);
    uint8_t type = place->type;
    uint64_t offset = place->offset;
    unsigned width = type_width(type, objects->id_size);
    if (!width || offset + width > record.length ||
        store_read_input(objects->store, record.offset + offset, bytes, width, err) != width)
        return (struct field_value){0};
    return (struct field_value){type, load_uint(bytes, width)};
}

struct field_value objects_field(struct objects *objects, uint64_t id, const char *path,
                                 struct error *err) {
    struct field_value value = {TYPE_OBJECT, id};
    AUTO_FREE char *names = allocate_text(err, "%s", path);
    for (char *rest = names; rest && value.type == TYPE_OBJECT;) {
        value = read_field(objects, value.bits, strsep(&rest, "."), err);
        if (!rest)
            return value;
    }
    return (struct field_value){0};
}

static char *read_chars(struct objects *objects, const struct object_record *array, uint64_t first,
                        uint64_t count, enum char_encoding encoding, struct error *err) {
    uint64_t width = encoding == LATIN1 ? 1 : 2;
    uint64_t array_bytes = (uint64_t)array->length * type_width(array->element_type, 0);
    uint64_t start = min_u64(first * width, array_bytes);
    size_t size = min_u64(count * width, array_bytes - start);
    AUTO_FREE uint8_t *bytes = allocate(size, err);
    if (!bytes)
        return NULL;
    size = store_read_input(objects->store, array->offset + start, bytes, size, err);
    return text_from_chars(bytes, size, encoding, err);
}

/* Strings differ between releases and VMs, so they are decoded by the fields that are present. */
char *objects_string(struct objects *objects, struct field_value reference, uint32_t max_chars,
                     struct error *err) {
    struct object_record array = {0};
    uint64_t id = reference.bits;
    if (reference.type != TYPE_OBJECT || !read_header(objects, id, &array, err))
        return NULL;
    if (array.element_type == TYPE_CHAR)
        return read_chars(objects, &array, 0, max_chars, UTF16_BIG, err);
    struct field_value value = read_field(objects, id, "value", err);
    if (value.type != TYPE_OBJECT || !read_header(objects, value.bits, &array, err) ||
        (array.element_type != TYPE_CHAR && array.element_type != TYPE_BYTE))
        return NULL;
    enum char_encoding encoding = UTF16_BIG;
    if (array.element_type == TYPE_BYTE)
        encoding = read_field(objects, id, "coder", err).bits ? objects->utf16 : LATIN1;
    struct field_value count = read_field(objects, id, "count", err);
    return read_chars(objects, &array, (uint32_t)read_field(objects, id, "offset", err).bits,
                      count.type ? min_u64(count.bits, max_chars) : max_chars, encoding, err);
}
