#include "objects/classes.h"

#include <string.h>

#include "format/tags.h"
#include "store/versions.h"

enum { MAX_ANCESTORS = 256, MAX_FIELDS = 1 << 17 };

struct object_class *class_with_id(struct objects *objects, uint64_t id) {
    uint32_t index = id ? map_get(&objects->class_by_id, id) : MAP_MISSING;
    return index == MAP_MISSING ? NULL : &objects->classes[index];
}

struct object_class *class_named(struct objects *objects, const char *name) {
    struct map *by_name = &objects->class_by_name;
    for (uint32_t i = by_name->count ? 0 : objects->class_count; i-- > 0;)
        if (objects->classes[i].is_listed &&
            !map_put(by_name, hash_add_text(0, objects->classes[i].name), i, &objects->error))
            map_free(by_name);
    uint32_t index = map_get(by_name, hash_add_text(0, name));
    return index == MAP_MISSING ? NULL : &objects->classes[index];
}

/* Someone may have edited a cycle into the table. */
static void link_supers(struct objects *objects) {
    for (uint32_t i = 0; i < objects->class_count; i++)
        objects->classes[i].super = class_with_id(objects, objects->classes[i].super_id);
    for (uint32_t i = 0; i < objects->class_count; i++) {
        const struct object_class *ancestor = &objects->classes[i];
        for (int depth = 0; ancestor && depth <= MAX_ANCESTORS; depth++)
            ancestor = ancestor->super;
        if (ancestor)
            objects->classes[i].super = NULL;
    }
}

static void read_class(struct objects *objects, struct object_class *cls, sqlite3_stmt *row) {
    char *name = cls->is_listed ? NULL : sql_valid_text(row, 6, &objects->error);
    if (!name)
        return;
    *cls = (struct object_class){
        sql_column_u64(row, 1), sql_column_u64(row, 2),
        sql_column_u64(row, 3), sql_column_u64(row, 4),
        sql_column_u64(row, 5), name,
        .index = cls->index,    .is_array = name[0] && name[strlen(name) - 1] == ']',
        .is_listed = true,      .referent_slot = NO_SLOT};
    map_put(&objects->class_by_id, cls->id, cls->index, &objects->error);
}

bool read_classes(struct objects *objects) {
    const struct version *version = version_of(objects->db, &objects->error);
    int64_t count = 0;
    if (!version ||
        !sql_read_int(objects->db,
                      "SELECT max(min(max(_index) + 1, 2 * count(*) + 64), 0) FROM main.class",
                      &count, &objects->error) ||
        !BIG_NEW(objects->classes, (size_t)count, &objects->error))
        return false;
    for (; objects->class_count < count; objects->class_count++) {
        objects->classes[objects->class_count] = objects->nothing;
        objects->classes[objects->class_count].index = objects->class_count;
    }
    FOR_EACH_ROW (row, objects,
                  "SELECT _index, id, super_id, loader_id, objects, bytes, coalesce(name, '')"
                  " FROM main.class WHERE _index NOT NULL",
                  SQL_NULL)
        if (sql_column_u64(row, 0) < objects->class_count)
            read_class(objects, &objects->classes[sql_column_u64(row, 0)], row);
    link_supers(objects);
    FOR_EACH_ROW (row, objects, version->referents_sql, SQL_NULL) {
        struct object_class *cls = class_with_id(objects, sql_column_u64(row, 0));
        uint64_t strength = sqlite3_column_type(row, 2) == SQLITE_TEXT
                                ? referent_strength(sql_column_text(row, 2))
                                : sql_column_u64(row, 2);
        if (cls && strength != REACH_STRONG) {
            cls->referent_slot = (uint32_t)sql_column_u64(row, 1);
            cls->referent_strength = (uint8_t)min_u64(strength, REACH_LIMIT - 1);
        }
    }
    return objects_ok(objects);
}

static void free_fields(const struct object_class *cls, struct field_list *list) {
    for (uint32_t i = 0; i < list->count && list->items[i].declared_by == cls; i++)
        free(list->items[i].name);
    BIG_FREE(list->items);
    list->count = 0;
}

void free_classes(struct objects *objects) {
    for (; objects->class_count; objects->class_count--) {
        struct object_class *cls = &objects->classes[objects->class_count - 1];
        free_fields(cls, &cls->fields);
        free_fields(cls, &cls->statics);
        free(cls->fits);
        free(cls->is_listed ? cls->name : NULL);
    }
    BIG_FREE(objects->classes);
    map_free(&objects->class_by_id);
    map_free(&objects->class_by_name);
}

struct object_class *class_described_by(struct objects *objects, uint32_t node) {
    /* The class objects are the last nodes, which rules out most others at once. */
    if (!node || node + (uint64_t)objects->class_count < objects->nodes ||
        strcmp(class_of(objects, node)->name, "java.lang.Class") != 0)
        return NULL;
    return class_with_id(objects, stored(objects, COLUMN_ID, node));
}

const struct object_class *class_ancestor(const struct object_class *cls, const char *name) {
    while (cls && strcmp(cls->name, name) != 0)
        cls = cls->super;
    return cls;
}

char *object_label(struct objects *objects, uint32_t node) {
    const struct object_class *described = class_described_by(objects, node);
    return allocate_text(&objects->error, "%s%s", described ? "class " : "",
                         (described ? described : class_of(objects, node))->name);
}

uint8_t primitive_elements_of(const struct object_class *cls) {
    size_t length = strcspn(cls->name, "[");
    char element[sizeof "boolean"] = "";
    if (length < sizeof element && strcmp(cls->name + length, "[]") == 0)
        memcpy(element, cls->name, length);
    return type_named(element) > TYPE_OBJECT ? type_named(element) : 0;
}

/* The inverse of how the `field` table shows a value. SQLite has no NaN, so that is NULL. */
static uint64_t static_bits(sqlite3_stmt *row, int column, uint8_t type) {
    double wide = sqlite3_column_type(row, column) == SQLITE_NULL
                      ? __builtin_nan("")
                      : sqlite3_column_double(row, column);
    float single = (float)wide;
    uint64_t bits = sql_column_u64(row, column);
    uint32_t low;
    memcpy(&low, &single, sizeof low);
    if (type == TYPE_DOUBLE)
        memcpy(&bits, &wide, sizeof bits);
    return type == TYPE_FLOAT ? low : bits;
}

/* After a failure the class has none, and they are read again when they are next needed. */
static void read_fields(struct objects *objects, struct object_class *cls) {
    VEC(struct object_field) lists[2] = {0};
    uint32_t offset = 0;
    FOR_EACH_ROW (row, objects,
                  "SELECT is_static != 0, coalesce(name, '?'), coalesce(type, ''), value"
                  " FROM main.field WHERE class_id = ? ORDER BY is_static, position",
                  sql_int(cls->id)) {
        bool is_static = sql_column_u64(row, 0);
        struct object_field field = {sql_valid_text(row, 1, &objects->error), cls, offset,
                                     type_named(sql_column_text(row, 2))};
        field.bits = static_bits(row, 3, field.type);
        offset += is_static ? 0 : type_width(field.type, objects->id_size);
        if (field.name && !PUSH(objects, lists[is_static], field))
            free(field.name);
    }
    /* In a text file a class lists the inherited fields as its own. link_supers bounds the depth.
     * On ART Object has fields, but an array's record does not. */
    struct field_list inherited = cls->super && !cls->is_array && objects->id_size
                                      ? class_fields_of(objects, cls->super)
                                      : (struct field_list){0};
    for (uint32_t i = 0; i < inherited.count && lists[0].count < MAX_FIELDS &&
                         PUSH(objects, lists[0], inherited.items[i]);
         i++)
        lists[0].items[lists[0].count - 1].offset += offset;
    cls->fields = (struct field_list){lists[0].items, (uint32_t)lists[0].count};
    cls->statics = (struct field_list){lists[1].items, (uint32_t)lists[1].count};
    if (!(cls->has_fields = objects_ok(objects))) {
        free_fields(cls, &cls->fields);
        free_fields(cls, &cls->statics);
    }
}

struct field_list class_fields_of(struct objects *objects, struct object_class *cls) {
    if (UNLIKELY(!cls->has_fields) && objects_ok(objects))
        read_fields(objects, cls);
    return cls->fields;
}

struct field_list class_statics_of(struct objects *objects, struct object_class *cls) {
    class_fields_of(objects, cls);
    return cls->statics;
}

const struct object_field *field_named(struct field_list fields, const char *name, size_t length) {
    for (uint32_t i = 0; i < fields.count; i++) {
        const char *own = fields.items[i].name;
        if (own[0] == name[0] && strncmp(own, name, length) == 0 && !own[length])
            return &fields.items[i];
    }
    return NULL;
}

struct field_list fields_in(struct objects *objects, uint32_t node) {
    struct object_class *described = class_described_by(objects, node);
    return described ? class_statics_of(objects, described)
                     : class_fields_of(objects, class_of(objects, node));
}
