#include <string.h>

#include "base/units.h"
#include "cli/busy.h"
#include "cli/choose.h"
#include "cli/open.h"
#include "cli/print.h"
#include "report/gates.h"
#include "report/reports/reports.h"

static struct growth_limit limit_from(const char *text) {
    char *end;
    uint64_t bytes;
    double percent = strtod(text, &end);
    if (text[0] >= '0' && text[0] <= '9' && strcmp(end, "%") == 0)
        return (struct growth_limit){text, true, percent};
    if (!units_parse_bytes(text, &bytes))
        cli_usage_error(
            "--fail-on-growth takes a size such as 10M or a share such as 5%%, not '%s'", text);
    return (struct growth_limit){text, false, (double)bytes};
}

int main(int argc, char **argv) {
    cli_start("hprof-diff");
    struct command command = {
        .usage = "[--REPORT...] [FLAG...] OLD NEW",
        .about =
            "Shows what grew between two heap dumps or profiles. Each is a database, or a\ndump, which is imported first.",
        .examples = "  hprof-diff before.hprof after.hprof\n"
                    "  hprof-diff --fail-on-growth 5% --json a/heap.hprof b/heap.hprof\n"};
    const char *limit = NULL;
    struct question question = {.set = &diff_reports};
    struct output_flags output_flags = {0};
    struct import_flags import_flags = {0};
    add_question_flags(&command, &question);
    command_add(&command,
                (struct flag){"fail-on-growth", "SIZE|PERCENT",
                              "exit with 1 if the live heap grew by more, such as 10M or 5%",
                              &limit});
    add_output_flags(&command, &output_flags, false);
    add_label_flag(&command, &import_flags);
    command_add(&command, (struct flag){.help = "Importing a dump"});
    add_import_flags(&command, &import_flags);
    if (command_parse(&command, argc, argv) != 2)
        cli_usage_error("name two files, the old and then the new; see --help");
    if (is_stream(argv[0]))
        cli_usage_error(
            "the old dump cannot come from a pipe; import it first with hprof-import -o");
    struct growth_limit most = limit ? limit_from(limit) : (struct growth_limit){0};
    struct request request = request_from(&question);
    if (limit && request_has_range(&request))
        cli_usage_error("--fail-on-growth is about whole files, so it takes no range of time");
    struct output out = output_from(&output_flags);
    AUTO_OPTIONS struct import_options options = import_options_from(&import_flags);

    AUTO_WORKSPACE struct workspace *old = request.old = open_input(argv[0], &options);
    AUTO_WORKSPACE struct workspace *workspace = open_input(argv[1], &options);
    struct error err = {0};
    busy_start();
    enum gate gate = limit ? gate_on_growth(workspace, old, most, cli_listener, &err) : GATE_PASSED;
    if (error_is_set(&err))
        cli_fail(NULL, &err);
    print_reports(workspace, &request, &out, output_flags.path, argv[1]);
    enum exit_status old_status = tell_about_source(old), status = tell_about_source(workspace);
    bool is_withheld =
        old->caveats.trust == TRUST_NO_PATHS || workspace->caveats.trust == TRUST_NO_PATHS;
    return (int)(gate == GATE_FAILED                           ? STATUS_CHECK_FAILED
                 : gate || is_withheld || status || old_status ? STATUS_PARTIAL
                                                               : STATUS_DONE);
}
