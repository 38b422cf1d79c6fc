/* Command-line flags from a table, which also gives the help, the man page and the completions.
 * getopt_long is no use here: it accepts abbreviations, so a new flag could break a script. */
#pragma once

#include "base/common.h"

struct flag {
    const char *name;     /* without dashes; NULL for a heading in the help */
    const char *argument; /* its name in the help; NULL if there is none */
    const char *help;
    const char **value;                    /* gets the argument, or "" where there is none */
    char letter;                           /* a short form, or 0 */
    bool (*is_argument)(const char *word); /* for an optional one: whether the next word is it */
    bool once;           /* given twice, it is refused; for others the last one wins */
    bool adds_up;        /* given twice, its values are joined with | */
    size_t repeats;      /* if set, `value` is an array that gets up to so many arguments */
    const char *choices; /* "a|b", for shells to offer; not needed if `argument` lists them so */
};

enum { MAX_FLAGS = 96 };

struct command {
    const char *usage, *about, *examples;
    const char *statuses; /* NULL for the usual exit statuses */
    /* If set, an operand ends the flags, unless the flag with this value has been given. */
    const char **takes_flags_after_operand;
    struct flag flags[MAX_FLAGS];
    size_t flag_count;
    const char *operand_choices; /* "a|b", for shells to offer in place of files */
};

extern const struct flag general_flags[2]; /* --help and --version, which every tool has */
extern const char usual_statuses[];

void command_add(struct command *command, struct flag flag);
/* Moves the operands to the start of `argv` and returns their number. Handles --help and --version,
 * and exits on wrong usage. */
int command_parse(const struct command *command, int argc, char **argv);
/* Exits unless `text` is a whole number within the bounds. */
int64_t flag_number(const char *name, const char *text, int64_t least, int64_t most);
bool is_digits(const char *word); /* accepts NULL */
