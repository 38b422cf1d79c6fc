#include "exercise.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "heap/repair.h"
#include "import/import.h"
#include "report/reports/reports.h"
#include "report/results.h"

/* Only Linux has a path to a file without a name. */
struct memory_file memory_file_new(const void *bytes, size_t count) {
    struct memory_file file;
#ifdef __linux__
    file.fd = memfd_create("test", MFD_CLOEXEC);
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.fd);
#else
    snprintf(file.path, sizeof file.path, "/tmp/hprof-XXXXXX");
    file.fd = mkstemp(file.path);
#endif
    if (file.fd < 0 || (count && write(file.fd, bytes, count) != (ssize_t)count))
        abort();
    return file;
}

void memory_file_close(struct memory_file *file) {
#ifndef __linux__
    unlink(file->path);
#endif
    close(file->fd);
}

/* As validate_file, but without its database, which would take most of the time. */
struct checked {
    struct scan scan;
    struct checker checker;
};

static void checked_free(struct checked *checked) {
    checker_free(&checked->checker);
    catalog_free(&checked->scan.catalog);
}

static bool check(const char *path, struct checked *checked, struct error *err) {
    checked->checker.scan = &checked->scan;
    struct input *input = input_open(path, NULL, NULL, err);
    struct scan_request request = {&checker_visitor, &checked->checker};
    bool ok = input && scan_input(input, &request, &checked->scan, err) &&
              (!checked->scan.snapshot || checker_finish(&checked->checker, err));
    input_close(input);
    return ok;
}

static bool repairs_cleanly(const char *path, struct checked *checked, struct error *err) {
    AUTO_MEMORY_FILE struct memory_file copy = memory_file_new(NULL, 0);
    FILE *out = fopen(copy.path, "we");
    struct input *again = input_open(path, NULL, NULL, err);
    if (!out || !again)
        abort();
    repair_write(&checked->checker, again, out, err);
    input_close(again);
    fclose(out);
    CLEANUP(checked_free) struct checked repaired = {0};
    if (error_is_set(err) || !check(copy.path, &repaired, err))
        return false;
    enum finding_kind kind = findings_first_error(&repaired.scan.findings);
    return kind == FINDING_LIMIT ||
           error_set(err, ERROR_DAMAGED, "the repaired file has %s: %s", finding_types[kind].code,
                     repaired.scan.findings.of[kind].detail);
}

/* An object's id and a thread's name, where the file has them. */
struct examples {
    char id[32], thread[256];
};

static void read_example(sqlite3 *db, const char *sql, char *into, size_t size) {
    struct error err = {0};
    AUTO_STMT sqlite3_stmt *stmt = sql_prepare(db, sql, &err);
    if (stmt && sql_next(stmt, &err))
        snprintf(into, size, "%s", (const char *)sqlite3_column_text(stmt, 0));
}

/* Empty if the file has nothing to ask the report about. */
static const char *any_argument(const struct report *report, const struct examples *examples) {
    return report == &call_tree_report || report == &classes_report  ? "all"
           : report == &allocated_at_report                          ? "0"
           : report == &stack_report                                 ? examples->thread
           : report->argument && strcmp(report->argument, "ID") == 0 ? examples->id
                                                                     : "*";
}

/* Takes `db`. */
static bool reports_all(sqlite3 *db, struct error *err) {
    AUTO_WORKSPACE struct workspace *workspace = workspace_of(db, NULL, err);
    if (!workspace)
        return false;
    struct request request = {.limit = 3};
    int64_t classes = 0;
    sql_read_int(db, "SELECT count(*) FROM class", &classes, err);
    struct examples examples = {0};
    read_example(db, "SELECT printf('0x%x', id) FROM dominator WHERE id > 0", examples.id,
                 sizeof examples.id);
    read_example(
        db,
        "SELECT name FROM thread WHERE name GLOB '[a-z]*' AND name NOT GLOB '*[^a-z]*' AND length(name) < 99",
        examples.thread, sizeof examples.thread);
    for (size_t i = 0; i < file_reports.count; i++) {
        const struct report *report = file_reports.reports[i];
        const char *argument = any_argument(report, &examples);
        if (argument[0] && report_is_present(db, report, err) && report != &object_report &&
            report != &entries_report && (classes || !report->refusal_sql))
            request.chosen[request.count++] = (struct chosen_report){report, argument};
    }
    struct output out = {.format = &text_format, .file = fopen("/dev/null", "we"), .width = 80};
    if (!out.file)
        abort();
    bool ok = !error_is_set(err) && workspace_run(workspace, &request, &out, err);
    fclose(out.file);
    return ok;
}

bool exercise_dump(const void *bytes, size_t count, bool imports, struct error *err) {
    AUTO_MEMORY_FILE struct memory_file file = memory_file_new(bytes, count);
    CLEANUP(checked_free) struct checked checked = {0};
    struct error refusal = {0};
    if (!check(file.path, &checked, &refusal))
        return refusal.kind == ERROR_INPUT || error_forward(err, &refusal);
    const struct scan *scan = &checked.scan;
    if (error_is_set(&scan->damage) && findings_first_error(&scan->findings) == FINDING_LIMIT)
        return error_set(err, ERROR_DAMAGED, "no error is found, but %s", scan->damage.message);
    if (scan->kind == FILE_BINARY && scan->id_size && scan->version[0] &&
        !repairs_cleanly(file.path, &checked, err))
        return false;
    if (!imports)
        return true;
    sqlite3 *db = import_temporary(
        file.path, &(struct import_options){.jobs = 1, .add_results = results_store}, err);
    return db && reports_all(db, err);
}

bool exercise_mapping(const char *dump_path, const void *bytes, size_t count, struct error *err) {
    AUTO_MEMORY_FILE struct memory_file file = memory_file_new(bytes, count);
    struct error refusal = {0};
    struct import_options options = {.mapping = file.path, .jobs = 1};
    sqlite3 *db = import_temporary(dump_path, &options, &refusal);
    if (db)
        return reports_all(db, err);
    return (refusal.kind == ERROR_INPUT && strstr(refusal.message, "mapping")) ||
           error_forward(err, &refusal);
}
