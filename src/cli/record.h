/* hprof-record's two ways to get the agent into a JVM. These exit on failure. */
#pragma once

#include "cli/cli.h"

struct record_request {
    const char *options;  /* for the agent, checked, without these three: */
    const char *file;     /* may be NULL */
    const char *duration; /* may be NULL */
    const char *verb, *globs;
    bool to_socket;
};

/* Replaces this process, so that the command's signals and exit status are its own. */
_Noreturn void record_command(const struct record_request *request, char **words);
void record_process(const struct record_request *request, int pid);

/* Appends ",name=value", with the commas in `value` escaped. */
void append_option(char **options, const char *name, const char *value);
