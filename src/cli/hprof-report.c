#include <string.h>
#include <unistd.h>

#include "cli/busy.h"
#include "cli/choose.h"
#include "cli/open.h"
#include "cli/print.h"
#include "report/gates.h"
#include "report/reports/reports.h"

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
    struct question question = {.set = &file_reports};
    const char *banned = NULL;
    struct output_flags output_flags = {0};
    struct import_flags import_flags = {0};
    add_question_flags(&command, &question);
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
    /* A script may add the file to a `next` command, which names it already. */
    if (operands > 1 && (operands > 2 || strcmp(argv[0], argv[1]) != 0))
        cli_usage_error("name one file, not both %s and %s", argv[0], argv[1]);
    struct request request = request_from(&question);
    if (banned && question.quick)
        cli_usage_error("--fail-on-class needs a full import, so it cannot be --quick");
    struct output out = output_from(&output_flags);
    AUTO_OPTIONS struct import_options options = import_options_from(&import_flags);
    options.is_quick = request.is_quick;

    AUTO_FREE char *found = operands ? NULL : default_input();
    const char *file = operands ? argv[0] : found;
    AUTO_WORKSPACE struct workspace *workspace = open_input(file, &options);
    request.file = is_stream(file) ? NULL : file;
    request.file_flags = flags_for_same_answers(&import_flags);
    struct error err = {0};
    busy_start();
    enum gate gate = banned ? gate_on_class(workspace, banned, cli_listener, &err) : GATE_PASSED;
    bool failed = gate == GATE_FAILED;
    if (error_is_set(&err))
        cli_fail(file, &err);
    if (banned && !request.count && !question.top)
        request_choose(&request, failed ? &paths_report : &summary_report, banned);
    print_reports(workspace, &request, &out, output_flags.path, file);
    enum exit_status status = tell_about_source(workspace);
    return (int)(failed ? STATUS_CHECK_FAILED : gate == GATE_UNDECIDED ? STATUS_PARTIAL : status);
}
