/* A completion for zsh: one call of _arguments. */
#include <string.h>

#include "cli/cli.h"
#include "describe.h"

static const char after_dashes[] = "local at=${words[(i)--]}\n"
                                   "if ((at < CURRENT)); then\n"
                                   "    shift at words\n"
                                   "    ((CURRENT -= at))\n"
                                   "    _normal\n"
                                   "    return\n"
                                   "fi\n\n";

/* For a part of a specification, between single quotes. */
static void print_escaped(const char *text) {
    for (; *text; text++) {
        if (*text == '\'')
            printf("'\"'\"'");
        else
            printf(strchr("[]:\\", *text) ? "\\%c" : "%c", *text);
    }
}

static void print_offer(enum offer offer, const char *choices) {
    static const char *const actions[] = {[OFFER_NOTHING] = " ",
                                          [OFFER_FILE] = "_files",
                                          [OFFER_FOLDER] = "_files -/",
                                          [OFFER_PID] = "_pids"};
    if (offer == OFFER_WORDS) {
        putchar('(');
        print_choices(choices);
        putchar(')');
    } else {
        printf("%s", actions[offer]);
    }
}

/* What follows a flag's name. `joiner` tells zsh where the argument may stand. */
static void print_meaning(const struct flag *flag, const char *joiner) {
    printf("%s[", flag->argument ? joiner : "");
    print_escaped(flag->help);
    putchar(']');
    if (flag->argument) {
        printf(flag->is_argument ? "::" : ":");
        print_escaped(flag->argument);
        putchar(':');
        print_offer(offer_for(flag), choices_of(flag));
    }
    printf("' \\\n");
}

static void print_flag(const struct flag *flag) {
    const char *repeats = flag->once ? "" : "*";
    printf("    '%s--%s", repeats, flag->name);
    print_meaning(flag, flag->is_argument && !choices_of(flag) ? "=-" : "=");
    if (flag->letter) {
        printf("    '%s-%c", repeats, flag->letter);
        print_meaning(flag, "+");
    }
}

void print_zsh_completion(const struct command *command) {
    printf("#compdef %s\n# Made from its table of flags.\n\n", cli_tool());
    printf("%s_arguments -S \\\n", runs_command(command) ? after_dashes : "");
    for (size_t i = 0; i < command->flag_count; i++)
        if (command->flags[i].name)
            print_flag(&command->flags[i]);
    printf("    '*:%s:", command->operand_choices ? "action" : "file");
    print_offer(command->operand_choices ? OFFER_WORDS : OFFER_FILE, command->operand_choices);
    printf("'\n");
}
