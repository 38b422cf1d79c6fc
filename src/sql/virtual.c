#include "sql/virtual.h"

#include "sql/vtab.h"

static void close_objects(void *objects) {
    objects_close(objects);
}

static void do_nothing(sqlite3_context *context UNUSED, int count UNUSED,
                       sqlite3_value **args UNUSED) {}

/* SQLite drops functions after it has disconnected the tables, so a function owns the objects. */
struct objects *virtual_register(sqlite3 *db, const struct knowledge *knowledge,
                                 struct error *err) {
    struct objects *objects = objects_new(db, knowledge, err);
    if (objects &&
        (sqlite3_create_function_v2(db, "_objects", 0, SQLITE_UTF8, objects, do_nothing, NULL, NULL,
                                    close_objects) == SQLITE_OK ||
         sql_failed(db, err)) &&
        register_object_tables(objects, err) && register_object_functions(objects, err))
        return objects;
    return NULL;
}
