#include "report/functions.h"

#include <string.h>

#include "base/pattern.h"
#include "base/units.h"
#include "format/application.h"
#include "format/names.h"
#include "sql/virtual.h"

static const char *text_of(sqlite3_value *value) {
    return (const char *)sqlite3_value_text(value);
}

static void matches(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    const char *pattern = text_of(args[0]), *text = pattern ? text_of(args[1]) : NULL;
    sqlite3_result_int(context, !pattern || (text && pattern_matches(pattern, text)));
}

static void is_named(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    const char *globs = text_of(args[0]), *text = text_of(args[1]);
    sqlite3_result_int(context, globs && text && any_glob_matches(globs, text));
}

static void is_application(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    sqlite3_result_int(context, text_of(args[0]) && is_application_class(text_of(args[0])));
}

static void size_text(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    result_value(context, sql_text(units_bytes(sqlite3_value_int64(args[0])).text));
}

static void shell_word(sqlite3_context *context, int count UNUSED, sqlite3_value **args) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/";
    const char *text = text_of(args[0]) ? text_of(args[0]) : "";
    int quotes = !text[0] || text[strspn(text, plain)];
    sqlite3_str *word = sqlite3_str_new(NULL);
    sqlite3_str_appendchar(word, quotes, '\'');
    for (; *text; text++)
        sqlite3_str_appendf(word, *text == '\'' ? "'\\%.1s'" : "%.1s", text);
    sqlite3_str_appendchar(word, quotes, '\'');
    sqlite3_result_text(context, sqlite3_str_finish(word), -1, sqlite3_free);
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

bool register_report_functions(sqlite3 *db, struct error *err) {
    static const struct {
        const char *name;
        int arguments;
        void (*run)(sqlite3_context *, int, sqlite3_value **);
    } functions[] = {{"matches", 2, matches},
                     {"is_named", 2, is_named},
                     {"is_application", 1, is_application},
                     {"size_text", 1, size_text},
                     {"shell_word", 1, shell_word},
                     {"duration_text", 1, duration_text},
                     {"stable_name", 1, stable}};
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (sqlite3_create_function(db, functions[i].name, functions[i].arguments,
                                    SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, functions[i].run,
                                    NULL, NULL) != SQLITE_OK)
            return sql_failed(db, err);
    return true;
}
