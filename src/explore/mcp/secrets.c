#include "explore/mcp/secrets.h"

#include <string.h>

#include "report/listing.h"

/* `words` ends with NULL. */
static bool is_among(const char *word, const char *const *words) {
    while (word && *words && strcmp(word, *words) != 0)
        words++;
    return word && *words;
}
#define IS_AMONG(word, ...) is_among(word, (const char *const[]){__VA_ARGS__, NULL})

bool column_is_secret(const struct column *column) {
    return column->flags & IS_VALUE || IS_AMONG(column->name, "value", "key", "text", "example");
}

/* The columns of --object hold other things in each section: `name` is mostly a field's name, but
 * for an entry it is the key. */
bool cell_is_secret(const struct report *report, const struct column *column, const json_t *row) {
    const char *section = strcmp(report->name, "object") == 0 ? text_at(row, "section") : NULL;
    bool is_name = strcmp(column->name, "name") == 0 &&
                   IS_AMONG(section, "object", "field", "static", "element", "holder");
    return column_is_secret(column) && !is_name && !IS_AMONG(section, "root", "allocated");
}

bool flag_is_secret(const struct row_flag *flag) {
    return IS_AMONG(flag->name, "values", "group-by");
}

static bool has_secrets(const struct report *report) {
    const struct column *column = report->columns;
    while (column->type && !column_is_secret(column))
        column++;
    return column->type != COL_NONE;
}

/* A report that has values takes only the flags that are known to read none. */
static bool may_take(const struct request *request, const struct row_flag *flag) {
    bool is_harmless = IS_AMONG(flag->name, "top", "offset", "sort", "class", "method", "thread",
                                "under", "match"); /* see the request's `hides_values` */
    for (size_t i = 0; i < request->count; i++)
        if (!is_harmless && has_secrets(request->chosen[i].report))
            return false;
    return !flag_is_secret(flag);
}

bool check_keeps_secrets(struct question *question, const struct request *request,
                         struct error *err) {
    for (const struct row_flag *flag = row_flags; flag->name; flag++) {
        const char **value = question_place(question, flag);
        if (value && *value && !may_take(request, flag))
            return error_set(err, ERROR_INPUT,
                             "`%s` could reveal field values, so leave it out. " ASK_FOR_VALUES,
                             flag->name);
    }
    for (size_t i = 0; request->sort && i < request->count; i++) {
        const struct column *column = report_sort_column(request->chosen[i].report, request->sort);
        if (column && column_is_secret(column))
            return error_set(
                err, ERROR_INPUT,
                "sorting by `%s` could reveal field values, so choose another column. " ASK_FOR_VALUES,
                column->name);
    }
    return true;
}
