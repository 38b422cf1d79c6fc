/* A man page, in roff. */
#include <ctype.h>
#include <string.h>

#include "cli/cli.h"
#include "describe.h"

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

static void print_escaped(const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '.')
            printf("\\&."); /* a line that starts with a bare dot is a request */
        else if (text[i] == '-')
            printf("\\-");
        else if (text[i] == '\\')
            printf("\\e");
        else if (text[i] == '\'')
            printf("\\(aq");
        else
            putchar(text[i]);
    }
}

static void print_word(const char *name) {
    print_escaped(name, strlen(name));
}

static size_t print_in_font(char font, const char *text, size_t length) {
    printf("\\f%c", font);
    print_escaped(text, length);
    printf("\\fR");
    return length;
}

/* Flags in bold and, in syntax, upper-case words in italics. */
static void print_styled(const char *text, size_t length, bool is_syntax) {
    for (const char *end = text + length; text < end;) {
        if (strncmp(text, "--", 2) == 0 && islower((unsigned char)text[2]))
            text += print_in_font('B', text, strspn(text, LOWER "-"));
        else if (is_syntax && isupper((unsigned char)*text))
            text += print_in_font('I', text, strspn(text, UPPER));
        else
            print_escaped(text++, 1);
    }
}

/* With a capital, and on a line of its own. */
static void print_sentence(const char *text, size_t length) {
    bool is_word = islower((unsigned char)*text);
    if (is_word)
        putchar(toupper((unsigned char)*text));
    print_styled(text + is_word, length - is_word, false);
    printf(text[length - 1] == '.' ? "\n" : ".\n");
}

static void print_title(const char *date) {
    printf(".TH ");
    for (const char *at = cli_tool(); *at; at++)
        print_escaped(&(char){(char)toupper((unsigned char)*at)}, 1);
    printf(" 1 %s \"hprof toolkit %s\" \"User Commands\"\n.nh\n.ad l\n", date, TOOLKIT_VERSION);
}

/* The summary is `about` up to its first full stop or colon. */
static void print_name(const char *about) {
    printf(".SH NAME\n");
    print_word(cli_tool());
    printf(" \\- %c", tolower((unsigned char)*about));
    for (const char *at = about + 1; *at && !(strchr(".:", *at) && strchr(" \n", at[1])); at++)
        print_escaped(*at == '\n' ? " " : at, 1);
    putchar('\n');
}

/* Lines after the first start with the tool's name. */
static void print_synopsis(const char *usage) {
    printf(".SH SYNOPSIS\n");
    for (const char *line = usage; line;) {
        size_t length = strcspn(line, "\n");
        printf("%s.B ", line == usage ? "" : ".br\n");
        print_word(cli_tool());
        putchar('\n');
        print_styled(line, length, true);
        putchar('\n');
        line = strstr(line + length, cli_tool());
        if (line)
            line += strlen(cli_tool()) + 1;
    }
}

/* "Title", or "Title (a note)". */
static void print_heading(const char *text) {
    const char *note = strstr(text, " (");
    if (strcmp(text, "Flags") == 0)
        return;
    printf(".SS ");
    print_escaped(text, note ? (size_t)(note - text) : strlen(text));
    putchar('\n');
    if (note)
        print_sentence(note + 2, strlen(note) - 3);
}

static void print_flag(const struct flag *flag) {
    printf(".TP\n");
    if (flag->letter)
        printf("\\fB\\-%c\\fR, ", flag->letter);
    printf("\\fB\\-\\-");
    print_word(flag->name);
    printf("\\fR");
    if (flag->argument) {
        printf(" %s", flag->is_argument ? "[" : "");
        print_styled(flag->argument, strlen(flag->argument), true);
        printf("%s", flag->is_argument ? "]" : "");
    }
    putchar('\n');
    print_styled(flag->help, strlen(flag->help), false);
    putchar('\n');
}

/* "0 done; 1 failed." becomes a list, and anything else a sentence. */
static void print_statuses(const char *text) {
    printf(".SH EXIT STATUS\n");
    if (!isdigit((unsigned char)*text))
        print_sentence(text, strlen(text));
    while (isdigit((unsigned char)*text)) {
        size_t length = strcspn(text, ";");
        printf(".TP\n.B %c\n", *text);
        print_sentence(text + 2, length - 2);
        text += length + strspn(text + length, "; \n");
    }
}

static void print_examples(const char *text) {
    printf(".SH EXAMPLES\n.EX\n");
    for (text += strspn(text, " "); *text; text += strspn(text, " \n")) {
        size_t length = strcspn(text, "\n");
        print_escaped(text, length);
        putchar('\n');
        text += length;
    }
    printf(".EE\n");
}

static void print_see_also(char **tools) {
    printf(".SH SEE ALSO");
    for (const char *gap = ""; *tools; tools++) {
        if (strcmp(*tools, cli_tool()) == 0)
            continue;
        printf("%s\n.BR ", gap);
        print_word(*tools);
        printf(" (1)");
        gap = ",";
    }
    printf("\n.PP\nThe manual is in\n.IR share/doc/hprof\\-toolkit ,\n"
           "under the prefix of the tools, such as\n.IR /usr .\n");
}

void print_man_page(const struct command *command, const char *date, char **tools) {
    print_title(date);
    print_name(command->about);
    print_synopsis(command->usage);
    printf(".SH DESCRIPTION\n");
    print_sentence(command->about, strlen(command->about));
    printf(".SH OPTIONS\n");
    for (size_t i = 0; i < command->flag_count; i++) {
        if (command->flags[i].name)
            print_flag(&command->flags[i]);
        else
            print_heading(command->flags[i].help);
    }
    print_statuses(command->statuses ? command->statuses : usual_statuses);
    print_examples(command->examples);
    print_see_also(tools);
}
