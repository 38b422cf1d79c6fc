#include <unistd.h>

#include "cli/open.h"
#include "explore/mcp/session.h"

static void add_folder(struct folders *folders, const char *path) {
    struct error err = {0};
    if (!folders_add(folders, path, &err))
        cli_fail(NULL, &err);
}

/* From here on, whatever a library prints goes to stderr, where it breaks no message. */
static FILE *take_stdout(void) {
    struct error err = {0};
    FILE *output = fdopen(dup(STDOUT_FILENO), "w");
    if (!output && !error_errno(&err, "cannot write to the client"))
        cli_fail(NULL, &err);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return output;
}

int main(int argc, char **argv) {
    cli_start("hprof-mcp");
    struct command command = {
        .usage = "[FLAG...] [FOLDER...]",
        .about =
            "Lets an AI assistant explore the dumps under each FOLDER, by default the current\n"
            "one. It is a Model Context Protocol server, which a client starts and talks to\n"
            "on stdin and stdout.",
        .examples = "  hprof-mcp .\n"
                    "  hprof-mcp --values --app com.shop a b\n",
        .statuses = "0 the client closed stdin; 2 wrong usage, or a stream failed;\n"
                    "4 out of disk or memory."};
    const char *values = NULL, *folders[MAX_FOLDERS + 1] = {0};
    struct import_flags import_flags = {0};
    command_add(&command, (struct flag){.help = "Flags"});
    command_add(
        &command,
        (struct flag){"values", NULL,
                      "give the client field values, string contents and SQL; they may be secrets",
                      &values});
    command_add(&command, (struct flag){"folder", "DIR", "the same as a FOLDER; can be repeated",
                                        folders, .repeats = MAX_FOLDERS});
    command_add(&command, (struct flag){.help = "Importing a dump"});
    add_import_flags(&command, &import_flags);
    int operands = command_parse(&command, argc, argv);
    AUTO_OPTIONS struct import_options options = import_options_from(&import_flags);
    struct mcp_settings settings = {.shows_values = values != NULL,
                                    .import = options,
                                    .file_flags = flags_for_same_answers(&import_flags)};
    for (int i = 0; i < operands; i++)
        add_folder(&settings.folders, argv[i]);
    for (size_t i = 0; folders[i]; i++)
        add_folder(&settings.folders, folders[i]);
    if (!settings.folders.count)
        add_folder(&settings.folders, ".");
    if (isatty(STDIN_FILENO))
        cli_say("waiting for an MCP client on stdin; Ctrl-D ends it, and --help explains");

    struct error err = {0};
    FILE *output = take_stdout();
    bool ok = mcp_serve(&settings, stdin, output, &err);
    fclose(output);
    folders_free(&settings.folders);
    if (!ok)
        cli_fail(NULL, &err);
    return STATUS_DONE;
}
