/* What the completions of every shell offer. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "describe.h"

static bool is_placeholder(const char *word) {
    return isupper((unsigned char)word[0]);
}

const char *choices_of(const struct flag *flag) {
    if (flag->choices)
        return flag->choices;
    const char *last = strrchr(flag->argument, '|');
    return last && !is_placeholder(last + 1) ? flag->argument : NULL;
}

enum offer offer_for(const struct flag *flag) {
    static const struct {
        const char *argument;
        enum offer offer;
    } offers[] = {{"FILE", OFFER_FILE},
                  {"DB", OFFER_FILE},
                  {"OUT", OFFER_FILE},
                  {"DIR", OFFER_FOLDER},
                  {"PID", OFFER_PID}};
    if (choices_of(flag))
        return OFFER_WORDS;
    for (size_t i = 0; i < COUNT_OF(offers); i++)
        if (strcmp(flag->argument, offers[i].argument) == 0)
            return offers[i].offer;
    return OFFER_NOTHING;
}

void print_choices(const char *choices) {
    for (const char *gap = ""; *choices;) {
        size_t length = strcspn(choices, "|");
        if (!is_placeholder(choices)) {
            printf("%s%.*s", gap, (int)length, choices);
            gap = " ";
        }
        choices += length + (choices[length] != '\0');
    }
}

bool runs_command(const struct command *command) {
    return strstr(command->usage, "-- COMMAND") != NULL;
}
