#include "cli/open.h"

static void print_stage(const struct stage *stage) {
    fprintf(stderr, "%-10s %8.3f %8.3f %8.3f %10.0f %10.0f\n", stage->name,
            (double)stage->wall_ns / 1e9, (double)stage->cpu_ns / 1e9,
            (double)stage->serial_ns / 1e9, (double)stage->end_bytes / 1e6,
            (double)stage->peak_bytes / 1e6);
}

static void print_stages(const struct stages *stages) {
    struct stage total = {"total"};
    if (!stages->count) {
        fputs("hprof-import: the database was up to date, so there are no stages; add --force\n",
              stderr);
        return;
    }
    fprintf(stderr, "%-10s %8s %8s %8s %10s %10s\n", "Stage", "Wall s", "CPU s", "Serial s",
            "Ends at MB", "Peak MB");
    for (const struct stage *stage = stages->items; stage < stages->items + stages->count;
         stage++) {
        print_stage(stage);
        total = (struct stage){total.name,
                               total.wall_ns + stage->wall_ns,
                               total.cpu_ns + stage->cpu_ns,
                               total.serial_ns + stage->serial_ns,
                               stage->end_bytes,
                               stage->peak_bytes};
    }
    print_stage(&total);
}

int main(int argc, char **argv) {
    cli_start("hprof-import");
    struct command command = {
        .usage = "[FLAG...] FILE",
        .about = "Imports an hprof file into one SQLite database, and prints its path.\n"
                 "FILE may be compressed or archived (gzip, zstd, xz, zip, tar); - is stdin.",
        .examples = "  hprof-import dump.hprof && hprof-report --top\n"
                    "  hprof-import --label host=web1 --label service=shop dump.hprof\n"
                    "  ssh server cat dump.hprof.gz | hprof-import - -o server.db\n"};
    const char *output = NULL, *force = NULL, *stats = NULL;
    struct import_flags flags = {0};
    command_add(&command, (struct flag){.help = "Flags"});
    command_add(&command,
                (struct flag){"output", "DB", "the database (default: ./FILE.db)", &output, 'o'});
    command_add(&command, (struct flag){"force", NULL, "replace whatever is there", &force});
    command_add(&command,
                (struct flag){"label", "KEY=VALUE",
                              "tag the database and its NDJSON and CSV rows; can be repeated",
                              flags.labels, .repeats = MAX_LABELS});
    command_add(&command, (struct flag){"stats", NULL,
                                        "print each stage's time and memory on stderr", &stats});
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
    struct stages stages = {0};
    options.stages = stats ? &stages : NULL;
    struct error err = {0};
    AUTO_FREE char *path = import_to_name(dump, &options, output, force != NULL, &err);
    if (!path)
        cli_fail(dump, &err);
    stages_next(options.stages, NULL);
    if (stats)
        print_stages(&stages);
    AUTO_WORKSPACE struct workspace *workspace = open_input(path, &options);
    puts(path);
    cli_close_output(stdout, "the path");
    return (int)tell_about_source(workspace);
}
