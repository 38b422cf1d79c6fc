#include "explore/mcp/call.h"

#include <string.h>

#include "base/units.h"
#include "explore/mcp/answer.h"
#include "explore/mcp/secrets.h"
#include "explore/mcp/shorten.h"
#include "explore/mcp/sql_help.h"
#include "report/wording.h"

enum { ARGUMENT_BYTES = 16000, WARNINGS_BYTES = 3000 };

struct caller {
    const struct mcp_settings *settings;
    struct shelf *shelf;
    struct tool_call call;
    json_t *words;    /* the arguments, each as a command line would have it */
    json_t *warnings; /* a list */
    json_t *advice;   /* to follow the error's message; or NULL */
    struct error err;
};

const char *json_plain_text(const json_t *value) {
    const char *text = json_string_value(value);
    return text && strlen(text) == json_string_length(value) ? text : NULL;
}

static json_t *names_in(json_t *object) {
    json_t *names = json_array();
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        json_array_append_new(names, json_string(json_object_iter_key(at)));
    return joined(names, ", ");
}

/* Models mix up 5 and "5", and SQL gives ids as numbers, so any plain value will do. */
static json_t *word_of(json_t *value) {
    if (json_is_boolean(value))
        return json_string(json_is_true(value) ? "true" : "false");
    if (json_is_integer(value))
        return json_sprintf("%lld", json_integer_value(value));
    if (json_is_real(value))
        return json_sprintf("%.17g", json_real_value(value));
    return json_plain_text(value) ? json_incref(value) : NULL;
}

static bool take_words(struct caller *caller) {
    enum mcp_tool tool = caller->call.tool;
    json_auto_t *known = catalog_arguments(tool, true);
    const char *name;
    json_t *value;
    if (json_bytes(caller->call.arguments) > ARGUMENT_BYTES)
        return error_set(&caller->err, ERROR_INPUT, "keep the arguments within %d bytes",
                         ARGUMENT_BYTES);
    json_object_foreach ((json_t *)caller->call.arguments, name, value) {
        if (!json_object_get(known, name)) {
            json_auto_t *offered = catalog_arguments(tool, caller->settings->shows_values),
                        *names = names_in(offered);
            return error_set(&caller->err, ERROR_INPUT,
                             "`%s` has no argument `%.100s`; it takes %s", mcp_tool_names[tool],
                             name, json_string_value(names));
        }
        if (!json_is_null(value) && json_object_set_new(caller->words, name, word_of(value)) != 0)
            return error_set(&caller->err, ERROR_INPUT,
                             "give `%s` one value of the type %s, with no NUL", name,
                             text_at(json_object_get(known, name), "type"));
    }
    return true;
}

static bool choose_report(struct caller *caller, struct question *question, const char *name) {
    const char *argument = text_at(caller->words, "argument");
    bool has_argument = argument && argument[0];
    if (!name)
        return !has_argument ||
               error_set(&caller->err, ERROR_INPUT, "`argument` needs a `report` to go with it");
    json_auto_t *names = json_object();
    for (size_t i = 0; i < question->set->count; i++) {
        const struct report *report = question->set->reports[i];
        json_object_set_new(names, report->name, json_true());
        if (strcmp(report->name, name) != 0)
            continue;
        if (report->argument && !has_argument)
            return error_set(&caller->err, ERROR_INPUT, "give %s as `argument`: `%s` shows %s",
                             report->argument, name, report->help);
        if (!report->argument && has_argument)
            return error_set(&caller->err, ERROR_INPUT,
                             "`%s` takes no `argument`; try a filter such as `class` or `under`",
                             name);
        return question_set(question, name, argument, &caller->err);
    }
    json_auto_t *list = names_in(names);
    return error_set(&caller->err, ERROR_INPUT, "there is no report '%.100s'; choose from %s", name,
                     json_string_value(list));
}

static bool make_request(struct caller *caller, struct question *question,
                         struct request *request) {
    struct error *err = &caller->err;
    bool shows_values = caller->settings->shows_values;
    const char *report =
        caller->call.tool == TOOL_PROBLEMS ? "problems" : text_at(caller->words, "report");
    if (question->set && !choose_report(caller, question, report))
        return false;
    for (const struct row_flag *flag = row_flags; flag->name; flag++) {
        const char *word = text_at(caller->words, flag->name);
        if (word && word[0] && !question_set(question, flag->name, word, err))
            return false;
    }
    /* Some reports show their values unasked, and would refuse the flag. */
    if (shows_values && !question_request(question, request, &(struct error){0}))
        question->values = NULL;
    if (!question_request(question, request, err) ||
        (!shows_values && !check_keeps_secrets(question, request, err)))
        return false;
    if (request->is_default_limit)
        request->limit = question->set && !report ? DEFAULT_ROWS / 4 : DEFAULT_ROWS;
    else if (!request->limit || request->limit > MOST_ROWS)
        request->limit = MOST_ROWS;
    request->offset = (int64_t)min_u64((uint64_t)request->offset, INT64_MAX / 2);
    request->wants_overview = true;
    request->hides_values = !shows_values;
    request->file_flags = caller->settings->file_flags;
    request->cancelled = caller->call.cancelled;
    return true;
}

static int64_t number_at(struct caller *caller, const char *name, int64_t number) {
    const char *word = text_at(caller->words, name);
    if (word)
        units_parse_flag(name, word, 0, INT32_MAX, &number, &caller->err);
    return number;
}

static void hear_warning(void *warnings, const char *message) {
    json_array_append_new(warnings, report_text(message, &(struct error){0}));
}

/* To free. */
static char *find_file(struct caller *caller, const char *argument) {
    const struct folders *folders = &caller->settings->folders;
    const char *name = text_at(caller->words, argument);
    char *path = name && name[0] ? folders_find(folders, name, &caller->err) : NULL;
    if (path)
        return path;
    error_record(&caller->err, ERROR_INPUT, "give the path of a dump as `%s`", argument);
    caller->advice = folders_list_dumps(folders);
    return NULL;
}

/* A workspace outlives the call, so it does not keep the call's listener. */
static struct workspace *open_file(struct caller *caller, const char *path,
                                   const struct workspace *busy) {
    struct import_options options = caller->settings->import;
    struct error cause = {0};
    options.progress = caller->call.progress;
    options.cancelled = caller->call.cancelled;
    struct workspace *workspace =
        shelf_take(caller->shelf, &caller->settings->folders, path, &options, busy, &cause);
    if (!workspace)
        error_record(&caller->err, cause.kind, "%s: %s", path, cause.message);
    return workspace;
}

static json_t *answer_on_files(struct caller *caller, struct request *request,
                               struct answer_options options) {
    bool is_diff = caller->call.tool == TOOL_DIFF;
    AUTO_FREE char *old_path = is_diff ? find_file(caller, "old") : NULL;
    AUTO_FREE char *path =
        is_diff && !old_path ? NULL : find_file(caller, is_diff ? "new" : "file");
    if (!path || (old_path && !(request->old = open_file(caller, old_path, NULL))))
        return NULL;
    request->file = text_at(caller->words, is_diff ? "new" : "file");
    struct workspace *workspace = open_file(caller, path, request->old);
    json_t *answer = workspace ? answer_of(workspace, request, options, &caller->err) : NULL;
    struct listener listener = {hear_warning, caller->warnings};
    if (answer && request->old)
        workspace_tell(request->old, listener, &caller->err);
    if (answer)
        workspace_tell(workspace, listener, &caller->err);
    if (json_array_size(caller->warnings))
        json_object_set_new(answer, "warnings", shortened(caller->warnings, WARNINGS_BYTES));
    return answer;
}

static json_t *answer_to(struct caller *caller) {
    bool is_query = caller->call.tool == TOOL_QUERY;
    if (is_query && !caller->settings->shows_values)
        error_record(&caller->err, ERROR_INPUT,
                     "SQL is turned off, since it can read field values. " ASK_FOR_VALUES
                     " The `report` tool gives classes, fields, sizes and paths without it");
    if (error_is_set(&caller->err) || !take_words(caller))
        return NULL;
    struct question question = {catalog_reports(caller->call.tool),
                                .sql = text_at(caller->words, "sql")};
    if (is_query && (!question.sql || !question.sql[0]))
        return sql_help(text_at(caller->words, "table"), &caller->err);
    const char *ungrouped = text_at(caller->words, "ungrouped");
    struct answer_options options = {caller->call.arguments, number_at(caller, "skip", 0),
                                     number_at(caller, "frames", DEFAULT_FRAMES),
                                     ungrouped && strcmp(ungrouped, "true") == 0,
                                     caller->settings->shows_values};
    struct request request;
    if (error_is_set(&caller->err) || !make_request(caller, &question, &request))
        return NULL;
    json_t *answer = answer_on_files(caller, &request, options);
    if (!answer && is_query && !caller->advice)
        caller->advice = json_string("Call `query` with no `sql` to get the schema.");
    return answer;
}

static json_t *error_in_words(const struct caller *caller) {
    json_auto_t *message = report_text(caller->err.message, &(struct error){0});
    const char *text = json_string_value(message);
    if (!caller->advice || !text[0])
        return json_incref(message);
    return json_sprintf("%s%s %s", text, strchr(".?", text[strlen(text) - 1]) ? "" : ".",
                        json_string_value(caller->advice));
}

json_t *call_tool(const struct mcp_settings *settings, struct shelf *shelf, struct tool_call call) {
    json_auto_t *words = json_object(), *warnings = json_array();
    struct caller caller = {settings, shelf, call, words, warnings};
    json_auto_t *answer = answer_to(&caller);
    AUTO_FREE char *text = error_is_set(&caller.err) ? NULL : json_dumps(answer, COMPACT_JSON);
    json_t *result =
        json_pack("{s[{ss so}] sb}", "content", "type", "text", "text",
                  text ? json_string(text) : error_in_words(&caller), "isError", !text);
    json_decref(caller.advice);
    return result;
}
