#include <string.h>
#include <sys/stat.h>

#include "cli/busy.h"
#include "cli/open.h"
#include "cli/print.h"
#include "import/validate.h"
#include "report/listing.h"
#include "report/reports/reports.h"
#include "store/database.h"

static void check_repair_target(const char *file, const char *path, bool force) {
    if (is_stream(file))
        cli_usage_error("--repair reads the input twice, so it needs a file and not a pipe");
    if (is_same_file(file, path))
        cli_usage_error("%s is the input itself, which is never changed; choose another name",
                        path);
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        cli_usage_error("%s is not a regular file", path);
    if (stat(path, &status) == 0 && !force)
        cli_usage_error("%s exists; replace it with --force, or choose another name", path);
}

int main(int argc, char **argv) {
    cli_start("hprof-validate");
    struct command command = {
        .usage = "[FLAG...] FILE",
        .about =
            "Checks an hprof file, and says what each finding means for the results. FILE may\n"
            "be compressed or archived; - is stdin. A database is checked for damage, and\n"
            "shows its import's findings.",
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
    AUTO_OPTIONS struct import_options options = import_options_from(&import_flags);
    check_input(file);
    if (repair)
        check_repair_target(file, repair, force != NULL);

    struct error err = {0};
    bool is_database = !repair && !is_stream(file) && database_is_ours(file);
    if (is_database) /* reading a dump has a bar of its own */
        busy_start();
    if (is_database && !database_verify(file, &err))
        cli_fail(file, &err);
    AUTO_WORKSPACE struct workspace *workspace =
        is_database
            ? open_input(file, &options)
            : workspace_of(validate_file(file, &options, repair, force != NULL, &err), NULL, &err);
    struct request request = {{{&findings_report}}, 1};
    json_auto_t *findings = workspace ? workspace_rows(workspace, &request, &err) : NULL;
    if (!findings)
        cli_fail(file, &err);
    out.hides_damage = true;
    print_reports(workspace, &request, &out, output_flags.path, file);
    const char *worst = text_at(json_array_get(findings, 0), "severity");
    return worst && strcmp(worst, "error") == 0 ? STATUS_CHECK_FAILED : STATUS_DONE;
}
