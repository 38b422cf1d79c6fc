#include "report/functions.h"

#include <math.h>
#include <string.h>

#include "analysis/jars.h"
#include "base/pattern.h"
#include "base/units.h"
#include "format/frame_kind.h"
#include "objects/threads.h"
#include "report/fold.h"
#include "report/object_rows.h"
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

static void folded(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    byte_vec text = {0};
    if (text_of(args[0]) && !fold_case(&text, text_of(args[0]), &(struct error){0}))
        sqlite3_result_error_nomem(context);
    else
        result_value(context, sql_text((const char *)text.items));
    VEC_FREE(text);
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

static void object_named(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    struct objects *objects = objects_for(context);
    uint64_t id = 0;
    bool is_known = id_named(objects, text_of(args[0]), &id);
    result_value(context, sql_int_if(is_known, id));
    function_status(context, objects);
}

static void jar_of(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    struct objects *objects = objects_for(context);
    const struct object_class *cls = class_with_id(objects, (uint64_t)sqlite3_value_int64(args[0]));
    result_value(context, sql_text(cls ? jar_name(jar_of_class(objects, cls)) : NULL));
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

/* A JSON list for the frames of the trace itself, from activity.frame_kinds. */
static void kind_names(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    sqlite3_str *list = sqlite3_str_new(NULL);
    sqlite3_str_appendall(list, "[");
    for (const char *letter = text_of(args[0]); letter && *letter; letter++)
        if (*letter != EXTRA_FRAME_LETTER)
            sqlite3_str_appendf(list, "%s\"%s\"", sqlite3_str_length(list) > 1 ? "," : "",
                                frame_kind_name(frame_kind_of(*letter)));
    sqlite3_str_appendall(list, "]");
    sqlite3_result_text(context, sqlite3_str_finish(list), -1, sqlite3_free);
}

/* SQLite has these only from 3.35, and not in every build. */
static void give_real(sqlite3_context *context, sqlite3_value *argument,
                      double (*function)(double)) {
    int type = sqlite3_value_numeric_type(argument);
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
        sqlite3_result_double(context, function(sqlite3_value_double(argument)));
}

static void exponential(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    give_real(context, args[0], exp);
}

static void square_root(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    give_real(context, args[0], sqrt);
}

bool register_report_functions(struct objects *objects, struct error *err) {
    static const struct sql_function functions[] = {{"matches", 2, matches},
                                                    {"is_named", 2, is_named},
                                                    {"folded", 1, folded},
                                                    {"exp", 1, exponential},
                                                    {"sqrt", 1, square_root},
                                                    {"tier", 1, tier},
                                                    {"thread_state", 1, state},
                                                    {"size_text", 1, size_text},
                                                    {"shell_word", 1, quoted},
                                                    {"duration_text", 1, duration_text},
                                                    {"stable_name", 1, stable},
                                                    {"value_text", 2, text_of_value},
                                                    {"jar_of", 1, jar_of},
                                                    {"kind_names", 1, kind_names},
                                                    {"object_named", 1, object_named}};
    return register_functions(objects, functions, COUNT_OF(functions), err);
}
