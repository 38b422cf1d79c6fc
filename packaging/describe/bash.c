/* A completion for bash. It does not need the bash-completion package. */
#include "cli/cli.h"
#include "describe.h"

static const char after_dashes[] = "    local at\n"
                                   "    for ((at = 1; at < COMP_CWORD; at++)); do\n"
                                   "        [[ ${COMP_WORDS[at]} == -- ]] || continue\n"
                                   "        if declare -F _command_offset >/dev/null; then\n"
                                   "            _command_offset $((at + 1))\n"
                                   "        elif ((at + 1 == COMP_CWORD)); then\n"
                                   "            mapfile -t COMPREPLY < <(compgen -c -- \"$word\")\n"
                                   "        else\n"
                                   "            compopt -o default\n"
                                   "        fi\n"
                                   "        return\n"
                                   "    done\n";

static const char reply[] =
    "    case ${what[0]} in\n"
    "    -f) compopt -o default ;;\n"
    "    -d) compopt -o dirnames ;;\n"
    "    *) mapfile -t COMPREPLY < <(compgen \"${what[@]}\" -- \"$word\") ;;\n"
    "    esac\n";

/* The script's array `what` has the arguments for compgen. */
static void print_offer(enum offer offer, const char *choices) {
    static const char *const actions[] = {[OFFER_NOTHING] = "return",
                                          [OFFER_FILE] = "what=(-f)",
                                          [OFFER_FOLDER] = "what=(-d)",
                                          [OFFER_PID] =
                                              "what=(-W \"$(pgrep -x java 2>/dev/null)\")"};
    if (offer == OFFER_WORDS) {
        printf("what=(-W '");
        print_choices(choices);
        printf("')");
    } else {
        printf("%s", actions[offer]);
    }
}

/* After a flag whose argument is optional and free, an operand is more likely. */
static void print_case(const struct flag *flag) {
    if (!flag->argument || (flag->is_argument && !choices_of(flag)))
        return;
    printf("    ");
    if (flag->letter)
        printf("-%c | ", flag->letter);
    printf("--%s) ", flag->name);
    print_offer(offer_for(flag), choices_of(flag));
    printf(" ;;\n");
}

static void print_flag_names(const struct command *command) {
    printf("    [[ $word != -* ]] || what=(-W '");
    for (size_t i = 0; i < command->flag_count; i++)
        if (command->flags[i].name)
            printf(" --%s", command->flags[i].name);
    printf("')\n");
}

/* In POSIX mode, a function's name cannot have a dash. */
static void print_function_name(void) {
    putchar('_');
    for (const char *at = cli_tool(); *at; at++)
        putchar(*at == '-' ? '_' : *at);
}

void print_bash_completion(const struct command *command) {
    printf("# Completion for %s, made from its table of flags.\n", cli_tool());
    print_function_name();
    printf("() {\n    local word=$2 flag=$3 ");
    print_offer(command->operand_choices ? OFFER_WORDS : OFFER_FILE, command->operand_choices);
    printf("\n%s", runs_command(command) ? after_dashes : "");
    printf("    [[ $flag != = ]] || flag=${COMP_WORDS[COMP_CWORD - 2]}\n    case $flag in\n");
    for (size_t i = 0; i < command->flag_count; i++)
        print_case(&command->flags[i]);
    printf("    esac\n");
    print_flag_names(command);
    printf("%s}\ncomplete -F ", reply);
    print_function_name();
    printf(" %s\n", cli_tool());
}
