/* Prints a tool's man page or completions from its `struct command`. See main.c for how. */
#pragma once

#include "cli/flags.h"

/* `tools` has every tool's name, and ends with NULL. */
void print_man_page(const struct command *command, const char *date, char **tools);
void print_bash_completion(const struct command *command);
void print_zsh_completion(const struct command *command);

/* What a shell can offer for a flag's argument. */
enum offer { OFFER_NOTHING, OFFER_WORDS, OFFER_FILE, OFFER_FOLDER, OFFER_PID };

enum offer offer_for(const struct flag *flag);
/* For OFFER_WORDS. */
const char *choices_of(const struct flag *flag);
/* Prints "a|b" as "a b", without placeholders such as MS in "MS|auto". */
void print_choices(const char *choices);
/* Whether the words after `--` are another program's. */
bool runs_command(const struct command *command);
