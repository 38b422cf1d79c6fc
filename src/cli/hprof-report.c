#include <string.h>

#include "base/os.h"
#include "cli/choose.h"
#include "cli/open.h"
#include "db/database.h"
#include "parse/input.h"

enum { DEFAULT_FRAMES = 12, OVERVIEW_ROWS = 24 }; /* the overview's tables share its rows */

struct output_flags {
    const char *format, *json, *html, *path, *frames;
};

static void add_output_flags(struct command *command, struct output_flags *flags) {
    const struct flag table[] = {
        {.help = "Output"},
        {"format", "FORMAT", "text (default), json, ndjson, csv or html", &flags->format},
        {"json", NULL, "the same as --format json", &flags->json},
        {"html", NULL, "the same as --format html", &flags->html},
        {"output", "FILE", "write there, not to stdout", &flags->path, 'o'},
        {"frames", "N", "frames of each stack in text (default 12; 0 for all)", &flags->frames},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++)
        command_add(command, table[i]);
}

static struct output output_from(const struct output_flags *flags) {
    const char *names[] = {flags->format, flags->json ? "json" : NULL, flags->html ? "html" : NULL};
    const char *name = NULL;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (name && names[i] && strcmp(name, names[i]) != 0)
            cli_usage_error("choose one format, not both %s and %s", name, names[i]);
        name = names[i] ? names[i] : name;
    }
    struct error err = {0};
    struct output out = {.format = output_format_named(name ? name : "text", &err),
                         .text_frames = DEFAULT_FRAMES};
    if (!out.format)
        cli_fail(NULL, &err);
    if (flags->frames)
        out.text_frames = (size_t)flag_number("frames", flags->frames, 0, INT32_MAX);
    return out;
}

static bool is_dump(const char *path) {
    struct input *input = is_stream(path) ? NULL : input_open(path, NULL, NULL, &(struct error){0});
    bool found = input != NULL;
    input_close(input);
    return found;
}

/* A slip of -o must not cost a dump or a database. */
static FILE *open_output(const char *path, const char *input) {
    if (!path || strcmp(path, "-") == 0)
        return stdout;
    if (cli_same_file(input, path) || database_is_ours(path) || is_dump(path))
        cli_usage_error("%s is a dump or a database, and -o would overwrite it", path);
    FILE *file = fopen(path, "we");
    struct error err = {0};
    if (!file && !error_errno(&err, "cannot write %s", path))
        cli_fail(NULL, &err);
    return file;
}

static sqlite3 *open_quickly(const char *file, const struct import_options *options) {
    if (!is_stream(file) && database_is_ours(file))
        return open_input(file, options);
    struct error err = {0};
    sqlite3 *db = import_temporary(file, options, true, &err);
    if (!db)
        cli_fail(file, &err);
    return db;
}

static void fit_on_one_screen(struct output *out, struct report_request *request, bool has_limit) {
    out->brief = true;
    out->text_frames = 1;
    if (!has_limit && request->count > 2)
        request->limit = OVERVIEW_ROWS / (int64_t)(request->count - 1);
}

int main(int argc, char **argv) {
    cli_start("hprof-report");
    struct command command = {
        .usage = "[--REPORT...] [FLAG...] [FILE]",
        .about = "Prints reports on FILE: a database, or a dump, which is imported first. With no\n"
                 "FILE it takes $HPROF_DB, or else the newest database in the current folder.",
        .examples = "  hprof-report --top\n"
                    "  hprof-report --dominators --top 40 dump.hprof\n"
                    "  hprof-report --histogram --quick dump.hprof.gz\n"
                    "  hprof-report --methods --callers HashMap.resize java.hprof\n"
                    "  hprof-report --json | jq '.histogram.rows[0]'\n"};
    struct report_flags report_flags = {0};
    struct output_flags output_flags = {0};
    struct import_flags import_flags = {0};
    add_report_flags(&command, &report_flags);
    add_output_flags(&command, &output_flags);
    command_add(&command, (struct flag){.help = "Importing a dump"});
    add_import_flags(&command, &import_flags);
    int operands = command_parse(&command, argc, argv);
    if (operands > 1)
        cli_usage_error("name one file, not both %s and %s", argv[0], argv[1]);
    struct report_request request = request_from(&report_flags);
    struct output out = output_from(&output_flags);
    struct import_options options = import_options_from(&import_flags);

    AUTO_FREE char *found = operands ? NULL : default_input();
    const char *file = operands ? argv[0] : found;
    AUTO_DB sqlite3 *db = (report_flags.quick ? open_quickly : open_input)(file, &options);
    progress_free(options.progress);
    if (choose_default_reports(db, &report_flags, &request) && out.format == &text_format)
        fit_on_one_screen(&out, &request, report_flags.top[0] != '\0');
    if (out.format->names_tables)
        choose_companions(db, &request);

    out.file = open_output(output_flags.path, file);
    out.width = os_terminal_columns(fileno(out.file));
    struct error err = {0};
    if (!reports_run(db, &request, &out, &err))
        cli_fail(file, &err);
    cli_close_output(out.file, output_flags.path ? output_flags.path : "the report");
    return (int)tell_about_source(db);
}
