/* The functions of one object or class: those that give a value, and those that give rows. */
#include <string.h>

#include "db/read/collections.h"
#include "db/virtual/rows.h"

enum { MAX_STRING_CHARS = 300000000 }; /* as UTF-8, within SQLite's limit */

static void sql_field(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    struct objects *objects = sqlite3_user_data(context);
    const char *path = (const char *)sqlite3_value_text(args[1]);
    if (path)
        result_value(
            context,
            value_for_sql(objects, value_at(objects, node_argument(objects, args[0]), path)));
    function_status(context, objects);
}

static void sql_string(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    struct objects *objects = sqlite3_user_data(context);
    char *text = string_of(objects, node_argument(objects, args[0]), MAX_STRING_CHARS);
    if (text)
        sqlite3_result_text(context, text, -1, free);
    function_status(context, objects);
}

static void sql_class_name(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    struct objects *objects = sqlite3_user_data(context);
    uint64_t id;
    const struct object_class *cls =
        id_argument(args[0], &id) ? class_with_id(objects, id) : &objects->nothing;
    cls = cls ? cls : class_of(objects, node_of(objects, id));
    if (cls->is_listed)
        sqlite3_result_text(context, cls->name, -1, SQLITE_STATIC);
    function_status(context, objects);
}

static void sql_size_of(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    struct objects *objects = sqlite3_user_data(context);
    uint32_t node = node_argument(objects, args[0]);
    if (class_of(objects, node)->is_array)
        result_value(context, sql_int(array_of(objects, node).length));
    else if (collection_kind_of(class_of(objects, node)))
        result_value(context, sql_int(collection_size(objects, node)));
    function_status(context, objects);
}

/* An argument that is a class's id, or the name of any number of classes. */
static bool is_class_argument(const struct rows *rows, const struct object_class *cls) {
    uint64_t id;
    if (id_argument(rows->args[0], &id))
        return cls->is_listed && cls->id == id;
    const char *name = (const char *)sqlite3_value_text(rows->args[0]);
    return name && cls->is_listed && strcmp(cls->name, name) == 0;
}

static bool descends_from_argument(const struct rows *rows, const struct object_class *cls) {
    while (cls && !is_class_argument(rows, cls))
        cls = cls->super;
    return cls != NULL;
}

static void fill_instances(struct rows *rows) {
    struct objects *objects = rows->objects;
    for (uint64_t *index = &rows->place[0], *done = &rows->place[1]; *index < objects->class_count;
         ++*index, *done = 0) {
        const struct object_class *cls = &objects->classes[*index];
        if (!cls->objects || !descends_from_argument(rows, cls))
            continue;
        struct span span = list_of(objects, COLUMN_INSTANCE_START, cls->index);
        uint64_t start = span.next;
        span.next += *done;
        for (uint32_t node, count = 0;
             !rows->has_more && next_node(objects, COLUMN_INSTANCE, &span, &node);) {
            ROW(rows, sql_int(id_of(objects, node)), sql_int(cls->id),
                sql_int(bytes_of(objects, node)),
                sql_int_if(objects->has_roots, retained_by(objects, node)),
                sql_text(objects->has_roots ? reachability_name(strength_of(objects, node))
                                            : NULL));
            rows->has_more = ++count == ROWS_PER_TURN;
        }
        *done = span.next - start;
        if (rows->has_more)
            return;
    }
}

static void fill_fields(struct rows *rows) {
    struct objects *objects = rows->objects;
    uint32_t node = node_argument(objects, rows->args[0]);
    struct field_list fields = class_described_by(objects, node)
                                   ? (struct field_list){0}
                                   : class_fields_of(objects, class_of(objects, node));
    for (uint32_t i = 0; i < fields.count; i++) {
        const struct object_field *field = &fields.items[i];
        ROW(rows, sql_text(field->name), sql_text(type_name(field->type)),
            value_for_sql(objects, value_of_field(objects, node, field)),
            sql_text(field->owner->name));
    }
}

static void add_statics(struct rows *rows, struct object_class *cls) {
    struct objects *objects = rows->objects;
    struct field_list fields = class_statics_of(objects, cls);
    uint32_t node = node_of(objects, cls->id);
    for (uint32_t i = 0; i < fields.count && class_described_by(objects, node) == cls; i++)
        ROW(rows, sql_text(fields.items[i].name), sql_text(type_name(fields.items[i].type)),
            value_for_sql(objects, value_of_field(objects, node, &fields.items[i])),
            sql_int(cls->id));
}

static void fill_statics(struct rows *rows) {
    struct objects *objects = rows->objects;
    uint64_t id;
    bool is_id = id_argument(rows->args[0], &id);
    if (is_id && class_with_id(objects, id))
        add_statics(rows, class_with_id(objects, id));
    for (uint32_t i = 0; !is_id && i < objects->class_count; i++)
        if (is_class_argument(rows, &objects->classes[i]))
            add_statics(rows, &objects->classes[i]);
}

static void fill_elements(struct rows *rows) {
    struct objects *objects = rows->objects;
    struct array array = array_of(objects, node_argument(objects, rows->args[0]));
    uint64_t *index = &rows->place[0], end = min_u64(*index + ROWS_PER_TURN, array.length);
    for (; *index < end; ++*index)
        ROW(rows, sql_int(*index),
            value_for_sql(objects, array_element(objects, array, (uint32_t)*index)));
    rows->has_more = end < array.length;
}

static struct sql_value id_or_null(struct objects *objects, uint32_t node) {
    return value_for_sql(objects, (struct value){.node = node});
}

static void fill_collection(struct rows *rows, bool as_entries) {
    struct objects *objects = rows->objects;
    uint32_t node = node_argument(objects, rows->args[0]);
    bool is_map = collection_kind_of(class_of(objects, node)) == COLLECTION_OF_ENTRIES;
    entry_vec entries = {0};
    if (is_map || !as_entries)
        collection_entries(objects, node, SIZE_MAX, &entries);
    for (size_t i = 0; i < entries.count; i++) {
        struct entry entry = entries.items[i];
        ROW(rows, as_entries ? id_or_null(objects, entry.key) : sql_int(i),
            id_or_null(objects, is_map ? entry.value : entry.key));
    }
    VEC_FREE(entries);
}

static void fill_items(struct rows *rows) {
    fill_collection(rows, false);
}

static void fill_entries(struct rows *rows) {
    fill_collection(rows, true);
}

static void fill_path(struct rows *rows) {
    struct objects *objects = rows->objects;
    uint32_t node = node_argument(objects, rows->args[0]);
    u32_vec steps = {0};
    for (node = strength_of(objects, node) ? node : NO_NODE; node && steps.count < objects->nodes;
         node = path_parent_of(objects, node))
        (void)VEC_PUSH(steps, &objects->error, node);
    for (size_t i = steps.count; i-- > 0 && objects_ok(objects);) {
        char buffer[16];
        AUTO_FREE char *label = object_label(objects, steps.items[i]);
        ROW(rows, sql_int(steps.count - 1 - i), sql_int(id_of(objects, steps.items[i])),
            sql_text(label),
            sql_text(i + 1 < steps.count
                         ? step_name(objects, steps.items[i + 1], steps.items[i], buffer)
                         : NULL));
    }
    VEC_FREE(steps);
}

bool register_object_functions(struct objects *objects, struct error *err) {
    static const struct row_table tables[] = {
        {"instances", NULL, 5, 1, fill_instances}, {"fields", NULL, 4, 1, fill_fields},
        {"statics", NULL, 4, 1, fill_statics},     {"elements", NULL, 2, 1, fill_elements},
        {"items", NULL, 2, 1, fill_items},         {"entries", NULL, 2, 1, fill_entries},
        {"path", NULL, 4, 1, fill_path},
    };
    static const struct {
        const char *name;
        int arguments;
        void (*run)(sqlite3_context *, int, sqlite3_value **);
    } functions[] = {{"field", 2, sql_field},
                     {"string", 1, sql_string},
                     {"class_name", 1, sql_class_name},
                     {"size_of", 1, sql_size_of}};
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (sqlite3_create_function(objects->db, functions[i].name, functions[i].arguments,
                                    SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, objects,
                                    functions[i].run, NULL, NULL) != SQLITE_OK)
            return sql_failed(objects->db, err);
    return register_row_tables(objects, tables, COUNT_OF(tables), err);
}
