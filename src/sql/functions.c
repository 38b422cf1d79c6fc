/* The functions of one object or class: those that give a value, and those that give rows. */
#include <string.h>

#include "objects/collections.h"
#include "sql/rows.h"

enum { MAX_STRING_CHARS = 300000000 }; /* as UTF-8, within SQLite's limit */

/* The offset in `path` of the first name that no class declares, or else its length. */
static size_t find_unknown_name(struct objects *objects, const char *path) {
    AUTO_STMT sqlite3_stmt *declared = sql_prepare(
        objects->db, "SELECT 1 FROM main.field WHERE name = CAST(? AS TEXT)", &objects->error);
    size_t at = 0;
    for (; path[at]; at += strcspn(path + at, "."), at += path[at] == '.') {
        size_t length = strcspn(path + at, ".[");
        if (length && !SQL_FIND(declared, &objects->error, sql_blob(path + at, length)))
            break;
    }
    return at;
}

static void refuse_field(struct objects *objects, uint32_t node, const char *name) {
    struct object_class *described = class_described_by(objects, node);
    struct object_class *cls = described ? described : class_of(objects, node);
    struct field_list fields = fields_in(objects, node);
    sqlite3_str *names = sqlite3_str_new(NULL);
    for (uint32_t i = 0; i < fields.count; i++)
        sqlite3_str_appendf(names, "%s%s", i ? ", " : "", fields.items[i].name);
    error_record(&objects->error, ERROR_INPUT, "no class has a field named %.*s; %s%s has %s",
                 (int)strcspn(name, ".["), name, described ? "class " : "", cls->name,
                 sqlite3_str_value(names) ? sqlite3_str_value(names) : "none");
    sqlite3_free(sqlite3_str_finish(names));
}

/* A query may range over classes of which only some have the field. If none has, NULL would pass
 * for an answer. SQLite keeps the search's result for as long as the path stays the same. */
static void check_path(sqlite3_context *context, uint32_t node, const char *path) {
    struct objects *objects = objects_for(context);
    size_t *kept = sqlite3_get_auxdata(context, 1);
    size_t unknown = kept ? *kept : find_unknown_name(objects, path);
    if (!kept && (kept = malloc(sizeof *kept))) {
        *kept = unknown;
        sqlite3_set_auxdata(context, 1, kept, free);
    }
    AUTO_FREE char *before = path[unknown] && unknown ? strndup(path, unknown - 1) : NULL;
    node = before ? node_at(objects, node, before) : node;
    if (path[unknown] && node)
        refuse_field(objects, node, path + unknown);
}

static void sql_field(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    struct objects *objects = objects_for(context);
    const char *path = (const char *)sqlite3_value_text(args[1]);
    uint32_t node = path ? node_argument(objects, args[0]) : NO_NODE;
    struct value value = node ? value_at(objects, node, path) : (struct value){0};
    if (node && !value.type)
        check_path(context, node, path);
    result_value(context, value_for_sql(objects, value));
    function_status(context, objects);
}

static void sql_string(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    struct objects *objects = objects_for(context);
    char *text = string_of(objects, node_argument(objects, args[0]), MAX_STRING_CHARS);
    if (text)
        sqlite3_result_text(context, text, -1, free);
    function_status(context, objects);
}

static void sql_class_name(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    struct objects *objects = objects_for(context);
    uint64_t id;
    const struct object_class *cls = id_argument(args[0], &id) ? class_with_id(objects, id) : NULL;
    cls = cls ? cls : class_of(objects, node_argument(objects, args[0]));
    if (cls->is_listed)
        sqlite3_result_text(context, cls->name, -1, SQLITE_STATIC);
    function_status(context, objects);
}

static void sql_length_of(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    struct objects *objects = objects_for(context);
    uint32_t node = node_argument(objects, args[0]);
    if (class_of(objects, node)->is_array)
        result_value(context, sql_int(array_of(objects, node).length));
    else if (collection_is_readable(objects, node))
        result_value(context, sql_int(collection_size(objects, node)));
    function_status(context, objects);
}

/* An argument that is a class's id, "NAME@0xID", or the name of any number of classes. */
static bool is_class_argument(const struct rows *rows, const struct object_class *cls) {
    uint64_t id;
    if (id_argument(rows->argument, &id))
        return cls->is_listed && cls->id == id;
    const char *name = (const char *)sqlite3_value_text(rows->argument);
    size_t length = strlen(cls->name);
    if (!name || !cls->is_listed || strncmp(cls->name, name, length) != 0)
        return false;
    return !name[length] ||
           (name[length] == '@' && strtoull(name + length + 1, NULL, 16) == cls->id);
}

static bool descends_from_argument(const struct rows *rows, const struct object_class *cls) {
    while (cls && !is_class_argument(rows, cls))
        cls = cls->super;
    return cls != NULL;
}

static void add_instance(struct rows *rows, uint32_t node, const struct object_class *cls) {
    struct objects *objects = rows->objects;
    ROW(rows, sql_int(id_of(objects, node)), sql_int(cls->id), sql_int(bytes_of(objects, node)),
        sql_int_if(objects->has_roots, retained_by(objects, node)),
        sql_text(objects->has_roots ? reachability_name(strength_of(objects, node)) : NULL));
}

static void list_instances(struct rows *rows) {
    struct objects *objects = rows->objects;
    uint32_t count = 0;
    for (uint64_t *index = &rows->place[0], *done = &rows->place[1]; *index < objects->class_count;
         ++*index, *done = 0) {
        const struct object_class *cls = &objects->classes[*index];
        if (!cls->objects || !descends_from_argument(rows, cls))
            continue;
        struct span span = list_of(objects, COLUMN_INSTANCE_START, cls->index);
        uint64_t start = span.next;
        span.next += *done;
        for (uint32_t node; !rows->has_more && next_node(objects, COLUMN_INSTANCE, &span, &node);) {
            add_instance(rows, node, cls);
            rows->has_more = ++count == ROWS_PER_TURN;
        }
        *done = span.next - start;
        if (rows->has_more)
            return;
    }
}

/* No rows for a misspelled name would pass for an answer. */
static void refuse_unknown_name(struct rows *rows) {
    uint64_t id;
    if (sqlite3_value_type(rows->argument) != SQLITE_TEXT || id_argument(rows->argument, &id))
        return;
    for (uint32_t i = 0; i < rows->objects->class_count; i++)
        if (is_class_argument(rows, &rows->objects->classes[i]))
            return;
    error_set(&rows->objects->error, ERROR_INPUT, "no class is named %s",
              sqlite3_value_text(rows->argument));
}

static void fill_instances(struct rows *rows) {
    if (!rows->key && !rows->place[0] && !rows->place[1])
        refuse_unknown_name(rows);
    uint32_t node = rows->key ? node_argument(rows->objects, rows->key) : NO_NODE;
    const struct object_class *cls = class_of(rows->objects, node);
    if (!rows->key)
        list_instances(rows);
    else if (descends_from_argument(rows, cls))
        add_instance(rows, node, cls);
}

static void fill_fields(struct rows *rows) {
    struct objects *objects = rows->objects;
    uint32_t node = node_argument(objects, rows->argument);
    struct field_list fields = class_described_by(objects, node)
                                   ? (struct field_list){0}
                                   : class_fields_of(objects, class_of(objects, node));
    for (uint32_t i = 0; i < fields.count; i++) {
        const struct object_field *field = &fields.items[i];
        ROW(rows, sql_text(field->name), sql_text(type_name(field->type)),
            value_for_sql(objects, value_of_field(objects, node, field)),
            sql_text(field->declared_by->name));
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
    bool is_id = id_argument(rows->argument, &id);
    refuse_unknown_name(rows);
    if (is_id && class_with_id(objects, id))
        add_statics(rows, class_with_id(objects, id));
    for (uint32_t i = 0; !is_id && i < objects->class_count; i++)
        if (is_class_argument(rows, &objects->classes[i]))
            add_statics(rows, &objects->classes[i]);
}

/* The positions for this turn, of `count` in all. */
static struct span take_turn(struct rows *rows, uint64_t count) {
    struct span turn = {rows->place[0], min_u64(rows->place[0] + ROWS_PER_TURN, count)};
    rows->place[0] = turn.end;
    rows->has_more = turn.end < count;
    return turn;
}

static void fill_elements(struct rows *rows) {
    struct objects *objects = rows->objects;
    struct array array = array_of(objects, node_argument(objects, rows->argument));
    for (struct span turn = take_turn(rows, array.length); turn.next < turn.end; turn.next++)
        ROW(rows, sql_int(turn.next),
            value_for_sql(objects, array_element(objects, array, (uint32_t)turn.next)));
}

static struct sql_value id_or_null(struct objects *objects, uint32_t node) {
    return value_for_sql(objects, (struct value){.node = node});
}

static struct sql_value number_or_null(struct value value) {
    return value.type > TYPE_OBJECT ? primitive_for_sql(value) : SQL_NULL;
}

/* No rows would pass for an empty collection. An error would stop queries over many classes. */
static void warn_of(struct objects *objects, uint32_t node, bool is_decoded) {
    struct object_class *cls = class_of(objects, node);
    if (!cls->is_listed || cls->was_warned_of || !objects_ok(objects))
        return;
    cls->was_warned_of = true;
    tell(objects->listener, "%s %s", cls->name,
         is_decoded ? "is no map, so entries() gives no rows for it; use items()"
         : cls->is_array
             ? "is an array, so items() and entries() give no rows for it; use elements()"
             : "cannot be decoded as a collection, so what it holds is left out; "
               "use fields(), or describe it with --rules");
}

/* Keeps the entries on the first turn, and tells whether they are a map's. */
static bool keep_collection(struct rows *rows, bool needs_map) {
    struct objects *objects = rows->objects;
    uint32_t node = node_argument(objects, rows->argument);
    bool is_map = collection_is_map(objects, node);
    if (rows->place[0])
        return is_map;
    if (needs_map && !is_map)
        warn_of(objects, node, collection_is_readable(objects, node));
    else
        warn_of(objects, collection_entries(objects, node, SIZE_MAX, &rows->entries), false);
    return is_map;
}

static void fill_items(struct rows *rows) {
    bool is_map = keep_collection(rows, false);
    for (struct span turn = take_turn(rows, rows->entries.count); turn.next < turn.end;
         turn.next++) {
        struct value item = (is_map ? entry_value : entry_key)(rows->entries.items[turn.next]);
        ROW(rows, sql_int(turn.next), id_or_null(rows->objects, item.node), number_or_null(item));
    }
}

static void fill_entries(struct rows *rows) {
    keep_collection(rows, true);
    for (struct span turn = take_turn(rows, rows->entries.count); turn.next < turn.end;
         turn.next++) {
        struct entry entry = rows->entries.items[turn.next];
        ROW(rows, id_or_null(rows->objects, entry.key), id_or_null(rows->objects, entry.value),
            number_or_null(entry_key(entry)), number_or_null(entry_value(entry)),
            id_or_null(rows->objects, entry.column));
    }
}

static void fill_path(struct rows *rows) {
    struct objects *objects = rows->objects;
    uint32_t node = node_argument(objects, rows->argument);
    if (!rows->place[0] && strength_of(objects, node))
        append_route(objects, node, &rows->nodes);
    for (struct span turn = take_turn(rows, rows->nodes.count); turn.next < turn.end; turn.next++) {
        const uint32_t *step = &rows->nodes.items[turn.next];
        char buffer[16];
        AUTO_FREE char *label = object_label(objects, *step);
        struct edge edge = edge_between(objects, turn.next ? step[-1] : NO_NODE, *step);
        ROW(rows, sql_int(turn.next), sql_int(id_of(objects, *step)), sql_text(label),
            sql_text(edge_name(objects, edge, buffer)));
    }
}

bool register_object_functions(struct objects *objects, struct error *err) {
    static const struct row_table tables[] = {
        {"instances", 5, fill_instances, .has_key = true},
        {"fields", 4, fill_fields},
        {"statics", 4, fill_statics},
        {"elements", 2, fill_elements},
        {"items", 3, fill_items},
        {"entries", 5, fill_entries},
        {"path", 4, fill_path},
    };
    static const struct sql_function functions[] = {{"field", 2, sql_field},
                                                    {"string", 1, sql_string},
                                                    {"class_name", 1, sql_class_name},
                                                    {"length_of", 1, sql_length_of}};
    return register_functions(objects, functions, COUNT_OF(functions), err) &&
           register_row_tables(objects, tables, COUNT_OF(tables), err);
}
