/* One object: what it is, what is in it, what holds it, and what it keeps alive. */
#include "report/reports/reports.h"

// clang-format off
#define LIMITED " LIMIT iif(:rows, :rows, -1) OFFSET :offset"
#define FOR_REFERENCE(type) "iif(" type " = 'object', value, NULL), iif(" type " = 'object', NULL, value)"

static const char object_sql[] =
    "WITH own AS (SELECT id, dominator_id, reachability, trace_serial FROM object WHERE id = :argument),"
    "part(section, name, id, value) AS ("
    "  SELECT 'object', reachability, id, NULL FROM own"
    "  UNION ALL SELECT 'field', name," FOR_REFERENCE("type") " FROM fields(:argument)"
    "  UNION ALL SELECT 'static', name," FOR_REFERENCE("type") " FROM own, statics(own.id)"
    "  UNION ALL SELECT * FROM (SELECT 'element', '[' || position || ']',"
    "    " FOR_REFERENCE("iif(class_name(:argument) IN ('boolean[]', 'char[]', 'float[]', 'double[]', 'byte[]', 'short[]',"
                         " 'int[]', 'long[]'), '', 'object')") " FROM elements(:argument)" LIMITED ")"
    "  UNION ALL SELECT * FROM (SELECT 'holder', field, from_id, NULL FROM reference WHERE to_id = :argument" LIMITED ")"
    "  UNION ALL SELECT * FROM (SELECT DISTINCT 'root', kind, thread.object_id, thread.name"
    "    FROM own JOIN root ON root.object_id = own.id LEFT JOIN thread ON serial = thread_serial" LIMITED ")"
    "  UNION ALL SELECT 'dominator', NULL, dominator_id, NULL FROM own WHERE dominator_id NOT NULL"
    "  UNION ALL SELECT * FROM (SELECT 'retains', NULL, id, NULL FROM object WHERE dominator_id = :argument"
    "    ORDER BY retained_bytes DESC, rowid" LIMITED ")"
    "  UNION ALL SELECT * FROM (SELECT 'allocated', NULL, NULL, text FROM own JOIN stack USING (trace_serial)"
    "    ORDER BY depth" LIMITED "))"
    "SELECT row_number() OVER () AS number, section, name, part.id, bytes, retained_bytes,"
    "  iif(class.id NOT NULL, 'class ', '') || class_name(part.id) AS class,"
    "  coalesce(CAST(value AS TEXT), iif(length(string(part.id)) > 200, substr(string(part.id), 1, 200) || '…', string(part.id)),"
    "    unboxed(part.id), length_of(part.id) || ' items', iif(part.id IS NULL AND section != 'root', 'null', NULL)) AS value,"
    "  length_of(part.id) AS items "
    "FROM part LEFT JOIN object ON object.id = part.id"
    "  LEFT JOIN (SELECT id FROM main.class) AS class ON class.id = part.id";

#define BEYOND_LIMIT(count) " (SELECT n - min(max(n - :offset, 0), iif(:rows, :rows, n)) FROM (SELECT coalesce((" count "), 0) AS n)) "

static const char unlisted_sql[] =
    "SELECT" BEYOND_LIMIT("SELECT length_of(:argument) WHERE class_name(:argument) GLOB '*]'")
    "+" BEYOND_LIMIT("SELECT count(*) FROM reference WHERE to_id = :argument")
    "+" BEYOND_LIMIT("SELECT count(*) FROM object WHERE dominator_id = :argument");
// clang-format on

const struct report object_report = {
    .name = "object",
    .title = "Object",
    .help = "an object's fields and values, its holders, and what it retains",
    .argument = "ID",
    .columns =
        (const struct column[]){
            {"section", COL_TEXT, "Part"},
            {"name", COL_TEXT, "Name"},
            {"id", COL_ID, "Id"},
            {"bytes", COL_BYTES, "Shallow", OPTIONAL},
            {"retained_bytes", COL_BYTES, "Retained"},
            {"class", COL_NAME, "Class"},
            {"value", COL_TEXT, "Value"},
            {"items", COL_COUNT},
            {COL_END},
        },
    .sql = object_sql,
    .order = "number",
    .unlisted_sql = unlisted_sql,
    .refusal_sql =
        "SELECT 'no object has the id ' || :argument WHERE NOT EXISTS (SELECT 1 FROM object WHERE id = :argument)",
    .limits_itself = true,
    .reads_objects = true,
};
