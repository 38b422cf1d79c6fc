#include "cli/flags.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/big.h"
#include "base/units.h"
#include "cli/cli.h"

enum { HELP_COLUMN = 24, HELP_WIDTH = 80 };

const struct flag general_flags[2] = {{"help", NULL, "show this help", .letter = 'h'},
                                      {"version", NULL, "show the version"}};
const char usual_statuses[] = "0 done; 1 a check failed; 2 wrong usage or not hprof; 3 damaged\n"
                              "input, so the result is partial, or a check cannot decide;\n"
                              "4 out of disk or memory.";

void command_add(struct command *command, struct flag flag) {
    assert(command->flag_count < MAX_FLAGS);
    command->flags[command->flag_count++] = flag;
}

/* How much of `text` goes on one line of help: whole words, and at least one. */
static int help_line_length(const char *text) {
    size_t length = strcspn(text, " ");
    while (text[length]) {
        size_t longer = length + 1 + strcspn(text + length + 1, " ");
        if (longer > HELP_WIDTH - HELP_COLUMN)
            break;
        length = longer;
    }
    return (int)length;
}

static void print_flag(const struct flag *flag) {
    int used = flag->letter ? printf("  -%c, --%s", flag->letter, flag->name)
                            : printf("  --%s", flag->name);
    if (flag->argument)
        used += printf(flag->is_argument ? " [%s]" : " %s", flag->argument);
    if (used >= HELP_COLUMN)
        used = printf("\n") - 1;
    for (const char *line = flag->help; *line; used = 0) {
        int length = help_line_length(line);
        printf("%*s%.*s\n", HELP_COLUMN - used, "", length, line);
        line += length + (line[length] != '\0');
    }
}

static _Noreturn void print_help(const struct command *command) {
    printf("Usage: %s %s\n\n%s\n", cli_tool(), command->usage, command->about);
    for (size_t i = 0; i < command->flag_count; i++) {
        if (command->flags[i].name)
            print_flag(&command->flags[i]);
        else
            printf("\n%s:\n", command->flags[i].help);
    }
    for (size_t i = 0; i < COUNT_OF(general_flags); i++)
        print_flag(&general_flags[i]);
    printf("\nExamples:\n%s\nExit status: %s\n", command->examples,
           command->statuses ? command->statuses : usual_statuses);
    cli_close_output(stdout, "the help");
    exit(STATUS_DONE);
}

static _Noreturn void unknown_flag(const struct command *command, const char *word) {
    char names[2048] = "";
    for (size_t i = 0, used = 0; i < command->flag_count && used < sizeof names; i++)
        if (command->flags[i].name)
            used += (size_t)snprintf(names + used, sizeof names - used, "--%s, ",
                                     command->flags[i].name);
    cli_usage_error("unknown flag %s; the flags are %s--help", word, names);
}

/* Sets `attached` to the argument within the word, as in --top=5 and -oFILE, or to NULL. */
static const struct flag *find_flag(const struct command *command, const char *word,
                                    const char **attached) {
    bool is_long = word[1] == '-';
    size_t length = strcspn(word + 2, "=");
    for (size_t i = 0; i < command->flag_count; i++) {
        const struct flag *flag = &command->flags[i];
        if (!is_long && flag->letter == word[1]) {
            *attached = word[2] ? word + 2 : NULL;
            return flag;
        }
        if (is_long && flag->name && strlen(flag->name) == length &&
            memcmp(flag->name, word + 2, length) == 0) {
            *attached = word[2 + length] ? word + 3 + length : NULL;
            return flag;
        }
    }
    unknown_flag(command, word);
}

bool is_digits(const char *word) {
    return word && word[0] && word[strspn(word, "0123456789")] == '\0';
}

/* The result lasts as long as the process, like the words that it is made of. */
static const char *join_values(const char *first, const char *second) {
    static VEC(char *) kept;
    struct error err = {0};
    char *joined = allocate_text(&err, "%s|%s", first, second);
    if (!joined || !VEC_PUSH(kept, &err, joined))
        cli_fail(NULL, &err);
    return joined;
}

static const char **place_for_value(const struct flag *flag) {
    size_t used = 0;
    while (used < flag->repeats && flag->value[used])
        used++;
    if (flag->repeats && used == flag->repeats)
        cli_usage_error("--%s can be given at most %zu times", flag->name, flag->repeats);
    return flag->value + used;
}

/* Returns how many words it took. */
static int take_flag(const struct command *command, char **words) {
    if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0)
        print_help(command);
    if (strcmp(words[0], "--version") == 0) {
        printf("%s %s\n", cli_tool(), TOOLKIT_VERSION);
        cli_close_output(stdout, "the version");
        exit(STATUS_DONE);
    }
    const char *value = NULL;
    const struct flag *flag = find_flag(command, words[0], &value);
    if (value && !flag->argument)
        cli_usage_error("--%s takes no value", flag->name);
    bool takes_next =
        !value && flag->argument && (!flag->is_argument || flag->is_argument(words[1]));
    if (takes_next)
        value = words[1];
    if (value ? !value[0] : takes_next)
        cli_usage_error("--%s needs a value: %s", flag->name, flag->argument);
    if (flag->once && *flag->value)
        cli_usage_error("--%s can be given only once", flag->name);
    if (flag->adds_up && *flag->value)
        value = join_values(*flag->value, value);
    *place_for_value(flag) = value ? value : "";
    return 1 + takes_next;
}

int command_parse(const struct command *command, int argc, char **argv) {
    int operands = 0;
    bool flags_ended = false;
    for (int i = 1; i < argc;) {
        if (flags_ended || argv[i][0] != '-' || !argv[i][1]) {
            argv[operands++] = argv[i++];
            flags_ended |=
                command->takes_flags_after_operand && !*command->takes_flags_after_operand;
        } else if (strcmp(argv[i], "--") == 0) {
            flags_ended = true;
            i++;
        } else {
            i += take_flag(command, argv + i);
        }
    }
    return operands;
}

int64_t flag_number(const char *name, const char *text, int64_t least, int64_t most) {
    int64_t number = 0;
    struct error err = {0};
    if (!units_parse_flag(name, text, least, most, &number, &err))
        cli_fail(NULL, &err);
    return number;
}
