#include "cli/open.h"
#include "cli/print.h"
#include "import/validate.h"
#include "report/reports/summary.h"
#include "store/database.h"

static void check_repair_target(const char *file, const char *path, bool force) {
    if (is_stream(file))
        cli_usage_error("--repair reads the input twice, so it needs a file and not a pipe");
    if (cli_same_file(file, path))
        cli_usage_error("%s is the input itself, which is never changed; choose another name",
                        path);
    check_replaceable(path, force);
}

int main(int argc, char **argv) {
    cli_start("hprof-validate");
    struct command command = {
        .usage = "[FLAG...] FILE",
        .about =
            "Checks an hprof file, and says what each finding means for the results. FILE may\n"
            "be compressed or archived; - is stdin. A database shows its import's findings.",
        .examples = "  hprof-validate dump.hprof\n"
                    "  hprof-validate --json dump.hprof.gz | jq -r '.findings.rows[].code'\n"
                    "  hprof-validate --repair whole.hprof cut.hprof\n",
        .statuses =
            "0 no errors; 1 errors, even if they were repaired; 2 wrong usage or\nnot hprof; 4 out of disk or memory."};
    const char *repair = NULL, *force = NULL;
    struct import_flags import_flags = {0};
    struct output_flags output_flags = {0};
    command_add(&command, (struct flag){.help = "Flags"});
    command_add(&command,
                (struct flag){"repair", "OUT",
                              "also write a well-formed copy, which other tools open", &repair});
    command_add(&command,
                (struct flag){"force", NULL, "let that replace whatever is there", &force});
    add_reading_flags(&command, &import_flags);
    add_output_flags(&command, &output_flags, false);
    if (command_parse(&command, argc, argv) != 1)
        cli_usage_error("name one file, or - for stdin; see --help");
    const char *file = argv[0];
    struct output out = output_from(&output_flags);
    struct import_options options = import_options_from(&import_flags);
    if (repair)
        check_repair_target(file, repair, force != NULL);

    struct error err = {0};
    bool is_database = !repair && !is_stream(file) && database_is_ours(file);
    AUTO_DB sqlite3 *db = is_database ? open_input(file, &options)
                                      : validate_file(file, &options, repair, force != NULL, &err);
    progress_free(options.progress);
    int64_t errors = 0, snapshots = 0;
    if (!db || !sql_read_int(db, COUNT_ERRORS, &errors, &err) ||
        !sql_read_int(db, "SELECT snapshots FROM source", &snapshots, &err))
        cli_fail(file, &err);
    out.hides_damage = true;
    print_reports(db, &(struct report_request){.chosen = {{&findings_report}}, .count = 1}, &out,
                  output_flags.path, file);
    if (repair)
        cli_say("wrote %s%s", repair,
                snapshots > 1 ? ", with one heap snapshot; --snapshot N chooses it" : "");
    return errors ? STATUS_CHECK_FAILED : STATUS_DONE;
}
