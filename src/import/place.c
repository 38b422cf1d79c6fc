#include "import/place.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/big.h"
#include "base/units.h"
#include "store/database.h"
#include "store/labels.h"
#include "store/versions.h"

bool is_stream(const char *dump) {
    struct stat status;
    return strcmp(dump, "-") == 0 ||
           (stat(dump, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return (strcmp(a, "-") == 0 ? fstat(STDIN_FILENO, &first) : stat(a, &first)) == 0 &&
           stat(b, &second) == 0 && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* "dump.hprof.db" for choice 1, then "dump.hprof.2.db" and so on. */
static char *name_in(const char *folder, const char *dump, int choice, struct error *err) {
    const char *slash = strrchr(dump, '/');
    const char *name = slash ? slash + 1 : dump;
    return choice == 1 ? allocate_text(err, "%s/%s.db", folder, name)
                       : allocate_text(err, "%s/%s.%d.db", folder, name, choice);
}

/* For databases that cannot go in the current folder. They hold secrets, and others can write
 * beside this folder, so it is used only if it is ours alone. */
static char *private_folder(struct error *err) {
    struct stat status;
    AUTO_FREE char *temp = import_temp_folder(&(struct import_options){0}, NULL, err);
    char *folder = temp ? allocate_text(err, "%s/hprof-%u", temp, geteuid()) : NULL;
    if (folder)
        mkdir(folder, 0700);
    if (!folder || (lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) &&
                    status.st_uid == geteuid() && !(status.st_mode & 077)))
        return folder;
    error_record(
        err, ERROR_INPUT,
        "cannot write in this folder, nor have %s to ourselves; set TMPDIR, or run this from another folder",
        folder);
    free(folder);
    return NULL;
}

static void warn_unless_free(struct listener listener, const char *folder, uint64_t bytes,
                             const char *what) {
    struct statvfs disk;
    if (statvfs(folder, &disk) == 0 && disk.f_blocks &&
        (uint64_t)disk.f_bavail * disk.f_frsize < bytes)
        tell(listener, "%s has %s free, and a dump of this size usually needs %s %s", folder,
             units_bytes((int64_t)(disk.f_bavail * disk.f_frsize)).text,
             units_bytes((int64_t)bytes).text, what);
}

/* Only a warning, since a dump of zeros needs a hundredth of the usual. */
static void warn_of_little_disk(const char *dump, const struct import_options *options,
                                const char *path) {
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
    warn_unless_free(options->listener, folder, size * 2 / 5 + (shared ? spilled : 0),
                     shared ? "for its database and temporary files" : "for its database");
    if (!shared)
        warn_unless_free(options->listener, temp, spilled, "for temporary files");
}

static bool exists(const char *path) {
    return lstat(path, &(struct stat){0}) == 0;
}

/* Gives the draft that name unless it is taken, which another import may do at any moment. */
static bool publish_if_free(struct draft *draft, const char *path, struct error *err) {
    struct error cause = {0};
    return draft_publish(draft, path, false, &cause) ||
           (!exists(path) && error_forward(err, &cause));
}

/* Takes the first name that is free, unless one before it has this dump's database. */
static char *import_into(const char *folder, const char *dump, const struct import_options *options,
                         struct error *err) {
    CLEANUP(draft_discard) struct draft draft = {.fd = -1};
    for (int choice = 1;; choice++) {
        char *path = name_in(folder, dump, choice, err);
        bool is_free = path && !exists(path);
        if (is_free && !draft.path) {
            warn_of_little_disk(dump, options, path);
            import_to_draft(dump, options, path, &draft, err);
        }
        if (is_free && !error_is_set(err) && publish_if_free(&draft, path, err)) {
            AUTO_FREE char *usual = choice > 1 ? name_in(folder, dump, 1, err) : NULL;
            if (usual)
                tell(
                    options->listener,
                    "imported to %s, since %s is from another dump or other options, such as --mapping; name it to use it",
                    path, usual);
            return path;
        }
        if (!path || error_is_set(err) || import_is_current(dump, options, path))
            return path;
        free(path);
    }
}

/* The result is to free even if `err` is set. */
static char *import_if_needed(const char *dump, const struct import_options *options,
                              struct error *err) {
    if (access(".", W_OK) == 0 || access(dump, R_OK) != 0)
        return import_into(".", dump, options, err);
    char *path = name_in(".", dump, 1, err);
    if (!path || import_is_current(dump, options, path))
        return path;
    free(path);
    AUTO_FREE char *folder = private_folder(err);
    path = folder ? import_into(folder, dump, options, err) : NULL;
    if (!error_is_set(err))
        tell(options->listener,
             "cannot write in this folder, so the database is %s; remove it when done", path);
    return path;
}

/* Flags that would have changed the import must not be ignored in silence. */
static bool check_options(sqlite3 *db, const struct import_options *options, struct error *err) {
    int64_t errors = 0;
    if (options->strict &&
        (!sql_read_int(db, "SELECT 1 FROM finding WHERE severity = 'error'", &errors, err) ||
         errors))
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

sqlite3 *open_or_import(const char *file, const struct import_options *options, struct error *err) {
    bool is_database = database_is_ours(file) && !is_stream(file);
    if (database_application_id(file) == EXPORT_APPLICATION_ID)
        error_record(
            err, ERROR_INPUT,
            "it is from hprof-export --to sqlite; read it with sqlite3, or name the dump or its database");
    else if (!is_database && (options->is_quick || is_stream(file)))
        return import_temporary(file, options, err);
    AUTO_FREE char *imported =
        is_database || error_is_set(err) ? NULL : import_if_needed(file, options, err);
    sqlite3 *db = error_is_set(err) ? NULL : database_open(imported ? imported : file, err);
    if (db && check_options(db, options, err))
        return db;
    sqlite3_close(db);
    return NULL;
}

static bool check_target(const char *dump, const char *path, bool is_usual, bool force,
                         struct error *err) {
    struct stat status;
    if (is_usual && access(".", W_OK) != 0)
        return error_set(
            err, ERROR_INPUT,
            "cannot write in this folder; choose a place with -o, as in -o '/var/tmp/%s'",
            strrchr(path, '/') + 1);
    if (stat(path, &status) != 0)
        return true;
    if (is_same_file(dump, path))
        return error_set(err, ERROR_INPUT, "%s is the dump itself; choose another name with -o",
                         path);
    if (!S_ISREG(status.st_mode))
        return error_set(err, ERROR_INPUT,
                         "%s is not a regular file; -o takes the database's own name", path);
    return force ||
           error_set(
               err, ERROR_INPUT,
               "%s exists, and is %s; replace it with --force, or choose a name with -o", path,
               database_is_ours(path) ? "from another dump or other options, such as --mapping"
                                      : "not one of our databases");
}

/* With no file named, hprof-report takes the newest database, and the user means this one. If its
 * time cannot be set, hprof-report still names the one that it took. */
static void make_newest(const char *path) {
    AUTO_FREE char *newest = database_find_newest(&(struct error){0});
    if (newest && !is_same_file(path, newest))
        utimensat(AT_FDCWD, path, NULL, 0);
}

/* Without `replace`, a file of that name is an error, unless it is the same database. */
static bool import_to_file(const char *dump, const struct import_options *options, const char *path,
                           bool replace, struct error *err) {
    CLEANUP(draft_discard) struct draft draft = {.fd = -1};
    struct error cause = {0};
    warn_of_little_disk(dump, options, path);
    return import_to_draft(dump, options, path, &draft, err) &&
           (draft_publish(&draft, path, replace, &cause) ||
            (!replace && import_is_current(dump, options, path)) || error_forward(err, &cause));
}

/* A database that stores no digest, as version 1, is left alone unless rules were given. */
static bool follows_other_rules(sqlite3 *db, const struct import_options *options,
                                struct error *err) {
    const struct knowledge *built_in = options->knowledge ? NULL : knowledge_built_in(err);
    const struct version *version = error_is_set(err) ? NULL : version_of(db, err);
    int64_t has_heap = 0, digest = 0;
    return version && options->add_results &&
           sql_read_int(db, "SELECT 1 FROM heap", &has_heap, err) && has_heap &&
           sql_read_int(db, version->rules_sql, &digest, err) && (digest || !built_in) &&
           (uint64_t)digest != knowledge_digest(built_in ? built_in : options->knowledge);
}

/* Replaces `db`, which is at `path`, and keeps its labels. */
static bool import_again(const char *dump, const struct import_options *given, sqlite3 *db,
                         const char *path, struct error *err) {
    struct import_options options = *given;
    VEC(char *) labels = {0};
    AUTO_STMT sqlite3_stmt *rows = sql_prepare(db, "SELECT key || '=' || value FROM label", err);
    while (rows && VEC_PUSH(labels, err, NULL) && sql_next(rows, err))
        labels.items[labels.count - 1] = sql_valid_text(rows, 0, err);
    options.labels = given->labels ? given->labels : (const char *const *)labels.items;
    if (!error_is_set(err) && import_to_file(dump, &options, path, true, err))
        tell(options.listener, "%s had the results of other rules, so it was imported again", path);
    while (labels.count)
        free(labels.items[--labels.count]);
    VEC_FREE(labels);
    return !error_is_set(err);
}

/* The labels and rules are checked after an import too, since another process may have made the
 * database first. */
char *import_to_name(const char *dump, const struct import_options *options, const char *given,
                     bool force, struct error *err) {
    AUTO_FREE char *usual = given ? NULL : name_in(".", dump, 1, err);
    const char *path = given ? given : usual;
    bool is_new = path && !exists(path), is_relabelled = false,
         is_reused = path && !is_new && !force && import_is_current(dump, options, path);
    if (path && !is_reused && check_target(dump, path, !given, force || is_new, err))
        import_to_file(dump, options, path, force, err);
    AUTO_DB sqlite3 *db = path && !error_is_set(err) ? open_or_import(path, options, err) : NULL;
    if (db && follows_other_rules(db, options, err))
        import_again(dump, options, db, path, err);
    if (error_is_set(err) ||
        (options->labels && !labels_store(path, options->labels, &is_relabelled, err)))
        return NULL;
    if (is_relabelled)
        tell(options->listener, "%s was imported already; its labels are now the ones given", path);
    if (is_reused)
        make_newest(path);
    return allocate_text(err, "%s", path);
}
