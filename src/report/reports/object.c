/* One object: what it is, what is in it, what holds it, and what it keeps alive. */
#include "report/reports/reports.h"

// clang-format off
#define LIMITED " LIMIT iif(:rows, :rows, -1) OFFSET :offset"
#define IT "object_named(:argument)"
#define ENTRIES "entry_page(" IT ", :offset, :rows)"
#define TYPED(type) "iif(" type " = 'object', value, NULL), iif(" type " = 'object', NULL, value), value_text(" type ", value)"
#define ELEMENT_TYPE "iif(class_name(" IT ") IN ('boolean[]', 'char[]', 'float[]', 'double[]', 'byte[]', 'short[]'," \
                     " 'int[]', 'long[]'), rtrim(class_name(" IT "), '[]'), 'object')"
#define OF_ENTRY(key) "json_extract(value, '$." key "')"
/* People see a collection's entries in place of its insides. */
#define SHOWS_INSIDES " (NOT :people OR " ENTRIES " IS NULL) "

/* `value` keeps the forms that programs rely on, and `text` is for people. */
static const char object_sql[] =
    "WITH own AS (SELECT id, dominator_id, reachability, trace_serial FROM object WHERE id = " IT "),"
    "part(section, name, id, value, text) AS ("
    "  SELECT 'object', reachability, id, NULL, NULL FROM own"
    "  UNION ALL SELECT 'field', name," TYPED("type") " FROM fields(" IT ")"
    "    WHERE" SHOWS_INSIDES "OR tier(declared_by) = 1"
    "  UNION ALL SELECT 'static', name," TYPED("type") " FROM own, statics(own.id)"
    "  UNION ALL SELECT * FROM (SELECT 'element', '[' || position || ']'," TYPED(ELEMENT_TYPE)
    "    FROM elements(" IT ")" LIMITED ")"
    "  UNION ALL SELECT 'entry', coalesce(" OF_ENTRY("key") ", " OF_ENTRY("key_id") ", '[' || " OF_ENTRY("position") " || ']'),"
    "    object_named(" OF_ENTRY("id") "), " OF_ENTRY("value") ", " OF_ENTRY("value") " FROM json_each(" ENTRIES ", '$.rows')"
    "  UNION ALL SELECT * FROM (SELECT 'holder', field, from_id, NULL, NULL FROM reference WHERE to_id = " IT LIMITED ")"
    "  UNION ALL SELECT * FROM (SELECT DISTINCT 'root', kind, thread.object_id, thread.name, thread.name"
    "    FROM own JOIN root ON root.object_id = own.id LEFT JOIN thread ON serial = thread_serial" LIMITED ")"
    "  UNION ALL SELECT 'dominator', NULL, dominator_id, NULL, NULL FROM own WHERE dominator_id NOT NULL"
    "  UNION ALL SELECT * FROM (SELECT 'retains', NULL, id, NULL, NULL FROM object WHERE dominator_id = " IT
    "    AND" SHOWS_INSIDES "ORDER BY retained_bytes DESC, rowid" LIMITED ")"
    "  UNION ALL SELECT * FROM (SELECT 'allocated', NULL, NULL, text, text FROM own JOIN stack USING (trace_serial)"
    "    ORDER BY depth" LIMITED "))"
    "SELECT row_number() OVER () AS number, section, name, part.id, bytes, retained_bytes,"
    "  iif(class.id NOT NULL, 'class ', '') || class_name(part.id) AS class,"
    "  coalesce(CAST(value AS TEXT), iif(length(string(part.id)) > 200, substr(string(part.id), 1, 200) || '…', string(part.id)),"
    "    unboxed(part.id), length_of(part.id) || ' items', iif(part.id IS NULL AND section != 'root', 'null', NULL)) AS value,"
    "  length_of(part.id) AS items,"
    "  iif(class.id IS NULL, coalesce(text, iif(part.id NOT NULL, value_text('object', part.id), NULL)), NULL) AS text "
    "FROM part LEFT JOIN object ON object.id = part.id"
    "  LEFT JOIN (SELECT id FROM main.class) AS class ON class.id = part.id";

#define BEYOND_LIMIT(count) " (SELECT n - min(max(n - :offset, 0), iif(:rows, :rows, n)) FROM (SELECT coalesce((" count "), 0) AS n)) "

static const char unlisted_sql[] =
    "SELECT" BEYOND_LIMIT("SELECT length_of(" IT ") WHERE class_name(" IT ") GLOB '*]'")
    "+" BEYOND_LIMIT("SELECT count(*) FROM reference WHERE to_id = " IT)
    "+" BEYOND_LIMIT("SELECT count(*) FROM object WHERE dominator_id = " IT " AND" SHOWS_INSIDES)
    "+ coalesce(json_extract(" ENTRIES ", '$.omitted'), 0)";

static const char note_sql[] =
    "(iif(" SHOWS_INSIDES ", NULL, 'Its entries are shown in place of its own fields, which --json has too.')),"
    "(iif(is_undecoded(" IT "), 'This collection cannot be decoded, so its entries are not listed.', NULL)),"
    "((SELECT format('%d classes have this name; this is the one whose instances take most.', count(*))"
    "  FROM class WHERE name = :argument GROUP BY name HAVING count(*) > 1))";

static const char refusal_sql[] =
    "SELECT iif(:argument GLOB '[0-9-]*', 'no object has the id ' || :argument, iif(" IT " IS NULL," NO_SUCH_CLASS ","
    "  'the file has no object for the class ' || :argument))"
    " WHERE NOT EXISTS (SELECT 1 FROM object WHERE id = " IT ")";
// clang-format on

const struct report object_report = {
    .name = "object",
    .title = "Object",
    .help = "an object's values or a class's statics, its holders, and what it retains",
    .argument = "ID|CLASS",
    .columns =
        (const struct column[]){
            {"section", COL_TEXT, "Part"},
            {"name", COL_TEXT, "Name", IS_VALUE},
            {"id", COL_ID, "Id"},
            {"bytes", COL_BYTES, "Shallow", OPTIONAL},
            {"retained_bytes", COL_BYTES, "Retained"},
            {"class", COL_NAME, "Class"},
            {"value", COL_TEXT, NULL, IS_VALUE},
            {"items", COL_COUNT},
            {"text", COL_TEXT, "Value", IS_VALUE},
            {COL_END},
        },
    .sql = object_sql,
    .order = "number",
    .unlisted_sql = unlisted_sql,
    .note_sql = note_sql,
    .refusal_sql = refusal_sql,
    .limits_itself = true,
    .reads_objects = true,
};
