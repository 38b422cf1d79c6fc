#include "cli/open.h"

int main(int argc, char **argv) {
    cli_start("hprof-import");
    struct command command = {
        .usage = "[FLAG...] FILE",
        .about = "Imports an hprof file into one SQLite database, and prints its path.\n"
                 "FILE may be compressed or archived (gzip, zstd, xz, zip, tar); - is stdin.",
        .examples = "  hprof-import dump.hprof && hprof-report --top\n"
                    "  hprof-import --label host=web1 --label service=shop dump.hprof\n"
                    "  ssh server cat dump.hprof.gz | hprof-import - -o server.db\n"};
    const char *output = NULL, *force = NULL;
    struct import_flags flags = {0};
    command_add(&command, (struct flag){.help = "Flags"});
    command_add(&command,
                (struct flag){"output", "DB", "the database (default: ./FILE.db)", &output, 'o'});
    command_add(&command, (struct flag){"force", NULL, "replace whatever is there", &force});
    command_add(&command,
                (struct flag){"label", "KEY=VALUE",
                              "tag the database and its NDJSON and CSV rows; can be repeated",
                              flags.labels, .repeats = MAX_LABELS});
    add_import_flags(&command, &flags);
    if (command_parse(&command, argc, argv) != 1)
        cli_usage_error("name one dump, or - for stdin; see --help");
    const char *dump = argv[0];
    check_input(dump);
    if (is_stream(dump) && !output)
        cli_usage_error("a dump from a pipe needs -o DB");
    if (output && output[0] == '-' && !output[1])
        cli_usage_error("a database cannot go to stdout; give -o a file's name");

    AUTO_OPTIONS struct import_options options = import_options_from(&flags);
    struct error err = {0};
    AUTO_FREE char *path = import_to_name(dump, &options, output, force != NULL, &err);
    if (!path)
        cli_fail(dump, &err);
    AUTO_WORKSPACE struct workspace *workspace = open_input(path, &options);
    puts(path);
    cli_close_output(stdout, "the path");
    return (int)tell_about_source(workspace);
}
