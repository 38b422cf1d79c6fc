#include "explore/mcp/answer.h"

#include <string.h>

#include "explore/mcp/next_calls.h"
#include "explore/mcp/secrets.h"
#include "explore/mcp/shorten.h"
#include "report/wording.h"

enum { SOURCE_BYTES = 4000 };

/* An output format, so that a row is cut as it comes. Its functions find the rest behind `out`. */
struct answerer {
    struct output out;
    const struct request *request;
    struct answer_options options;
    json_t *answer;
    size_t bytes; /* of the rows so far */

    /* The current table. */
    json_t *rows, *withheld; /* the second has the names of columns as keys */
    size_t end_bytes;        /* where its share ends */
    bool is_full;
};

/* Takes the value, and leaves it out if it is null or an empty list. */
static void put(json_t *object, const char *key, json_t *value) {
    if (value && !json_is_null(value) && (!json_is_array(value) || json_array_size(value)))
        json_object_set(object, key, value);
    json_decref(value);
}

/* A copy with those of the keys that are not null. */
static json_t *only(const json_t *object, const char *const *keys, size_t count) {
    json_t *copy = json_object();
    for (size_t i = 0; i < count; i++)
        if (!json_is_null(json_object_get(object, keys[i])))
            json_object_set(copy, keys[i], json_object_get(object, keys[i]));
    return copy;
}

static json_t *source_in_brief(const json_t *source) {
    static const char *const keys[] = {"file", "partial", "damage", "member", "range", "caveats"};
    json_auto_t *brief = only(source, keys, COUNT_OF(keys));
    return source ? shortened(brief, SOURCE_BYTES) : NULL;
}

static void begin(struct output *out) {
    json_t *answer = ((struct answerer *)out)->answer;
    put(answer, "source", source_in_brief(out->source));
    put(answer, "old_source", source_in_brief(out->old_source));
}

static void begin_table(struct output *out) {
    struct answerer *answerer = (struct answerer *)out;
    size_t left = ROWS_BYTES - min_u64(answerer->bytes, ROWS_BYTES),
           tables = max_u64(out->table_count + 1 - out->tables_begun, 1);
    answerer->end_bytes = answerer->bytes + left / tables;
    answerer->is_full = false;
    json_array_clear(answerer->rows);
    json_object_clear(answerer->withheld);
}

/* `held_by` is `holder` in parts, and some columns for people only lay out what others hold. */
static bool repeats_others(const struct report *report, const struct column *column) {
    if (strcmp(column->name, "held_by") == 0)
        return column_named(report->columns, "holder") != NULL;
    return !column_is_data(column) &&
           (strncmp(column->name, "shown_", strlen("shown_")) == 0 ||
            strcmp(column->name, "label") == 0 ||
            (strcmp(column->name, "story") == 0 && column_named(report->columns, "path")));
}

/* A number stands for the frames that were left out. */
static json_t *frames_in_words(const json_t *frames) {
    json_t *words = json_array(), *frame;
    size_t i;
    json_array_foreach (frames, i, frame) {
        json_array_append_new(words, json_is_integer(frame)
                                         ? json_sprintf("…[cut: %lld more; frames=0 gives all]",
                                                        json_integer_value(frame))
                                         : json_incref(frame));
    }
    return words;
}

/* `path` tells the rest of each step in words. */
static json_t *steps_in_brief(const json_t *steps) {
    static const char *const keys[] = {"id", "class", "field", "thread"};
    json_t *briefs = json_array();
    for (size_t i = 0; i < json_array_size(steps); i++)
        json_array_append_new(briefs, only(json_array_get(steps, i), keys, COUNT_OF(keys)));
    return briefs;
}

static json_t *cell_of(const struct column *column, json_t *value) {
    return column->type == COL_FRAMES           ? frames_in_words(value)
           : strcmp(column->name, "steps") == 0 ? steps_in_brief(value)
                                                : json_incref(value);
}

static json_t *report_row(struct answerer *answerer, const json_t *given) {
    const struct report *report = answerer->out.report;
    json_t *row = json_object();
    for (const struct column *column = report->columns; column->type; column++) {
        json_t *value = json_object_get(given, column->name);
        if (!value || repeats_others(report, column))
            continue;
        if (!answerer->options.shows_values && cell_is_secret(report, column, given))
            json_object_set_new(answerer->withheld, column->name, json_true());
        else
            put(row, column->name, cell_of(column, value));
        if (strcmp(column->name, "next") == 0 && text_at(row, "next"))
            put(row, "next_calls", next_calls(text_at(row, "next"), answerer->request->file));
    }
    return row;
}

/* The first row of an answer always fits, so that paging gets somewhere. */
static void take_row(struct output *out, json_t *given) {
    struct answerer *answerer = (struct answerer *)out;
    if (answerer->is_full || (int64_t)out->rows_written < answerer->options.skip)
        return;
    json_auto_t *whole = answerer->request->sql ? json_incref(given) : report_row(answerer, given);
    json_auto_t *row = shortened(whole, ROW_BYTES);
    size_t end = answerer->bytes + json_bytes(row) + 1;
    answerer->is_full = answerer->bytes && end > answerer->end_bytes;
    if (answerer->is_full)
        return;
    answerer->bytes = end;
    json_array_append(answerer->rows, row);
}

/* The arguments that get the rows after these; NULL if there are none. A page of a tree, or one
 * with sections, is no range of one list, so the rest of a page that was cut is reached by `skip`.
 */
static json_t *next_page(const struct answerer *answerer, int64_t omitted) {
    const struct output *out = &answerer->out;
    const struct request *request = answerer->request;
    int64_t given = answerer->options.skip + (int64_t)json_array_size(answerer->rows);
    bool has_more = (int64_t)out->rows_written >= request->limit && !out->report->is_list &&
                    (omitted > request->offset || out->has_uncounted_rows);
    if (!answerer->is_full && !has_more)
        return NULL;
    json_t *arguments = json_deep_copy(answerer->options.arguments);
    json_object_del(arguments, "skip");
    if (out->table_count > 1)
        put(arguments, "report", json_string(out->report->name));
    if (answerer->is_full)
        json_with(arguments, JSON_MEMBERS({"top", json_integer(request->limit)},
                                          {"skip", json_integer(given)}));
    else
        put(arguments, "offset", json_integer(request->offset + request->limit));
    return arguments;
}

static json_t *withheld_in_words(json_t *withheld) {
    json_t *names = json_array();
    for (void *at = json_object_iter(withheld); at; at = json_object_iter_next(withheld, at))
        json_array_append_new(names, json_string(json_object_iter_key(at)));
    json_auto_t *list = joined(names, ", ");
    return list ? json_sprintf("Field values, map keys and string contents are withheld (columns: "
                               "%s). To show them, the user must start hprof-mcp with --values.",
                               json_string_value(list))
                : NULL;
}

static json_t *sentence(const char *text) {
    json_auto_t *whole = json_string(text);
    return whole ? shortened(whole, SOURCE_BYTES) : NULL;
}

static void end_table(struct output *out, int64_t omitted, const char *remark) {
    struct answerer *answerer = (struct answerer *)out;
    int64_t unshown = (int64_t)(out->rows_written - json_array_size(answerer->rows));
    json_t *table = JSON_OBJECT({"rows", json_copy(answerer->rows)},
                                {"omitted", json_integer(omitted + unshown)});
    put(table, "omitted_is_minimum", out->has_uncounted_rows ? json_true() : NULL);
    put(table, "note", sentence(out->note));
    put(table, "remark", sentence(remark));
    put(table, "withheld", withheld_in_words(answerer->withheld));
    if (answerer->is_full)
        put(table, "cut", json_string("The page was cut to keep the answer small; see next_page."));
    put(table, "next_page", next_page(answerer, omitted));
    json_object_set_new(answerer->answer, out->report->name, table);
}

json_t *answer_of(struct workspace *workspace, const struct request *request,
                  struct answer_options options, struct error *err) {
    struct output_format format = {.name = "mcp",
                                   .for_people = !options.is_ungrouped,
                                   .begin = begin,
                                   .begin_table = begin_table,
                                   .row = take_row,
                                   .end_table = end_table};
    json_auto_t *answer = json_object(), *rows = json_array(), *withheld = json_object();
    struct answerer answerer = {{&format, .frames = (size_t)options.frames},
                                request,
                                options,
                                answer,
                                .rows = rows,
                                .withheld = withheld};
    return workspace_run(workspace, request, &answerer.out, err) ? json_incref(answer) : NULL;
}
