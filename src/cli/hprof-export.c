#include <string.h>
#include <unistd.h>

#include "base/big.h"
#include "cli/busy.h"
#include "cli/open.h"
#include "cli/print.h"
#include "report/export/export.h"

static const struct kind {
    const char *name;
    exporter *write;
    bool is_binary, is_profile;
    bool is_private; /* it holds the values in the dump */
} kinds[] = {
    {"collapsed", export_collapsed, .is_profile = true},
    {"pprof", export_pprof, .is_binary = true, .is_profile = true},
    {"text", export_text},
    {"hprof", export_hprof, .is_binary = true, .is_private = true},
    {"sqlite", export_sqlite, .is_binary = true, .is_private = true},
};
#define KIND_NAMES "collapsed, pprof, text, hprof or sqlite"

static const struct kind *kind_named(const char *name) {
    if (!name)
        cli_usage_error("say what to write, with --to " KIND_NAMES);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(kinds[i].name, name) == 0)
            return &kinds[i];
    cli_usage_error("--to takes " KIND_NAMES ", not '%s'", name);
}

static void check_request(const struct export_request *request, const struct kind *kind) {
    if (request->profile && !kind->is_profile)
        cli_usage_error("--profile does not apply to --to %s", kind->name);
    for (enum filter filter = 0; filter < FILTER_LIMIT; filter++)
        if (request->filters[filter] && !kind->is_profile)
            cli_usage_error("--%s does not apply to --to %s", filter_names[filter], kind->name);
    if ((scope_has_range(request->scope) || request->scope.shows_native) &&
        kind->write == export_hprof)
        cli_usage_error(
            "--from, --until and --native do not apply to --to hprof, which gives back the file as it was; --to text takes them");
    struct error err = {0};
    if (!scope_check(request->scope, "", &err))
        cli_usage_error("%s", err.message);
    if (request->redacts && kind->write != export_hprof)
        cli_usage_error("--redact does not apply to --to %s", kind->name);
    if (request->kept_fields && !request->redacts)
        cli_usage_error("--keep needs --redact");
}

static void check_not_input(const char *path, const char *input) {
    if (path && is_same_file(input, path))
        cli_usage_error("%s is the input itself, which is never changed; choose another name",
                        path);
}

/* `path` is NULL for stdout. */
static void check_target(const char *path, const char *input, const struct kind *kind, bool force) {
    if (kind->is_binary && !path && isatty(STDOUT_FILENO))
        cli_usage_error("--to %s is binary, so give -o FILE or a pipe", kind->name);
    check_not_input(path, input);
    if (path && !force && is_dump_or_database(path))
        cli_usage_error(
            "%s is a dump or a database; replace it with --force, or choose another name", path);
}

static void write_export(struct workspace *workspace, const char *input, const struct kind *kind,
                         struct export_request request, const char *path,
                         const struct import_options *options) {
    struct error err = {0};
    check_not_input(path, sqlite3_db_filename(workspace->db, "main"));
    FILE *out = cli_open_output(path, kind->is_private);
    busy_start();
    out = kind->is_binary ? out : busy_stream(out); /* nobody shows binary data on the terminal */
    request.out_path = cli_output_draft();
    AUTO_FREE char *temp_dir = import_temp_folder(options, request.out_path, &err);
    if (!(request.temp_dir = temp_dir))
        cli_fail(NULL, &err);
    sqlite3_temp_directory =
        sqlite3_mprintf("%s", temp_dir); /* for its sorting; the whole process's */
    big_begin_limit(import_memory_limit(options), temp_dir);
    if (!workspace_export(workspace, kind->write, &request, out, &err))
        cli_fail(err.kind == ERROR_RESOURCES || ferror(out) ? path : input, &err);
    big_end_limit();
    cli_close_output(out, path ? path : "the export");
}

int main(int argc, char **argv) {
    cli_start("hprof-export");
    struct command command = {
        .usage = "--to KIND [FLAG...] FILE",
        .about =
            "Writes what FILE holds in a form that other tools read. FILE is a database, or a\n"
            "dump, which is imported first.",
        .examples = "  hprof-export --to collapsed java.hprof | inferno-flamegraph >cpu.svg\n"
                    "  hprof-export --to pprof --profile allocated -o alloc.pb.gz java.hprof\n"
                    "  hprof-export --to hprof --redact -o shareable.hprof dump.hprof\n"};
    const char *to = NULL, *path = NULL, *force = NULL, *redact = NULL, *native = NULL;
    struct export_request request = {.listener = cli_listener};
    struct import_flags import_flags = {0};
    const struct flag flags[] = {
        {.help = "Flags"},
        {"to", "KIND", KIND_NAMES, &to, .choices = "collapsed|pprof|text|hprof|sqlite"},
        {"output", "FILE", "write there, not to stdout", &path, 'o'},
        {"force", NULL, "let that replace a dump or a database", &force},
        {.help = "With collapsed and pprof"},
        {"profile", "NAME",
         "wall, cpu, times, calls, allocated, allocated-objects, live, live-objects, monitors or "
         "retained (default: the first that the file has)",
         &request.profile,
         .choices =
             "wall|cpu|times|calls|allocated|allocated-objects|live|live-objects|monitors|retained"},
        {"class", "PATTERN", "only these classes", &request.filters[FILTER_CLASS], .once = true},
        {"method", "PATTERN", "only the stacks that have these methods",
         &request.filters[FILTER_METHOD], .once = true},
        {"thread", "PATTERN", "only these threads", &request.filters[FILTER_THREAD], .once = true},
        {.help = "With all but hprof"},
        {"from", "TIME",
         "only a profile from then on: 3.5s after its start, -10s before its end, or 14:03:07",
         &request.scope.from, .once = true},
        {"until", "TIME", "only a profile up to then", &request.scope.until, .once = true},
        {"native", NULL, "put the native frames of CPU samples in their stacks", &native},
        {.help = "With hprof"},
        {"redact", NULL, "zero every value and array, and drop string literals and thread names",
         &redact},
        {"keep", "FIELDS",
         "with --redact: keep these, such as com.shop.Order.status or java.lang.Thread.name; * and | may be used",
         &request.kept_fields, .adds_up = true},
        {.help = "Importing a dump"},
    };
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        command_add(&command, flags[i]);
    add_import_flags(&command, &import_flags);
    if (command_parse(&command, argc, argv) != 1)
        cli_usage_error("name one file; see --help");
    const struct kind *kind = kind_named(to);
    request.redacts = redact != NULL;
    request.scope.shows_native = native != NULL;
    check_request(&request, kind);
    path = path && strcmp(path, "-") == 0 ? NULL : path;
    check_target(path, argv[0], kind, force != NULL);
    AUTO_OPTIONS struct import_options options = import_options_from(&import_flags);

    AUTO_WORKSPACE struct workspace *workspace = open_input(argv[0], &options);
    write_export(workspace, argv[0], kind, request, path, &options);
    return (int)tell_about_source(workspace);
}
