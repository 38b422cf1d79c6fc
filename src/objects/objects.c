#include "objects/objects.h"

#include <stdio.h>
#include <string.h>

#include "format/tags.h"

enum { MAX_ANCESTORS = 256, MAX_FIELDS = 1 << 17, FEW = 16 };

static const char settings_sql[] =
    "SELECT id_size, version = '1.0', (SELECT reference_count FROM main.heap),"
    "  (SELECT _nodes FROM main.heap), (SELECT max(_index) + 1 FROM main.class),"
    "  (SELECT count(*) FROM main.class),"
    "  (SELECT max(value != 0) FROM main.class JOIN main.field ON class_id = class.id"
    "   WHERE class.name IN ('jdk.internal.misc.UnsafeConstants', 'java.lang.StringUTF16')"
    "     AND field.name IN ('BIG_ENDIAN', 'HI_BYTE_SHIFT')),"
    "  EXISTS (SELECT 1 FROM main.reachability) FROM main.source";

static bool read_settings(struct objects *objects, struct error *err) {
    AUTO_STMT sqlite3_stmt *settings = sql_prepare(objects->db, settings_sql, err);
    if (!settings || !sql_next(settings, err))
        return error_set(err, ERROR_INPUT, "the database is damaged: it names no source");
    uint64_t id_size = sql_column_u64(settings, 0);
    objects->id_size = id_size == 4 || id_size == 8 ? (unsigned)id_size : 0;
    objects->is_version_1_0 = sql_column_u64(settings, 1);
    objects->reference_count = sql_column_u64(settings, 2);
    objects->nodes = min_u64(sql_column_u64(settings, 3),
                             objects->store->columns[COLUMN_CLASS].count * INT_STREAM_BATCH);
    objects->class_count =
        (uint32_t)min_u64(sql_column_u64(settings, 4), 2 * sql_column_u64(settings, 5) + 64);
    objects->utf16 = sql_column_u64(settings, 6) ? UTF16_BIG : UTF16_LITTLE;
    objects->has_repeats = objects->nodes != objects->store->id_count + 1;
    objects->has_roots = sql_column_u64(settings, 7);
    return BIG_NEW(objects->classes, objects->class_count, err);
}

static void link_supers(struct objects *objects) {
    for (uint32_t i = 0; i < objects->class_count; i++)
        objects->classes[i].super = class_with_id(objects, objects->classes[i].super_id);
    for (uint32_t i = 0; i < objects->class_count; i++) { /* someone may have edited a cycle in */
        const struct object_class *ancestor = &objects->classes[i];
        for (int depth = 0; ancestor && depth <= MAX_ANCESTORS; depth++)
            ancestor = ancestor->super;
        if (ancestor)
            objects->classes[i].super = NULL;
    }
}

static bool read_classes(struct objects *objects, struct error *err) {
    AUTO_STMT sqlite3_stmt *rows = sql_prepare(
        objects->db,
        "SELECT _index, id, super_id, loader_id, objects, reachable_objects, coalesce(name, '')"
        " FROM main.class WHERE _index BETWEEN 0 AND ? - 1",
        err);
    for (uint32_t i = 0; i < objects->class_count; i++)
        objects->classes[i] =
            (struct object_class){.name = objects->nothing.name, .index = i, .has_fields = true};
    for (bool more = SQL_FIND(rows, err, sql_int(objects->class_count)); more;
         more = sql_next(rows, err)) {
        if (sql_column_u64(rows, 0) >= objects->class_count)
            continue;
        struct object_class *cls = &objects->classes[sql_column_u64(rows, 0)];
        char *name = cls->is_listed ? NULL : allocate_text(err, "%s", sql_column_text(rows, 6));
        if (!name)
            continue;
        *cls = (struct object_class){
            sql_column_u64(rows, 1), sql_column_u64(rows, 2),
            sql_column_u64(rows, 3), sql_column_u64(rows, 4),
            sql_column_u64(rows, 5), name,
            .index = cls->index,     .is_array = name[0] && name[strlen(name) - 1] == ']',
            .is_listed = true};
        map_put(&objects->class_by_id, cls->id, cls->index, err);
    }
    link_supers(objects);
    return !error_is_set(err);
}

struct objects *objects_open(sqlite3 *db, struct error *err) {
    static char no_name[1];
    struct objects *objects = allocate(sizeof *objects, err);
    if (!objects)
        return NULL;
    objects->db = db;
    objects->nothing =
        (struct object_class){.name = no_name, .index = UINT32_MAX, .has_fields = true};
    objects->store = store_open(db, err);
    if (objects->store && read_settings(objects, err) && read_classes(objects, err))
        return objects;
    objects_close(objects);
    return NULL;
}

static void free_own_fields(const struct object_class *cls, struct field_list list) {
    for (uint32_t i = 0; i < list.count && list.items[i].owner == cls; i++)
        free(list.items[i].name);
    big_free(list.items);
}

void objects_close(struct objects *objects) {
    if (!objects)
        return;
    for (uint32_t i = 0; objects->classes && i < objects->class_count; i++) {
        struct object_class *cls = &objects->classes[i];
        free_own_fields(cls, cls->fields);
        free_own_fields(cls, cls->statics);
        if (cls->is_listed)
            free(cls->name);
    }
    big_free(objects->classes);
    map_free(&objects->class_by_id);
    store_close(objects->store);
    free(objects);
}

struct object_class *class_with_id(struct objects *objects, uint64_t id) {
    uint32_t index = id ? map_get(&objects->class_by_id, id) : MAP_MISSING;
    return index == MAP_MISSING ? NULL : &objects->classes[index];
}

struct object_class *class_described_by(struct objects *objects, uint32_t node) {
    /* The class objects are the last nodes. */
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

/* Recursion is bounded by link_supers. */
static void read_fields(struct objects *objects, struct object_class *cls) {
    struct error *err = &objects->error;
    VEC(struct object_field) lists[2] = {0};
    uint32_t offset = 0;
    cls->has_fields = true;
    AUTO_STMT sqlite3_stmt *rows = sql_prepare(
        objects->db,
        "SELECT is_static != 0, coalesce(name, '?'), coalesce(type, ''), value FROM main.field WHERE class_id = ?"
        " ORDER BY is_static, position",
        err);
    for (bool more = SQL_FIND(rows, err, sql_int(cls->id)); more; more = sql_next(rows, err)) {
        bool is_static = sql_column_u64(rows, 0);
        struct object_field field = {allocate_text(err, "%s", sql_column_text(rows, 1)), cls,
                                     offset, type_named(sql_column_text(rows, 2))};
        field.bits = static_bits(rows, 3, field.type);
        offset += is_static ? 0 : type_width(field.type, objects->id_size);
        if (field.name && !VEC_PUSH(lists[is_static], err, field))
            free(field.name);
    }
    /* In a text file a class lists the inherited fields as its own. */
    struct field_list inherited = cls->super && objects->id_size
                                      ? class_fields_of(objects, cls->super)
                                      : (struct field_list){0};
    for (uint32_t i = 0; i < inherited.count && lists[0].count < MAX_FIELDS &&
                         VEC_PUSH(lists[0], err, inherited.items[i]);
         i++)
        lists[0].items[lists[0].count - 1].offset += offset;
    cls->fields = (struct field_list){lists[0].items, (uint32_t)lists[0].count};
    cls->statics = (struct field_list){lists[1].items, (uint32_t)lists[1].count};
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

uint32_t node_of(struct objects *objects, uint64_t id) {
    for (size_t i = 0; i < COUNT_OF(objects->recent); i++)
        if (objects->recent[i].id == id && objects->recent[i].node)
            return objects->recent[i].node;
    uint32_t node = store_find_node(objects->store, id, &objects->error);
    return node < objects->nodes ? node : NO_NODE;
}

uint64_t id_of(struct objects *objects, uint32_t node) {
    uint64_t id = node ? stored(objects, COLUMN_ID, node) : 0;
    size_t at = objects->next_recent++ % COUNT_OF(objects->recent);
    objects->recent[at].id = id;
    objects->recent[at].node = objects_ok(objects) ? node : NO_NODE;
    return id;
}

struct span list_of(struct objects *objects, enum column_id starts, uint64_t key) {
    if (!objects->nodes)
        return (struct span){0};
    struct span span = {stored(objects, starts, key), stored(objects, starts, key + 1)};
    return span.next <= span.end && objects_ok(objects) ? span : (struct span){0};
}

uint32_t reference_holder(struct objects *objects, uint64_t position) {
    uint64_t below = store_count_up_to(objects->store, COLUMN_REFERENCE_START, objects->nodes,
                                       position, &objects->error);
    return below ? (uint32_t)(below - 1) : NO_NODE;
}

/* A node's slots ascend, except in a class object or a text file, which have few that do not. */
uint32_t target_in_slot(struct objects *objects, uint32_t node, uint32_t slot) {
    struct span span = references_from(objects, node);
    while (span.end - span.next > FEW && class_of(objects, node)->is_array && objects_ok(objects)) {
        uint64_t middle = span.next + (span.end - span.next) / 2;
        *(reference_slot(objects, middle) <= slot ? &span.next : &span.end) = middle;
    }
    for (; span.next < span.end && objects_ok(objects); span.next++)
        if (reference_slot(objects, span.next) == slot)
            return reference_target(objects, span.next);
    return NO_NODE;
}

/* From whichever end has fewer references to look through. */
uint32_t slot_holding(struct objects *objects, uint32_t holder, uint32_t target) {
    struct span from = references_from(objects, holder);
    if (from.end - from.next <= FEW) {
        for (; from.next < from.end; from.next++)
            if (reference_target(objects, from.next) == target)
                return reference_slot(objects, from.next);
        return NO_SLOT;
    }
    struct span to = list_of(objects, COLUMN_REFERRER_START, target);
    for (uint64_t end = to.end; to.next < end && objects_ok(objects);) {
        uint64_t middle = to.next + (end - to.next) / 2;
        if (stored(objects, COLUMN_REFERRER, middle) < from.next)
            to.next = middle + 1;
        else
            end = middle;
    }
    uint64_t position = to.next < to.end ? stored(objects, COLUMN_REFERRER, to.next) : from.end;
    return position < from.end ? reference_slot(objects, position) : NO_SLOT;
}

const struct object_field *field_in_slot(struct objects *objects, uint32_t node, uint32_t slot) {
    struct object_class *described = class_described_by(objects, node);
    struct field_list fields = described ? class_statics_of(objects, described)
                                         : class_fields_of(objects, class_of(objects, node));
    slot -= described ? SLOT_FIRST_STATIC : 0;
    return slot < fields.count ? &fields.items[slot] : NULL;
}

const char *slot_name(struct objects *objects, uint32_t node, uint32_t slot,
                      char buffer[static 16]) {
    const struct object_field *field = field_in_slot(objects, node, slot);
    if (field)
        return field->name;
    if (slot < SLOT_FIRST_STATIC && class_described_by(objects, node))
        return class_slot_name(slot);
    snprintf(buffer, 16, "[%u]", slot);
    return buffer;
}

const char *step_name(struct objects *objects, uint32_t holder, uint32_t target,
                      char buffer[static 16]) {
    uint32_t slot = slot_holding(objects, holder, target);
    if (slot != NO_SLOT)
        return slot_name(objects, holder, slot, buffer);
    const struct object_class *described = class_described_by(objects, target);
    if (described && described == class_of(objects, holder))
        return "<class>";
    return described && described->loader_id == id_of(objects, holder) ? "<defined>" : "<local>";
}
