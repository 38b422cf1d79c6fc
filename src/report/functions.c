#include "report/functions.h"

#include <string.h>

#include "base/pattern.h"
#include "base/units.h"
#include "objects/threads.h"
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
                                                    {"unboxed", 1, unboxed}};
    return register_functions(objects, functions, COUNT_OF(functions), err);
}
