#include "report/functions.h"

#include <string.h>

#include "base/pattern.h"
#include "base/units.h"
#include "objects/collections.h"
#include "objects/threads.h"
#include "report/entry_rows.h"
#include "report/value_text.h"
#include "report/wording.h"
#include "sql/vtab.h"

static const char *text_of(sqlite3_value *value) {
    return (const char *)sqlite3_value_text(value);
}

static void matches(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    const char *pattern = text_of(args[0]);
    sqlite3_result_int(context, filter_passes(pattern, pattern ? text_of(args[1]) : NULL));
}

static void is_named(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    const char *globs = text_of(args[0]), *text = text_of(args[1]);
    sqlite3_result_int(context, globs && text && any_glob_matches(globs, text));
}

static void tier(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    struct objects *objects = sqlite3_user_data(context);
    sqlite3_result_int(context,
                       (int)tier_of_name(objects, text_of(args[0]) ? text_of(args[0]) : ""));
    function_status(context, objects);
}

static void size_text(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    result_value(context, sql_text(units_bytes(sqlite3_value_int64(args[0])).text));
}

static void quoted(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    json_auto_t *word = shell_word(text_of(args[0]) ? text_of(args[0]) : "");
    result_value(context, sql_text(json_string_value(word)));
}

static void unboxed(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    struct objects *objects = objects_for(context);
    uint32_t box = node_argument(objects, args[0]);
    result_value(context, value_for_sql(objects, role_value(objects, box, ROLE_BOX, FIELD_VALUE)));
    function_status(context, objects);
}

static void state(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    struct objects *objects = objects_for(context);
    result_value(context, sql_text(thread_state_name(
                              thread_state_of(objects, node_argument(objects, args[0])))));
}

/* The inverse of value_for_sql. SQLite has no NaN, so that is NULL. */
static struct value value_argument(struct objects *objects, uint8_t type, sqlite3_value *argument) {
    if (type <= TYPE_OBJECT)
        return (struct value){type, .node = node_argument(objects, argument)};
    double wide = sqlite3_value_type(argument) == SQLITE_NULL ? __builtin_nan("")
                                                              : sqlite3_value_double(argument);
    return type == TYPE_FLOAT || type == TYPE_DOUBLE
               ? value_of_real(type, wide)
               : (struct value){type, (uint64_t)sqlite3_value_int64(argument)};
}

static void text_of_value(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    struct objects *objects = objects_for(context);
    uint8_t type = text_of(args[0]) ? type_named(text_of(args[0])) : 0;
    json_auto_t *text = value_text(objects, value_argument(objects, type, args[1]), SHOWN_CHARS);
    result_value(context, sql_text(json_string_value(text)));
    function_status(context, objects);
}

static void entry_page(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    struct objects *objects = objects_for(context);
    uint32_t node = node_argument(objects, args[0]);
    int64_t offset = (int64_t)min_u64((uint64_t)sqlite3_value_int64(args[1]), INT64_MAX / 2),
            rows = (int64_t)min_u64((uint64_t)sqlite3_value_int64(args[2]), INT64_MAX / 2);
    if (collection_can_be_listed(objects, node)) {
        struct listing page = {objects, .rows = json_array(), .first = offset,
                               .end = rows ? offset + rows : INT64_MAX};
        list_entries_of(&page, node);
        json_auto_t *json = JSON_OBJECT(
            {"rows", page.rows},
            {"omitted", json_integer(page.total - (int64_t)json_array_size(page.rows))});
        sqlite3_result_text(context, json_dumps(json, JSON_COMPACT), -1, free);
    }
    function_status(context, objects);
}

static void is_undecoded(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    struct objects *objects = objects_for(context);
    uint32_t node = node_argument(objects, args[0]);
    sqlite3_result_int(context, rule_of(objects, node, ROLE_COLLECTION)
                                    ? !collection_can_be_listed(objects, node)
                                    : rule_of(objects, node, ROLE_CONTAINER) != NULL);
    function_status(context, objects);
}

static void object_named(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    struct objects *objects = objects_for(context);
    const struct object_class *best = NULL;
    uint64_t id;
    bool is_id = id_argument(args[0], &id);
    for (uint32_t i = 0; !is_id && text_of(args[0]) && i < objects->class_count; i++) {
        const struct object_class *cls = &objects->classes[i];
        if (cls->is_listed && strcmp(cls->name, text_of(args[0])) == 0 &&
            (!best || cls->bytes > best->bytes))
            best = cls;
    }
    result_value(context, sql_int_if(is_id || best, best ? best->id : id));
    function_status(context, objects);
}

static void duration_text(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    result_value(context, sql_text(units_duration(sqlite3_value_int64(args[0])).text));
}

static void stable(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    char *name = text_of(args[0]) ? stable_name(text_of(args[0]), &(struct error){0}) : NULL;
    if (name)
        sqlite3_result_text(context, name, -1, free);
    else if (text_of(args[0]))
        sqlite3_result_error_nomem(context);
}

bool register_report_functions(struct objects *objects, struct error *err) {
    static const struct sql_function functions[] = {{"matches", 2, matches},
                                                    {"is_named", 2, is_named},
                                                    {"tier", 1, tier},
                                                    {"thread_state", 1, state},
                                                    {"size_text", 1, size_text},
                                                    {"shell_word", 1, quoted},
                                                    {"duration_text", 1, duration_text},
                                                    {"stable_name", 1, stable},
                                                    {"unboxed", 1, unboxed},
                                                    {"value_text", 2, text_of_value},
                                                    {"entry_page", 3, entry_page},
                                                    {"is_undecoded", 1, is_undecoded},
                                                    {"object_named", 1, object_named}};
    return register_functions(objects, functions, COUNT_OF(functions), err);
}
