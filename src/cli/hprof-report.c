#include <string.h>
#include <unistd.h>

#include "cli/choose.h"
#include "cli/open.h"
#include "cli/print.h"
#include "report/functions.h"
#include "report/reports/leaks.h"
#include "report/reports/summary.h"
#include "store/database.h"

enum { OVERVIEW_ROWS = 20 }; /* the overview's tables share its rows */

static sqlite3 *open_quickly(const char *file, const struct import_options *options) {
    if (!is_stream(file) && database_is_ours(file))
        return open_input(file, options);
    struct error err = {0};
    sqlite3 *db = import_temporary(file, options, true, &err);
    if (!db)
        cli_fail(file, &err);
    return db;
}

/* Says so if one is. A class that was never loaded passes, but may be a typing error. */
static bool is_strongly_held(sqlite3 *db, const char *classes, const char *file) {
    struct error err = {0};
    AUTO_STMT sqlite3_stmt *count =
        register_report_functions(db, &err) && register_object_readers(db, &err)
            ? sql_prepare(
                  db,
                  "WITH RECURSIVE banned(id) AS (SELECT id FROM class WHERE is_named(?, name)"
                  "  UNION SELECT class.id FROM class JOIN banned ON super_id = banned.id) "
                  "SELECT (SELECT count(*) FROM banned JOIN object ON class_id = banned.id WHERE reachability = 'strong'),"
                  "  EXISTS (SELECT 1 FROM banned), EXISTS (SELECT 1 FROM reachability)",
                  &err)
            : NULL;
    if (!SQL_FIND(count, &err, sql_text(classes)))
        cli_fail(file, &err);
    if (!sql_column_u64(count, 2))
        cli_usage_error("%s: --fail-on-class needs a heap dump with its roots", file);
    if (!sql_column_u64(count, 1))
        cli_say("no class in the dump is named %s", classes);
    if (sql_column_u64(count, 0))
        cli_say("%s: instances of %s that are strongly reachable: %s", file, classes,
                sql_column_text(count, 0));
    return sql_column_u64(count, 0) > 0;
}

static void fit_on_one_screen(struct output *out, struct report_request *request, bool has_limit) {
    out->brief = true;
    out->frames = 1;
    if (!has_limit && request->count > 2)
        request->limit = OVERVIEW_ROWS / (int64_t)(request->count - 1);
}

/* As in `hprof-report histogram dump.hprof`. */
static void refuse_bare_flag(const struct command *command, const char *word) {
    for (size_t i = 0; i < command->flag_count; i++)
        if (command->flags[i].name && strcmp(command->flags[i].name, word) == 0 &&
            access(word, F_OK) != 0)
            cli_usage_error("there is no file %s; the flag is --%s", word, word);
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
    struct report_flags report_flags = {.set = file_reports};
    const char *banned = NULL;
    struct output_flags output_flags = {0};
    struct import_flags import_flags = {0};
    add_report_flags(&command, &report_flags);
    command_add(
        &command,
        (struct flag){
            "fail-on-class", "CLASS",
            "exit with 1 if an instance of it or a subclass is strongly reachable; * and | may be used",
            &banned, .once = true});
    add_output_flags(&command, &output_flags, true);
    add_label_flag(&command, &import_flags);
    command_add(&command, (struct flag){.help = "Importing a dump"});
    add_import_flags(&command, &import_flags);
    int operands = command_parse(&command, argc, argv);
    for (int i = 0; i < operands; i++)
        refuse_bare_flag(&command, argv[i]);
    if (operands > 1)
        cli_usage_error("name one file, not both %s and %s", argv[0], argv[1]);
    struct report_request request = request_from(&report_flags);
    if (banned && report_flags.quick)
        cli_usage_error("--fail-on-class needs a full import, so it cannot be --quick");
    struct output out = output_from(&output_flags);
    struct import_options options = import_options_from(&import_flags);

    AUTO_FREE char *found = operands ? NULL : default_input();
    const char *file = operands ? argv[0] : found;
    AUTO_DB sqlite3 *db = (report_flags.quick ? open_quickly : open_input)(file, &options);
    progress_free(options.progress);
    request.file = operands && !is_stream(file) ? file : NULL;
    bool failed = banned && is_strongly_held(db, banned, file);
    if (banned && !request.count && !report_flags.top)
        request.chosen[request.count++] =
            (struct chosen_report){failed ? &paths_report : &summary_report, banned};
    if (choose_default_reports(db, &report_flags, out.format, &request) &&
        out.format == &text_format)
        fit_on_one_screen(&out, &request, report_flags.top && report_flags.top[0]);
    if (out.format->names_tables)
        choose_companions(db, &request);

    print_reports(db, &request, &out, output_flags.path, file);
    enum exit_status status = tell_about_source(db);
    return (int)(failed ? STATUS_CHECK_FAILED : status);
}
