#include "cli/open.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/os.h"
#include "base/units.h"
#include "heap/layout.h"
#include "store/database.h"
#include "store/labels.h"

enum { MAX_JOBS = 1024 };

void add_reading_flags(struct command *command, struct import_flags *flags) {
    command_add(command,
                (struct flag){"snapshot", "N", "take the file's Nth heap snapshot, not its last",
                              &flags->snapshot});
    command_add(command,
                (struct flag){"member", "NAME", "which dump to take from an archive with several",
                              &flags->member});
}

void add_import_flags(struct command *command, struct import_flags *flags) {
    add_reading_flags(command, flags);
    const struct flag table[] = {
        {"like-mat", NULL, "use Eclipse MAT's graph and sizes, to compare with it",
         &flags->like_mat},
        {"layout", "NAME",
         "override the object layout: compressed, compact, no-compressed-oops, uncompressed, "
         "32-bit and more",
         &flags->layout},
        {"mapping", "FILE", "undo obfuscation with this R8 or ProGuard mapping", &flags->mapping},
        {"strict", NULL, "refuse a file with errors, with status 1, and salvage nothing",
         &flags->strict},
        {"memory-limit", "SIZE",
         "use temporary files beyond this, such as 512M (default: 3/4 of what is available)",
         &flags->memory_limit},
        {"temp-dir", "DIR", "where those go (default: beside the database)", &flags->temp_dir},
        {"jobs", "N", "threads to use (default: every CPU)", &flags->jobs, 'j'},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++)
        command_add(command, table[i]);
}

void add_label_flag(struct command *command, struct import_flags *flags) {
    command_add(command, (struct flag){"label", "KEY=VALUE",
                                       "use this label, not the stored ones; can be repeated",
                                       flags->labels, .repeats = MAX_LABELS});
}

struct import_options import_options_from(const struct import_flags *flags) {
    struct import_options options = {.like_mat = flags->like_mat != NULL,
                                     .layout = flags->layout,
                                     .member = flags->member,
                                     .mapping = flags->mapping,
                                     .labels = flags->labels[0] ? flags->labels : NULL,
                                     .strict = flags->strict != NULL};
    struct error err = {0};
    if (!labels_check(flags->labels, &err))
        cli_fail(NULL, &err);
    if (flags->layout && !layout_parse(flags->layout, &(struct layout){0}, &err))
        cli_fail(NULL, &err);
    if (flags->snapshot)
        options.snapshot = (uint32_t)flag_number("snapshot", flags->snapshot, 1, UINT32_MAX);
    if (flags->jobs)
        options.jobs = (int)flag_number("jobs", flags->jobs, 1, MAX_JOBS);
    if (flags->memory_limit && (!units_parse_bytes(flags->memory_limit, &options.memory_limit) ||
                                options.memory_limit < LEAST_MEMORY_BYTES))
        cli_usage_error("--memory-limit takes a size of at least 64M, such as 512M or 4G, not '%s'",
                        flags->memory_limit);
    int probe = flags->temp_dir ? os_nameless_file(options.temp_dir = flags->temp_dir) : 0;
    if (probe < 0 && !error_errno(&err, "cannot make temporary files in %s", flags->temp_dir))
        cli_fail(NULL, &err);
    if (flags->temp_dir)
        close(probe);
    options.progress = progress_new();
    return options;
}

bool is_stream(const char *dump) {
    struct stat status;
    if (strcmp(dump, "-") != 0)
        return stat(dump, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
    if (isatty(STDIN_FILENO))
        cli_usage_error("stdin is a terminal; pipe a dump into it, or name a file");
    return true;
}

/* "dump.hprof.db" for choice 1, then "dump.hprof.2.db" and so on. */
static char *database_name_in(const char *folder, const char *dump, int choice) {
    const char *slash = strrchr(dump, '/');
    const char *name = slash ? slash + 1 : dump;
    struct error err = {0};
    char *path = choice == 1 ? allocate_text(&err, "%s/%s.db", folder, name)
                             : allocate_text(&err, "%s/%s.%d.db", folder, name, choice);
    if (!path)
        cli_fail(NULL, &err);
    return path;
}

char *database_name_for(const char *dump) {
    return database_name_in(".", dump, 1);
}

void check_folder_writable(const char *path) {
    if (access(".", W_OK) != 0)
        cli_usage_error(
            "cannot write in this folder; choose a place with -o, as in -o '/var/tmp/%s'",
            strrchr(path, '/') + 1);
}

/* For databases that cannot go in the current folder. They hold secrets, and others can write
 * beside this folder, so it is used only if it is ours alone. */
static char *private_folder(void) {
    struct error err = {0};
    struct stat status;
    AUTO_FREE char *temp = import_temp_folder(&(struct import_options){0}, NULL, &err);
    char *folder = temp ? allocate_text(&err, "%s/hprof-%u", temp, geteuid()) : NULL;
    if (!folder)
        cli_fail(NULL, &err);
    mkdir(folder, 0700);
    if (lstat(folder, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
        (status.st_mode & 077))
        cli_usage_error("cannot write in this folder, nor have %s to ourselves; set TMPDIR, or run "
                        "this from another folder",
                        folder);
    return folder;
}

static void warn_unless_free(const char *folder, uint64_t bytes, const char *what) {
    struct statvfs disk;
    if (folder && statvfs(folder, &disk) == 0 && disk.f_blocks &&
        (uint64_t)disk.f_bavail * disk.f_frsize < bytes)
        cli_say("%s has %s free, and a dump of this size usually needs %s %s", folder,
                units_bytes((int64_t)(disk.f_bavail * disk.f_frsize)).text,
                units_bytes((int64_t)bytes).text, what);
}

/* Only a warning, since a dump of zeros needs a hundredth of the usual. */
void warn_of_little_disk(const char *dump, const struct import_options *options, const char *path) {
    struct stat status, ours, theirs;
    struct error err = {0};
    AUTO_FREE char *folder = import_temp_folder(&(struct import_options){0}, path, &err);
    AUTO_FREE char *temp = import_temp_folder(options, path, &err);
    if (!temp || !folder || stat(dump, &status) != 0 || stat(folder, &ours) != 0 ||
        stat(temp, &theirs) != 0)
        return;
    uint64_t size = (uint64_t)status.st_size,
             spilled = size > import_memory_limit(options) ? size : 0;
    bool shared = spilled && ours.st_dev == theirs.st_dev;
    warn_unless_free(folder, size * 2 / 5 + (shared ? spilled : 0),
                     shared ? "for its database and temporary files" : "for its database");
    if (!shared)
        warn_unless_free(temp, spilled, "for temporary files");
}

void check_replaceable(const char *path, bool force) {
    struct stat status;
    if (stat(path, &status) != 0)
        return;
    if (!S_ISREG(status.st_mode))
        cli_usage_error("%s is not a regular file", path);
    if (!force)
        cli_usage_error("%s exists; replace it with --force, or choose another name", path);
}

char *default_input(void) {
    struct error err = {0};
    const char *setting = getenv("HPROF_DB");
    bool is_set = setting && setting[0];
    char *path = is_set ? allocate_text(&err, "%s", setting) : database_find_newest(&err);
    if (error_is_set(&err))
        cli_fail(NULL, &err);
    if (!path)
        cli_usage_error("there is no database in this folder; name a dump or a database, or run "
                        "hprof-import first");
    cli_say("using %s%s", path, is_set ? " from $HPROF_DB" : "");
    return path;
}

/* Takes the first name that is free, unless one before it has this dump's database. */
static char *import_into(const char *folder, const char *dump,
                         const struct import_options *options) {
    for (int choice = 1;; choice++) {
        char *path = database_name_in(folder, dump, choice);
        struct stat status;
        struct error err = {0};
        if (import_is_current(dump, options, path))
            return path;
        if (lstat(path, &status) == 0) {
            free(path);
            continue;
        }
        warn_of_little_disk(dump, options, path);
        if (!import_to_file(dump, options, path, false, &err))
            cli_fail(dump, &err);
        AUTO_FREE char *usual = database_name_in(folder, dump, 1);
        if (choice > 1)
            cli_say(
                "imported to %s, since %s is from another dump or other options, such as --mapping; name it to use it",
                path, usual);
        return path;
    }
}

static char *import_if_needed(const char *dump, const struct import_options *options) {
    if (access(".", W_OK) == 0 || access(dump, R_OK) != 0)
        return import_into(".", dump, options);
    char *path = database_name_for(dump);
    if (import_is_current(dump, options, path))
        return path;
    free(path);
    AUTO_FREE char *folder = private_folder();
    path = import_into(folder, dump, options);
    cli_say("cannot write in this folder, so the database is %s; remove it when done", path);
    return path;
}

/* Flags that would have changed the import must not be ignored in silence. */
static bool check_options(sqlite3 *db, const struct import_options *options, struct error *err) {
    int64_t errors = 0;
    if (options->strict && (!sql_read_int(db, COUNT_ERRORS, &errors, err) || errors))
        return error_set(err, ERROR_DAMAGED,
                         "the dump has errors, which --strict refuses; hprof-validate lists them");
    AUTO_FREE char *wanted = import_options_text(options, err);
    if (!wanted || !wanted[0])
        return wanted != NULL;
    AUTO_STMT sqlite3_stmt *same = sql_prepare(db, "SELECT 1 FROM source WHERE options = ?", err);
    return SQL_FIND(same, err, sql_text(wanted)) ||
           error_set(err, ERROR_INPUT, "it was not imported with %s; name the dump itself instead",
                     wanted);
}

sqlite3 *open_input(const char *file, const struct import_options *options) {
    struct error err = {0};
    struct import_options unlabelled = *options;
    unlabelled.labels = NULL;
    sqlite3 *db = NULL;
    if (database_application_id(file) == EXPORT_APPLICATION_ID)
        cli_usage_error(
            "%s is from hprof-export --to sqlite; read it with sqlite3, or name the dump or its database",
            file);
    if (is_stream(file)) {
        db = import_temporary(file, &unlabelled, false, &err);
    } else {
        AUTO_FREE char *imported =
            database_is_ours(file) ? NULL : import_if_needed(file, &unlabelled);
        db = database_open(imported ? imported : file, &err);
    }
    if (!db || !check_options(db, options, &err) ||
        (options->labels && !labels_override(db, options->labels, &err)))
        cli_fail(file, &err);
    return db;
}

enum exit_status tell_about_source(sqlite3 *db) {
    struct error err = {0};
    AUTO_STMT sqlite3_stmt *source = sql_prepare(
        db,
        "SELECT file, damage, iif(options LIKE '%--member=%', NULL, other_member), member,"
        " unknown_records, (SELECT group_concat(DISTINCT code) FROM finding WHERE severity != 'note'"
        "   AND code != 'unknown-record') FROM source",
        &err);
    if (!source || !sql_next(source, &err)) {
        error_record(&err, ERROR_INPUT, "the database is damaged: it names no source");
        cli_fail(sqlite3_db_filename(db, "main"), &err);
    }
    const char *file = sql_column_text(source, 0), *damage = sql_column_text(source, 1);
    if (sql_column_text(source, 2))
        cli_say("%s: read %s, but it also holds %s; choose with --member", file,
                sql_column_text(source, 3), sql_column_text(source, 2));
    if (sql_column_u64(source, 4))
        cli_say("%s: records of unknown kind were skipped: %s", file, sql_column_text(source, 4));
    if (damage)
        cli_say("%s: %s; the results are partial", file, damage);
    else if (sql_column_text(source, 5))
        cli_say("%s: found %s; hprof-report --findings explains", file, sql_column_text(source, 5));
    return damage ? STATUS_PARTIAL : STATUS_DONE;
}
