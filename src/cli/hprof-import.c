#include <fcntl.h>
#include <sys/stat.h>

#include "cli/open.h"
#include "store/database.h"
#include "store/labels.h"

static void check_target(const char *dump, const char *path, bool force) {
    struct stat status;
    if (stat(path, &status) != 0)
        return;
    if (cli_same_file(dump, path))
        cli_usage_error("%s is the dump itself; choose another name with -o", path);
    if (!S_ISREG(status.st_mode))
        cli_usage_error("%s is not a regular file; -o takes the database's own name", path);
    if (!force)
        cli_usage_error(
            "%s exists, and is %s; replace it with --force, or choose a name with -o", path,
            database_is_ours(path) ? "from another dump or other options, such as --mapping"
                                   : "not one of our databases");
}

static void relabel(const char *path, const char *const *labels) {
    struct error err = {0};
    bool changed = false;
    if (!labels_store(path, labels, &changed, &err))
        cli_fail(path, &err);
    if (changed)
        cli_say("%s was imported already; its labels are now the ones given", path);
}

/* With no file named, hprof-report takes the newest database, and the user means this one. If its
 * time cannot be set, hprof-report still names the one that it took. */
static void make_newest(const char *path) {
    AUTO_FREE char *newest = database_find_newest(&(struct error){0});
    if (newest && !cli_same_file(path, newest))
        utimensat(AT_FDCWD, path, NULL, 0);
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
    if (is_stream(dump) && !output)
        cli_usage_error("a dump from a pipe needs -o DB");
    if (output && output[0] == '-' && !output[1])
        cli_usage_error("a database cannot go to stdout; give -o a file's name");

    struct import_options options = import_options_from(&flags);
    AUTO_FREE char *default_path = database_name_for(dump);
    const char *path = output ? output : default_path;
    struct error err = {0};
    bool is_reused = !force && import_is_current(dump, &options, path);
    if (!is_reused) {
        if (!output)
            check_folder_writable(path);
        check_target(dump, path, force != NULL);
        warn_of_little_disk(dump, &options, path);
        if (!import_to_file(dump, &options, path, force != NULL, &err))
            cli_fail(dump, &err);
    }
    AUTO_DB sqlite3 *db = open_input(path, &options);
    progress_free(options.progress);
    /* After an import too, since another process may have made the database first. */
    if (options.labels)
        relabel(path, options.labels);
    if (is_reused)
        make_newest(path);
    puts(path);
    cli_close_output(stdout, "the path");
    return (int)tell_about_source(db);
}
