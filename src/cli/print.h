/* The flags that choose an output format and file, and printing reports by them. These exit on
 * failure. */
#pragma once

#include "cli/flags.h"
#include "report/workspace.h"

struct output_flags {
    const char *format, *json, *csv, *html, *path, *frames;
};

/* `with_frames` is for tools whose rows can have stacks. */
void add_output_flags(struct command *command, struct output_flags *flags, bool with_frames);
struct output output_from(const struct output_flags *flags);
bool is_dump_or_database(const char *path);
/* Refuses to overwrite `input`, any other dump, or a database. NULL and "-" are stdout. */
FILE *open_output(const char *path, const char *input);
/* `input` names the file in messages. With no workspace, it prints the schema. */
void print_reports(struct workspace *workspace, const struct request *request, struct output *out,
                   const char *path, const char *input);
