#include "store/versions.h"

#include <inttypes.h>

/* Version 1 did not store its graph's weak and implied edges, so these find them as its import did.
 * A `kind` is the name of the ancestor that extends Reference itself. */
static const char referents_of_1[] =
    "WITH RECURSIVE below(id, depth, kind, fields_before) AS ("
    "  SELECT id, 0, name, 0 FROM main.class WHERE name = 'java.lang.ref.Reference'"
    "  UNION ALL SELECT class.id, depth + 1, iif(depth, kind, name),"
    "    fields_before + (SELECT count(*) FROM main.field WHERE class_id = class.id AND NOT is_static)"
    "  FROM below JOIN main.class ON super_id = below.id WHERE depth < 256)"
    "SELECT below.id, position + iif(format = 'text', 0, fields_before), kind"
    " FROM main.source, below CROSS JOIN main.field ON NOT is_static AND name = 'referent'"
    "  AND class_id = iif(format = 'text', below.id, (SELECT id FROM below WHERE depth = 0))";

static const char implied_of_1[] =
    "SELECT iif(kind != 'thread', thread.object_id, NULL), root.object_id FROM main.root"
    "  LEFT JOIN main.thread ON serial = thread_serial"
    " UNION SELECT loader_id, id FROM main.class WHERE _index NOT NULL";

#define ROOT_KIND "SELECT kind FROM main.root WHERE object_id = ?1 ORDER BY frame_depth LIMIT 1"

static const struct version versions[DATABASE_VERSION] = {
    {"SELECT NULL", referents_of_1, implied_of_1, .implies_by_id = true, .root_kind_sql = ROOT_KIND,
     .restored_bytes_sql = "SELECT 0", .missing_sql = "SELECT 0"},
    {"SELECT _rules FROM main.heap", "SELECT * FROM main._referent",
     "SELECT * FROM main._implied_edge",
     .root_kind_sql = "SELECT * FROM (" ROOT_KIND
                      ") UNION ALL SELECT kind FROM main._restored WHERE object_id = ?1",
     .restored_bytes_sql = "SELECT sum(bytes) FROM main._restored",
     .missing_sql = "SELECT _missing_bytes FROM main.heap", .has_near_ids = true},
};

const char *const later_tables[] = {"recording", "activity", "moment", "sample_frame", NULL};

const struct version *version_of(sqlite3 *db, struct error *err) {
    int64_t number = 0;
    if (sql_read_int(db, "PRAGMA main.user_version", &number, err) && number >= 1 &&
        number <= DATABASE_VERSION)
        return &versions[number - 1];
    error_record(err, ERROR_INPUT,
                 "it is a version %" PRId64
                 " database, and this release reads up to version %d; upgrade the toolkit",
                 number, DATABASE_VERSION);
    return NULL;
}
