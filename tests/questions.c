#include "questions.h"

#include "exercise.h"
#include "render.h"
#include "report/question.h"
#include "tools.h"

/* The request lasts until the test ends. */
static struct request request_of(const char *flags, struct error *err) {
    struct question *question = NEW_ARRAY(struct question, 1);
    struct request request = {0};
    question->set = &file_reports;
    for (char *rest = format("%s", flags); rest;) {
        char *value = strsep(&rest, " "), *name = strsep(&value, "=");
        question_set(question, name, value, err);
    }
    question_request(question, &request, err);
    return request;
}

char *answer(sqlite3 *db, const char *flags, const char *format) {
    struct error err = {0};
    struct request request = request_of(flags, &err);
    REQUIRE_OK(&err);
    return ask(workspace_on(db), request, format);
}

char *answer_rows(sqlite3 *db, const char *flags, const char *keys) {
    struct error err = {0};
    struct request request = request_of(flags, &err);
    json_auto_t *rows =
        error_is_set(&err) ? NULL : workspace_rows(workspace_on(db), &request, &err);
    char *text = error_is_set(&err) ? format("refused: %s", err.message) : "";
    for (size_t i = 0; i < json_array_size(rows); i++)
        text = format("%s%s%s", text, i ? ";" : "", row_values(json_array_get(rows, i), keys));
    return text;
}

char *export_as(sqlite3 *db, const char *kind, const char *flags) {
    struct capture capture;
    struct error err = {0};
    struct export_request request = {0};
    if (flags[0])
        request.scope = request_of(flags, &err).scope;
    workspace_export(workspace_on(db), strcmp(kind, "text") == 0 ? export_text : export_collapsed,
                     &request, capture_start(&capture), &err);
    char *text = capture_end(&capture);
    return error_is_set(&err) ? format("refused: %s", err.message) : text;
}

const char *text_of_file(const char *path) {
    return (const char *)sample_at(path).bytes;
}

sqlite3 *import_text(const char *text) {
    return import_sample(sample_of_text(text));
}

sqlite3 *validate_text(const char *text) {
    return validate_sample(sample_of_text(text));
}

sqlite3 *import_repaired_file(const char *path) {
    return import_sample(repair_sample(sample_at(path)));
}

sqlite3 *import_mapped_file(const char *path, const char *mapping) {
    struct sample_file file = sample_at(path);
    struct error err = {0};
    sqlite3 *db = import_bytes(file.bytes, file.count, (struct import_options){.mapping = mapping},
                               false, &err);
    REQUIRE_OK(&err);
    return db;
}
