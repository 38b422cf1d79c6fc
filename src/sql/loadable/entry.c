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

int sqlite3_extension_init(sqlite3 *db, char **message, const sqlite3_api_routines *api) {
    sqlite3_api = api;
    struct error err = {0};
    if (sqlite3_libversion_number() < 3031000)
        error_record(&err, ERROR_INPUT, "it needs SQLite 3.31 or later");
    else if (database_check(db, &err) && virtual_register(db, &err))
        return SQLITE_OK;
    *message = sqlite3_mprintf("%s", err.message);
    return SQLITE_ERROR;
}
