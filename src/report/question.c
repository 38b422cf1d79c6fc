#include "report/question.h"

#include <string.h>

#include "base/units.h"
#include "report/match.h"
#include "report/reports/reports.h"
#include "report/stacks.h"
#include "report/wording.h"

#define AT(member) offsetof(struct question, member)
#define TOP_HELP "rows of each report (default 20, or 200 in HTML; 0 for all)"

const struct row_flag row_flags[] = {
    {"top", "N", TOP_HELP "; with no report named, a one-screen overview", AT(top), OF_FILE},
    {"top", "N", TOP_HELP, AT(top), OF_DIFF},
    {"top", "N", "print only so many rows (20 without N), and count the rest", AT(top), OF_SQL},
    {"sort", "COLUMN", "order by a JSON key; :asc or :desc may follow", AT(sort),
     OF_FILE | OF_DIFF},
    {"sort", "COLUMN", "order by a column; :asc or :desc may follow", AT(sort), OF_SQL},
    {"class", "PATTERN", "only these classes", AT(filters[FILTER_CLASS]), OF_FILE | OF_DIFF, true},
    {"method", "PATTERN", "only these methods, or the stacks that have them",
     AT(filters[FILTER_METHOD]), OF_FILE | OF_DIFF, true},
    {"thread", "PATTERN", "only these threads", AT(filters[FILTER_THREAD]), OF_FILE, true},
    {"match", "TEXT", "only the rows that show all these words, in any case", AT(match),
     OF_FILE | OF_DIFF | OF_SQL, true},
    {"from", "TIME",
     "only a profile from then on: 3.5s after its start, -10s before its end, or 14:03:07",
     AT(from), OF_FILE | OF_DIFF, true},
    {"until", "TIME", "only a profile up to then", AT(until), OF_FILE | OF_DIFF, true},
    {"old-from", "TIME", "give the old profile a range of its own; it may be the same file",
     AT(old_from), OF_DIFF, true},
    {"old-until", "TIME", "the end of that range", AT(old_until), OF_DIFF, true},
    {"native", NULL, "show the native frames of CPU samples", AT(native), OF_FILE | OF_DIFF},
    {"under", "ID", "only what this object retains; with no report named, its tree and classes",
     AT(under), OF_FILE, true},
    {"quick", NULL,
     "--histogram straight from a dump: one pass, little memory, no database, no retained sizes",
     AT(quick), OF_FILE},
    {"offset", "N", "skip so many rows first, to get the next page", AT(offset),
     OF_FILE | OF_DIFF | OF_SQL},
    {"group-by", "FIELD.PATH", "with --instances: a row for each value of this field", AT(group_by),
     OF_FILE, true},
    {"values", NULL,
     "with --locals, --retains, --search and the like: show strings and other values", AT(values),
     OF_FILE},
    {"weight", "KIND", "with --call-tree: " WEIGHT_NAMES, AT(weight), OF_FILE, true},
    {"inverted", NULL, "with --call-tree: start from the leaves, and open to callers", AT(inverted),
     OF_FILE},
    {"by-thread", NULL, "with --call-tree: start from the threads", AT(by_thread), OF_FILE},
    {"focus", "PATTERN", "with --call-tree: start from these methods, wherever they are called",
     AT(focus), OF_FILE, true},
    {"step", "TIME", "with --timeline: the length of a row, such as 250ms", AT(step), OF_FILE,
     true},
    {NULL},
};

static enum question_kind kind_of(const struct question *question) {
    return !question->set ? OF_SQL : question->set == &diff_reports ? OF_DIFF : OF_FILE;
}

const char **question_place(struct question *question, const struct row_flag *flag) {
    return flag->kinds & kind_of(question) ? (const char **)((char *)question + flag->place) : NULL;
}

static bool set_value(const char **place, const char *name, const char *argument, const char *value,
                      struct error *err) {
    bool is_empty = !value || !value[0];
    if (argument && is_empty)
        return error_set(err, ERROR_INPUT, "--%s needs %s", name, argument);
    if (argument)
        *place = value;
    else if (is_empty || strcmp(value, "1") == 0 || strcmp(value, "true") == 0)
        *place = "";
    else if (strcmp(value, "0") == 0 || strcmp(value, "false") == 0)
        *place = NULL;
    else
        return error_set(err, ERROR_INPUT, "--%s takes no value", name);
    return true;
}

bool question_set(struct question *question, const char *name, const char *value,
                  struct error *err) {
    for (size_t i = 0; question->set && i < question->set->count; i++)
        if (strcmp(question->set->reports[i]->name, name) == 0)
            return set_value(&question->reports[i], name, question->set->reports[i]->argument,
                             value, err);
    for (const struct row_flag *flag = row_flags; flag->name; flag++)
        if (strcmp(flag->name, name) == 0 && question_place(question, flag))
            return set_value(question_place(question, flag), name, flag->argument, value, err);
    return error_set(err, ERROR_INPUT, "there is no report or flag named '%s'", name);
}

static bool strip_suffix(char *text, const char *suffix) {
    char *colon = strrchr(text, ':');
    if (!colon || strcmp(colon, suffix) != 0)
        return false;
    *colon = '\0';
    return true;
}

static void take_order(struct question *question, struct request *request) {
    snprintf(question->sort_column, sizeof question->sort_column, "%s", question->sort);
    request->sort = question->sort_column;
    request->direction = strip_suffix(question->sort_column, ":asc")    ? ASCENDING
                         : strip_suffix(question->sort_column, ":desc") ? DESCENDING
                                                                        : NATURAL;
}

bool question_request(struct question *question, struct request *request, struct error *err) {
    bool has_limit = question->top && question->top[0];
    *request = (struct request){.set = question->set,
                                .sql = question->sql,
                                .limit = question->set || question->top ? DEFAULT_ROWS : 0,
                                .under = question->under,
                                .group_by = question->group_by,
                                .shows_values = question->values != NULL,
                                .is_default_limit = !has_limit,
                                .wants_overview = question->top != NULL,
                                .is_quick = question->quick != NULL};
    if ((has_limit &&
         !units_parse_flag("top", question->top, 0, INT64_MAX, &request->limit, err)) ||
        (question->offset &&
         !units_parse_flag("offset", question->offset, 0, INT64_MAX, &request->offset, err)))
        return false;
    memcpy((void *)request->filters, (const void *)question->filters, sizeof request->filters);
    if (question->match && match_word_count(question->match))
        request->match = question->match;
    request->calls = (struct tree_choice){question->weight, question->focus,
                                          question->inverted != NULL, question->by_thread != NULL};
    request->step = question->step;
    request->scope = (struct scope){question->from, question->until, question->native != NULL};
    if (question->set == &diff_reports)
        request->old_scope =
            question->old_from || question->old_until
                ? (struct scope){question->old_from, question->old_until, question->native != NULL}
                : request->scope;
    if (question->sort)
        take_order(question, request);
    for (size_t i = 0; question->set && i < question->set->count; i++)
        if (question->reports[i])
            request_choose(request, question->set->reports[i], question->reports[i]);
    if (request->match && match_word_count(request->match) > MAX_MATCH_WORDS)
        return error_set(err, ERROR_INPUT, "--match takes %d words at most", MAX_MATCH_WORDS);
    return !question->set || request_check(request, err);
}

/* A value that starts with a dash would be taken for a flag. */
static void add_flag(json_t *words, const char *name, const char *value) {
    if (!value)
        return;
    json_auto_t *word = value[0] ? shell_word(value) : NULL;
    const char *between = value[0] == '-' ? "=" : word ? " " : "";
    json_array_append_new(
        words, json_sprintf("--%s%s%s", name, between, word ? json_string_value(word) : ""));
}

json_t *question_command(const struct question *question, const char *const *files,
                         const char *const *file_flags) {
    struct question copy = *question;
    enum question_kind kind = kind_of(question);
    json_t *words = json_pack("[s]", kind == OF_SQL    ? "hprof-query"
                                     : kind == OF_DIFF ? "hprof-diff"
                                                       : "hprof-report");
    for (size_t i = 0; question->set && i < question->set->count; i++)
        add_flag(words, question->set->reports[i]->name, question->reports[i]);
    for (const struct row_flag *flag = row_flags; flag->name; flag++)
        if (question_place(&copy, flag))
            add_flag(words, flag->name, *question_place(&copy, flag));
    for (size_t i = 0; file_flags && file_flags[i]; i++)
        json_array_append_new(words, shell_word(file_flags[i]));
    bool has_dash = question->sql && question->sql[0] == '-';
    for (size_t i = 0; files[i]; i++)
        has_dash |= files[i][0] == '-';
    if (has_dash)
        json_array_append_new(words, json_string("--"));
    for (size_t i = 0; files[i]; i++)
        json_array_append_new(words, shell_word(files[i]));
    if (question->sql)
        json_array_append_new(words, shell_word(question->sql));
    return joined(words, " ");
}
