/* The classes of one loader or jar. */
#include "report/reports/reports.h"

// clang-format off
#define IS_CHOSEN \
    " _index NOT NULL AND CASE WHEN :argument = 'all' THEN 1 WHEN :argument = 'boot' THEN loader_id IS NULL" \
    "   ELSE loader_id = (SELECT object_named(:argument)) OR jar_of(class.id) = :argument END "

/* The JVM makes an array class for many a class, so only those with objects are listed. */
static const char classes_sql[] =
    "SELECT name AS class, iif(class.id < 0, NULL, class.id) AS class_id, loader_id, jar_of(class.id) AS jar,"
    "  objects, class.bytes, class.retained_bytes, object.retained_bytes AS static_bytes "
    "FROM class LEFT JOIN object ON object.id = class.id "
    "WHERE" IS_CHOSEN "AND (objects OR name NOT GLOB '*]') AND matches(:class, name)";

static const char refusal_sql[] =
    "SELECT iif(:argument GLOB '0x*', 'no class has the loader ' || :argument || '; --loaders lists them',"
    "  'no class is from a jar named ' || :argument || '; --jars lists them')"
    " WHERE :argument NOT IN ('all', 'boot') AND NOT EXISTS (SELECT 1 FROM class WHERE" IS_CHOSEN ")";
// clang-format on

const struct report classes_report = {
    .name = "classes",
    .title = "Classes",
    .help = "the classes of a loader (its id, or boot), of a jar, or all, with or without objects",
    .argument = "LOADER|JAR",
    .columns = (const struct column[]){{"retained_bytes", COL_BYTES, "Retained", NEEDS_GRAPH},
                                       {"static_bytes", COL_BYTES, "In statics", NEEDS_GRAPH},
                                       {"bytes", COL_BYTES, "Bytes", OPTIONAL},
                                       {"objects", COL_COUNT, "Objects"},
                                       {"class_id", COL_ID, "Id"},
                                       {"loader_id", COL_ID, "Loader", OPTIONAL},
                                       {"jar", COL_TEXT, "Jar", OPTIONAL},
                                       {"class", COL_NAME, "Class"},
                                       {COL_END}},
    .sql = classes_sql,
    .order =
        "max(coalesce(retained_bytes, 0), coalesce(static_bytes, 0)) DESC, bytes DESC, class, class_id",
    .refusal_sql = refusal_sql,
    .note_sql = NO_ROOTS_NOTE,
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .reads_objects = true,
};
