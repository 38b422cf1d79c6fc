#include "cli/print.h"

#include <string.h>

#include "base/os.h"
#include "cli/busy.h"
#include "cli/open.h"
#include "parse/input/input.h"
#include "report/query.h"
#include "store/database.h"

enum { TEXT_FRAMES = 12, PAGE_FRAMES = 0 };

void add_output_flags(struct command *command, struct output_flags *flags, bool with_frames) {
    const struct flag table[] = {
        {.help = "Output"},
        {"format", "FORMAT", "text (default), json, ndjson, csv or html", &flags->format,
         .choices = "text|json|ndjson|csv|html"},
        {"json", NULL, "the same as --format json", &flags->json},
        {"csv", NULL, "the same as --format csv", &flags->csv},
        {"html", NULL, "the same as --format html", &flags->html},
        {"output", "FILE", "write there, not to stdout", &flags->path, 'o'},
        {"frames", "N", "frames of each stack (default 12 in text, all in HTML; 0 for all)",
         &flags->frames},
    };
    for (size_t i = 0; i < COUNT_OF(table) - !with_frames; i++)
        command_add(command, table[i]);
}

struct output output_from(const struct output_flags *flags) {
    const char *names[] = {flags->format, flags->json ? "json" : NULL, flags->csv ? "csv" : NULL,
                           flags->html ? "html" : NULL};
    const char *name = NULL;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (name && names[i] && strcmp(name, names[i]) != 0)
            cli_usage_error("choose one format, not both %s and %s", name, names[i]);
        name = names[i] ? names[i] : name;
    }
    struct error err = {0};
    struct output out = {.format = output_format_named(name ? name : "text", &err)};
    if (!out.format)
        cli_fail(NULL, &err);
    out.frames = out.format->is_page ? PAGE_FRAMES : TEXT_FRAMES;
    if (flags->frames)
        out.frames = (size_t)flag_number("frames", flags->frames, 0, INT32_MAX);
    return out;
}

bool is_dump_or_database(const char *path) {
    if (database_application_id(path) >= 0)
        return true;
    struct input *input = is_stream(path) ? NULL : input_open(path, NULL, NULL, &(struct error){0});
    bool found = input != NULL;
    input_close(input);
    return found;
}

FILE *open_output(const char *path, const char *input) {
    if (path && strcmp(path, "-") != 0 && (is_same_file(input, path) || is_dump_or_database(path)))
        cli_usage_error("%s is a dump or a database, and -o would overwrite it", path);
    return cli_open_output(path, false);
}

void print_reports(struct workspace *workspace, const struct request *request, struct output *out,
                   const char *path, const char *input) {
    out->file = open_output(path, input);
    /* A value that SQL asked for is shown whole. */
    out->width = request->sql ? 0 : os_terminal_columns(fileno(out->file));
    busy_start();
    out->file = busy_stream(out->file);
    struct error err = {0};
    if (workspace ? !workspace_run(workspace, request, out, &err)
                  : !query_schema(request, out, &err))
        cli_fail(workspace ? input : NULL, &err);
    cli_close_output(out->file, path ? path : "the report");
}
