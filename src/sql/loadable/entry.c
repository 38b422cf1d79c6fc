/* libhprof_sqlite.so: the virtual tables and functions, for any SQLite client. It is built with
 * LOADABLE_EXTENSION, so every SQLite call goes to the client's own copy of the library. */
#ifndef LOADABLE_EXTENSION
#define LOADABLE_EXTENSION
#endif

#include "sql/virtual.h"
#include "store/database.h"

const sqlite3_api_routines *sqlite3_api;

__attribute__((visibility("default"))) int sqlite3_extension_init(sqlite3 *db, char **message,
                                                                  const sqlite3_api_routines *api);

static void log_warning(void *context UNUSED, const char *message) {
    sqlite3_log(SQLITE_WARNING, "%s", message);
}

/* A client does not tell us which tables its SQL names, so every class gets its table now. */
static bool extend(sqlite3 *db, struct error *err) {
    struct objects *objects = database_check(db, err) ? virtual_register(db, NULL, err) : NULL;
    if (!objects)
        return false;
    objects->listener = (struct listener){log_warning};
    register_class_tables(objects);
    return error_forward(err, &objects->error);
}

int sqlite3_extension_init(sqlite3 *db, char **message, const sqlite3_api_routines *api) {
    sqlite3_api = api;
    struct error err = {0};
    if (sqlite3_libversion_number() < 3031000)
        error_record(&err, ERROR_INPUT, "it needs SQLite 3.31 or later");
    else if (extend(db, &err))
        return SQLITE_OK;
    *message = sqlite3_mprintf("%s", err.message);
    return SQLITE_ERROR;
}
