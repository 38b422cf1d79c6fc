/* In a tool that is compiled with -Dcommand_parse=describe, this gets the tool's table of flags in
 * place of the parser. The program that results takes: bash | zsh | man DATE TOOL... */
#include <string.h>

#include "cli/cli.h"
#include "describe.h"

int describe(const struct command *own, int argc, char **argv);

int describe(const struct command *own, int argc, char **argv) {
    struct command command = *own;
    command_add(&command, (struct flag){.help = "General"});
    for (size_t i = 0; i < COUNT_OF(general_flags); i++)
        command_add(&command, general_flags[i]);

    if (argc == 2 && strcmp(argv[1], "bash") == 0)
        print_bash_completion(&command);
    else if (argc == 2 && strcmp(argv[1], "zsh") == 0)
        print_zsh_completion(&command);
    else if (argc > 3 && strcmp(argv[1], "man") == 0)
        print_man_page(&command, argv[2], argv + 3);
    else
        cli_usage_error("say bash, zsh, or man DATE TOOL...");
    cli_close_output(stdout, "the description");
    exit(STATUS_DONE);
}
