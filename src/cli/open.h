/* How the tools get from a file's name to a database. These exit on failure. */
#pragma once

#include "cli/cli.h"
#include "cli/flags.h"
#include "import/import.h"

#define COUNT_ERRORS "SELECT count(*) FROM finding WHERE severity = 'error'"

enum { MAX_LABELS = 64 };

/* The values of the flags that steer an import. */
struct import_flags {
    const char *like_mat, *layout, *snapshot, *member, *jobs, *mapping, *strict, *memory_limit,
        *temp_dir;
    const char *labels[MAX_LABELS + 1];
};

/* The first are those that choose what to read; the second includes them. */
void add_reading_flags(struct command *command, struct import_flags *flags);
void add_import_flags(struct command *command, struct import_flags *flags);
/* --label, for a tool that prints rows. */
void add_label_flag(struct command *command, struct import_flags *flags);
/* It borrows from `flags`. Free `progress` afterwards. */
struct import_options import_options_from(const struct import_flags *flags);

/* Whether `dump` can be read only once, like stdin or a pipe. */
bool is_stream(const char *dump);
/* "./dump.hprof.db". To free. */
char *database_name_for(const char *dump);
/* Exits, with advice, if the current folder cannot take `path`, which is from database_name_for. */
void check_folder_writable(const char *path);

/* Exits if `path` exists, unless it is a regular file and `force` is set. */
void check_replaceable(const char *path, bool force);

/* Says so beforehand if the disk looks too small for an import to `path`. */
void warn_of_little_disk(const char *dump, const struct import_options *options, const char *path);

/* $HPROF_DB, or else the newest database here. To free. */
char *default_input(void);
/* Opens a database. A dump is imported first, unless that has been done. The labels in `options`
 * hold for this connection only. */
sqlite3 *open_input(const char *file, const struct import_options *options);
/* Warns of anything amiss with the database's source, and returns the exit status for it. */
enum exit_status tell_about_source(sqlite3 *db);
