#include "cli/choose.h"
#include "cli/open.h"
#include "cli/print.h"
#include "db/database.h"

enum { OVERVIEW_ROWS = 24 }; /* the overview's tables share its rows */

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
    add_output_flags(&command, &output_flags, true);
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

    print_reports(db, &request, &out, output_flags.path, file);
    return (int)tell_about_source(db);
}
