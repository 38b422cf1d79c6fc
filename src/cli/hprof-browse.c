#include <signal.h>

#include "cli/open.h"
#include "explore/terminal/browse.h"
#include "explore/terminal/screen.h"

/* As in cli.c, but the message would vanish with the screen. */
static void *allocate_or_leave(size_t bytes) {
    void *memory = malloc(bytes);
    if (memory)
        return memory;
    screen_abandon_sigsafe();
    cli_fail(NULL, &(struct error){ERROR_RESOURCES, "out of memory"});
}

int main(int argc, char **argv) {
    cli_start("hprof-browse");
    json_set_alloc_funcs(allocate_or_leave, free);
    struct command command = {
        .usage = "[FLAG...] [FILE]",
        .about =
            "Explores FILE in a terminal: a database, or a dump, which is imported first. With\n"
            "no FILE it takes $HPROF_DB, or else the newest database in the current folder.\n"
            "Enter opens a row, Esc goes back, / searches, ? lists the keys and q quits.",
        .examples = "  hprof-browse dump.hprof\n"
                    "  hprof-browse java.hprof\n"};
    struct import_flags import_flags = {0};
    command_add(&command, (struct flag){.help = "Importing a dump"});
    add_import_flags(&command, &import_flags);
    int operands = command_parse(&command, argc, argv);
    if (operands > 1)
        cli_usage_error("name one file, not both %s and %s", argv[0], argv[1]);
    AUTO_OPTIONS struct import_options options = import_options_from(&import_flags);
    AUTO_FREE char *found = operands ? NULL : default_input();
    const char *file = operands ? argv[0] : found;
    check_input(file);

    struct error err = {0};
    bool is_partial = browse(file, &options, flags_for_same_answers(&import_flags), &err);
    if (err.kind == ERROR_CANCELLED)
        raise(SIGINT); /* as Ctrl-C ends an import by any other tool */
    if (error_is_set(&err))
        cli_fail(NULL, &err);
    return is_partial ? STATUS_PARTIAL : STATUS_DONE;
}
