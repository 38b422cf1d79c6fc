/* The flags that steer an import, and opening a workspace by them. These exit on failure. */
#pragma once

#include "cli/cli.h"
#include "cli/flags.h"
#include "import/place.h"
#include "report/workspace.h"

enum { MAX_LABELS = 64, MAX_RULE_FILES = 64 };

/* The values of the flags that steer an import. */
struct import_flags {
    const char *like_mat, *layout, *snapshot, *member, *jobs, *mapping, *strict, *memory_limit,
        *temp_dir, *app;
    const char *labels[MAX_LABELS + 1], *rules[MAX_RULE_FILES + 1];
};

/* The first are those that choose what to read; the second includes them. */
void add_reading_flags(struct command *command, struct import_flags *flags);
void add_import_flags(struct command *command, struct import_flags *flags);
/* --label, for a tool that prints rows. */
void add_label_flag(struct command *command, struct import_flags *flags);
/* It borrows from `flags`. */
struct import_options import_options_from(const struct import_flags *flags);
void import_options_free(struct import_options *options);
#define AUTO_OPTIONS CLEANUP(import_options_free)

/* The flags among them that change an answer, as words and then NULL. It lasts until the next call.
 */
const char *const *flags_for_same_answers(const struct import_flags *flags);

/* Refuses stdin if that is a terminal. */
void check_input(const char *file);
/* $HPROF_DB, or else the newest database here. To free. */
char *default_input(void);
struct workspace *open_input(const char *file, const struct import_options *options);
/* Warns of anything amiss with the workspace's source, and returns the exit status for it. */
enum exit_status tell_about_source(struct workspace *workspace);
