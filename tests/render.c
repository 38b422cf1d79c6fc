#include "render.h"

static const struct report *report_named(const char *name) {
    for (size_t i = 0; i < file_reports.count; i++)
        if (strcmp(file_reports.reports[i]->name, name) == 0)
            return file_reports.reports[i];
    ck_abort_msg("there is no report %s", name);
}

static char *ask_into(struct workspace *workspace, struct request request, const char *format,
                      struct output out) {
    struct error err = {0};
    struct capture text;
    out.format = output_format_named(format, &err);
    out.file = capture_start(&text);
    REQUIRE(out.format && workspace_run(workspace, &request, &out, &err), "%s", err.message);
    return capture_end(&text);
}

char *ask(struct workspace *workspace, struct request request, const char *format) {
    return ask_into(workspace, request, format, (struct output){0});
}

char *render(sqlite3 *db, struct rendering rendering) {
    struct request request = {.set = &file_reports,
                              .offset = rendering.offset,
                              .filters = {[FILTER_CLASS] = rendering.class,
                                          [FILTER_METHOD] = rendering.method,
                                          [FILTER_THREAD] = rendering.thread},
                              .under = rendering.under,
                              .sort = rendering.sort,
                              .direction = rendering.direction,
                              .limit = rendering.top};
    for (char *names = format("%s", rendering.reports); names; request.count++) {
        request.chosen[request.count].report = report_named(strsep(&names, " "));
        request.chosen[request.count].argument = rendering.argument;
    }
    struct output out = {.width = rendering.width, .frames = rendering.frames};
    return ask_into(workspace_on(db), request, rendering.format ? rendering.format : "text", out);
}

json_t *render_json(sqlite3 *db, struct rendering rendering) {
    rendering.format = "json";
    json_error_t error;
    json_t *document = json_loads(render(db, rendering), JSON_REJECT_DUPLICATES, &error);
    REQUIRE(document, "bad JSON in line %d: %s", error.line, error.text);
    return document;
}

static void print_values(FILE *file, const json_t *row, const char *keys) {
    for (char *rest = format("%s", keys); rest;) {
        const char *key = strsep(&rest, " ");
        const json_t *value = json_object_get(row, key);
        REQUIRE(value, "a row has no key %s", key);
        if (json_is_string(value))
            fputs(json_string_value(value), file);
        else
            json_dumpf(value, file, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(6));
        fputs(rest ? "|" : "", file);
    }
}

char *row_values(const json_t *row, const char *keys) {
    struct capture text;
    print_values(capture_start(&text), row, keys);
    return capture_end(&text);
}

char *report_rows(sqlite3 *db, const char *keys, struct rendering rendering) {
    json_auto_t *document = render_json(db, rendering);
    const json_t *rows = json_object_get(json_object_get(document, rendering.reports), "rows");
    REQUIRE(json_is_array(rows), "there are no rows of %s", rendering.reports);
    struct capture text;
    capture_start(&text);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        fputs(i ? ";" : "", text.file);
        print_values(text.file, json_array_get(rows, i), keys);
    }
    return capture_end(&text);
}

int64_t report_omitted(sqlite3 *db, struct rendering rendering) {
    json_auto_t *document = render_json(db, rendering);
    const json_t *count = json_object_get(json_object_get(document, rendering.reports), "omitted");
    REQUIRE(json_is_integer(count), "%s has no count of omitted rows", rendering.reports);
    return json_integer_value(count);
}
