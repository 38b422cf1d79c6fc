#include "store/database.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>

#include "base/bytes.h"
#include "base/embed.h"
#include "base/os.h"
#include "store/draft.h"
#include "store/pages.h"
#include "store/versions.h"

EMBED_TEXT(schema_sql, "store/schema.sql");

#define OLDEST_SQLITE 3034000
#if SQLITE_VERSION_NUMBER < OLDEST_SQLITE
#error "The tools need SQLite 3.34 or later. Install its headers, or name them in PKG_CONFIG_PATH."
#endif

enum { APPLICATION_ID_OFFSET = 68 };

/* `name` may be NULL from a call that failed. */
static sqlite3 *connect_by_name(const char *name, int flags, struct error *err) {
    sqlite3 *db = NULL;
    if (sqlite3_libversion_number() < OLDEST_SQLITE) {
        error_record(
            err, ERROR_INPUT,
            "the tools need SQLite 3.34 or later, and this system has %s; the static tarball has its own",
            sqlite3_libversion());
        return NULL;
    }
    if (!name || sqlite3_open_v2(name, &db, flags | SQLITE_OPEN_NOMUTEX, pages_vfs()) == SQLITE_OK)
        return db;
    sql_failed(db, err);
    sqlite3_close(db);
    return NULL;
}

/* "./" keeps SQLite from reading ":memory:" or "file:" into a path. */
sqlite3 *database_connect(const char *path, int flags, struct error *err) {
    AUTO_FREE char *name =
        allocate_text(err, "%s%s", path && path[0] != '/' ? "./" : "", path ? path : "");
    return connect_by_name(name, flags, err);
}

static bool set_pragma(sqlite3 *db, const char *name, int value, struct error *err) {
    AUTO_FREE char *sql = allocate_text(err, "PRAGMA %s = %d", name, value);
    return sql && sql_exec(db, sql, err);
}

sqlite3 *database_create(const char *path, struct error *err) {
    sqlite3 *db = database_connect(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, err);
    bool ok = db && sql_exec(db, "PRAGMA page_size = 16384", err);
    if (ok && path)
        pages_add_sums(db);
    if (ok &&
        sql_exec(db,
                 "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                 "PRAGMA secure_delete = OFF; BEGIN",
                 err) &&
        sql_exec(db, schema_sql, err) && set_pragma(db, "user_version", DATABASE_VERSION, err))
        return db;
    sqlite3_close(db);
    return NULL;
}

bool database_complete(sqlite3 *db, struct error *err) {
    return set_pragma(db, "application_id", DATABASE_APPLICATION_ID, err) &&
           sql_exec(db, "COMMIT", err);
}

int64_t database_application_id(const char *path) {
    static const char magic[] = "SQLite format 3";
    struct stat status;
    uint8_t header[APPLICATION_ID_OFFSET + 4];
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return -1;
    bool whole = fread(header, sizeof header, 1, file) == 1;
    fclose(file);
    return whole && memcmp(header, magic, sizeof magic) == 0
               ? (int64_t)load_u32(header + APPLICATION_ID_OFFSET)
               : -1;
}

bool database_is_ours(const char *path) {
    return database_application_id(path) == DATABASE_APPLICATION_ID;
}

const char *database_schema(void) {
    return schema_sql;
}

/* A definition ends at the first semicolon that ends a line. */
static bool create_temporary(sqlite3 *db, const char *name, struct error *err) {
    AUTO_FREE char *table = allocate_text(err, "TABLE %s (", name);
    AUTO_FREE char *view = allocate_text(err, "VIEW %s (", name);
    if (!table || !view)
        return false;
    const char *start = strstr(schema_sql, strstr(schema_sql, table) ? table : view);
    AUTO_FREE char *sql =
        start ? allocate_text(err, "CREATE TEMP %.*s", (int)(strstr(start, ";\n") - start), start)
              : NULL;
    return sql && sql_exec(db, sql, err);
}

bool database_hide_table(sqlite3 *db, const char *name, struct error *err) {
    AUTO_FREE char *drop = allocate_text(err, "DROP TABLE IF EXISTS temp.%s", name);
    return drop && sql_exec(db, drop, err) && create_temporary(db, name, err);
}

bool database_add_later_tables(sqlite3 *db, struct error *err) {
    AUTO_STMT sqlite3_stmt *find =
        sql_prepare(db, "SELECT 1 FROM main.sqlite_master WHERE name = ?", err);
    for (const char *const *name = later_tables; *name && !error_is_set(err); name++)
        if (!SQL_FIND(find, err, sql_text(*name)) && !error_is_set(err))
            create_temporary(db, *name, err);
    return !error_is_set(err);
}

bool database_check(sqlite3 *db, struct error *err) {
    int64_t id = 0;
    if (!sql_read_int(db, "PRAGMA application_id", &id, err) || id != DATABASE_APPLICATION_ID)
        return error_set(err, ERROR_INPUT, "this is not a database that hprof-import made");
    return version_of(db, err) != NULL;
}

/* These two take a connection, which may be NULL from a call that failed. */
static sqlite3 *if_ours(sqlite3 *db, struct error *err) {
    if (db && sql_exec(db, "PRAGMA trusted_schema = OFF", err) && database_check(db, err))
        return db;
    sqlite3_close(db);
    return NULL;
}

static sqlite3 *if_sound(sqlite3 *given, struct error *err) {
    sqlite3 *db = if_ours(given, err);
    if (db && pages_check_text(db, schema_sql, err))
        return db;
    sqlite3_close(db);
    return NULL;
}

sqlite3 *database_open(const char *path, struct error *err) {
    return if_sound(database_connect(path, SQLITE_OPEN_READONLY, err), err);
}

sqlite3 *database_open_descriptor(int fd, struct error *err) {
    AUTO_FREE char *name = allocate_text(err, DESCRIPTOR_PREFIX "%d", fd);
    return if_sound(connect_by_name(name, SQLITE_OPEN_READONLY, err), err);
}

static int compare_nothing(void *arg UNUSED, int a_bytes UNUSED, const void *a UNUSED,
                           int b_bytes UNUSED, const void *b UNUSED) {
    return 0;
}

/* A user's index may name a collation of their own client. The check needs one, but never sorts. */
static void make_up_collation(void *arg UNUSED, sqlite3 *db, int encoding, const char *name) {
    sqlite3_create_collation(db, name, encoding, NULL, compare_nothing);
}

bool database_verify(const char *path, struct error *err) {
    AUTO_DB sqlite3 *db = if_ours(database_connect(path, SQLITE_OPEN_READONLY, err), err);
    if (!db)
        return false;
    sqlite3_collation_needed(db, NULL, make_up_collation);
    int64_t is_sound = 0;
    struct error fault = {0};
    if (pages_check_text(db, schema_sql, &fault))
        sql_read_int(db, "SELECT quick_check = 'ok' FROM pragma_quick_check(1)", &is_sound, &fault);
    if (error_is_set(&fault) && fault.kind != ERROR_INPUT)
        return error_forward(err, &fault);
    return is_sound ||
           error_set(err, ERROR_DAMAGED, "the database is damaged; import the dump again");
}

char *database_find_newest(struct error *err) {
    DIR *folder = opendir(".");
    if (!folder) {
        error_errno(err, "cannot list the current folder");
        return NULL;
    }
    char *newest = NULL;
    int64_t newest_time = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat status;
        if (strstr(entry->d_name, DRAFT_MARK) || stat(entry->d_name, &status) != 0)
            continue;
        int64_t time = os_modified_ns(&status);
        bool newer = !newest || time > newest_time ||
                     (time == newest_time && strcmp(entry->d_name, newest) > 0);
        if (newer && database_is_ours(entry->d_name)) {
            free(newest);
            newest = allocate_text(err, "%s", entry->d_name);
            newest_time = time;
        }
    }
    closedir(folder);
    return newest;
}
