/* The reports that name the cause of a leak. src/analysis does the work. */
#include "report/reports/leaks.h"

#define BREAK " || char(31) || "
#define ON_THIS_FILE " || iif(:file IS NULL, '', ' ' || shell_word(:file)) "
#define NO_HOLDER "'(the JVM itself)'"

// clang-format off
/* HotSpot puts this frame on top of the thread that ran out. Our agent names the thread. */
#define OOM_THREADS \
    " FROM thread WHERE serial =" PROPERTY("out_of_memory_thread") "OR EXISTS (SELECT 1 FROM stack" \
    "   WHERE stack.trace_serial = thread.trace_serial AND depth = 0 AND method = 'java.lang.OutOfMemoryError.<init>')"

static const char oom_sql[] =
    "SELECT *, next" ON_THIS_FILE "AS shown_next FROM ("
    "SELECT name AS thread, serial, object_id AS id, retained_bytes, trace_serial AS frames,"
    "  (SELECT text FROM stack WHERE stack.trace_serial = thread.trace_serial"
    "   ORDER BY NOT is_application(class_name), depth) AS thrown_at,"
    "  'hprof-report --threads --locals --thread ' || shell_word(name) AS next" OOM_THREADS ")";

static const char leaks_sql[] =
    "SELECT *, coalesce(holder, " NO_HOLDER ") AS shown_holder,"
    "  iif(objects > 1, format('%,d objects of ', objects), '') || class ||"
    "    iif(items IS NULL, '', format(' with %,d items', items)) ||"
    "    iif(objects > 1, ', which may have other holders too', '')" BREAK "'holds ' || contents ||"
    "    coalesce(char(31) || 'allocated at ' || allocated_at, '') ||"
    "    iif(:brief, '', char(31) || 'path' || replace(char(31) || path, char(31), char(31) || '  '))"
         BREAK "'next: ' || next" ON_THIS_FILE "AS story "
    "FROM (SELECT id, class, objects, retained_bytes, holder, contents, allocated_at, trace_serial AS frames,"
    "        iif(items OR 'values-erased' NOT IN (SELECT code FROM finding), items, NULL) AS items,"
    "        coalesce(replace(path, char(10), char(31)), '') AS path,"
    "        100.0 * retained_bytes / (SELECT sum(bytes) FROM reachability WHERE name != 'unreachable') AS percent,"
    "        'hprof-report ' || CASE"
    "          WHEN class GLOB '*Loader' OR contents GLOB '*Loader (*' THEN '--loaders'"
    "          WHEN path LIKE '%$ThreadLocalMap%' THEN '--thread-locals'"
    "          WHEN path LIKE '%Executor.workQueue%' THEN '--queues'"
    "          WHEN objects > 1 AND holder LIKE 'a local%' THEN '--locals'"
    "          WHEN objects > 1 THEN '--paths ' || shell_word(class)"
    "          ELSE format('--paths 0x%llx --object 0x%llx', id, id) END AS next"
    "      FROM suspect) "
    "WHERE matches(:class, class)";

static const char loaders_sql[] =
    "WITH repeated AS (SELECT name FROM class WHERE _index NOT NULL GROUP BY name HAVING count(DISTINCT coalesce(loader_id, 0)) > 1),"
    "pin AS (SELECT *, row_number() OVER (PARTITION BY loader_id ORDER BY number) AS place FROM _loader_pins),"
    "pins AS MATERIALIZED (SELECT loader_id, sum(\"references\") AS pins, sum(retained_bytes) AS pinned_bytes,"
    "    json_group_array(json_object('holder', holder, 'references', \"references\", 'id', format('0x%llx', id),"
    "      'path', json('[' || replace(json_quote(path), '\\u001f', '\",\"') || ']'))) FILTER (WHERE place <= 20) AS pinned_by,"
    "    group_concat('pinned by ' || coalesce(holder, 'a root') || replace(char(31) || path, char(31), char(31) || '  '), char(31))"
    "      FILTER (WHERE place <= 2) AS story FROM pin GROUP BY loader_id),"
    "loader AS (SELECT loader_id, count(*) AS classes, sum(name IN repeated) AS duplicate_classes,"
    "    sum(objects) AS objects, sum(bytes) AS bytes FROM class WHERE _index NOT NULL GROUP BY loader_id)"
    "SELECT loader_id AS id, coalesce(class_name(loader_id), iif(loader_id IS NULL, '<boot>', '<unknown>')) AS class, classes,"
    "  duplicate_classes, objects, loader.bytes, retained_bytes, reachability, pins, pinned_bytes, pinned_by, story,"
    "  string(_field_if_any(loader_id, 'state.name')) AS state "
    "FROM loader LEFT JOIN pins USING (loader_id) LEFT JOIN object ON object.id = loader_id "
    "WHERE matches(:class, class)";

/* People see each object once, in the outermost of the application's frames that hold it. */
static const char locals_sql[] =
    "SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY id ORDER BY NOT in_application, serial, depth DESC) AS place"
    "  FROM (SELECT DISTINCT thread.name AS thread, serial, frame_depth AS depth, text AS frame, object.id,"
    "      class_name(object.id) AS class, object.retained_bytes, dominator_id IS thread.object_id AS owned,"
    "      coalesce(is_application(stack.class_name), 0) AS in_application"
    "    FROM thread JOIN root ON thread_serial = serial AND kind != 'thread'"
    "      JOIN object ON object.id = root.object_id AND object.id != thread.object_id"
    "      LEFT JOIN stack ON stack.trace_serial = thread.trace_serial AND stack.depth = frame_depth"
    "    WHERE matches(:thread, thread.name) AND matches(:method, method) AND matches(:class, class))) "
    "WHERE place = 1 OR NOT :people";

static const char thread_locals_sql[] =
    "SELECT holder, stale, class, id, name AS thread, max(entry.retained_bytes + shared_bytes) AS most,"
    "  sum(entry.retained_bytes) AS retained_bytes, sum(shared_bytes) AS shared_bytes, count(*) AS entries,"
    "  count(DISTINCT thread_id) AS threads,"
    "  coalesce(holder, iif(stale, '(stale: the ThreadLocal is gone)', " NO_HOLDER ")) AS shown_holder "
    "FROM _thread_locals AS entry"
    "  LEFT JOIN (SELECT object_id, min(name) AS name FROM thread GROUP BY object_id) ON object_id = thread_id "
    "WHERE matches(:class, class) AND matches(:thread, name) GROUP BY holder, stale, class";

static const char queues_sql[] =
    "WITH worker AS MATERIALIZED (SELECT q.*, name, trace_serial,"
    "    (SELECT group_concat(text) FROM stack WHERE stack.trace_serial = thread.trace_serial) AS whole"
    "  FROM _queues AS q LEFT JOIN thread ON object_id = worker_id),"
    "alike AS (SELECT *, count(worker_id) AS workers FROM worker GROUP BY id, whole)"
    "SELECT id, class, holder, queue_class, size AS tasks, bound, retained_bytes, tasks AS contents, sum(workers) AS workers,"
    "  max(workers) AS most, name AS worker, trace_serial AS frames, coalesce(holder, " NO_HOLDER ") AS shown_holder,"
    "  'waiting in a ' || queue_class || ': ' || coalesce(tasks, '') ||"
    "    char(31) || CASE WHEN workers = 0 THEN 'it has no workers'"
    "      WHEN workers = 1 THEN format('its worker %s is at:', name)"
    "      ELSE format('%d of its workers, such as %s, are at:', workers, name) END AS story "
    "FROM alike GROUP BY id";
// clang-format on

const struct report oom_report = {
    .name = "oom",
    .title = "Out of memory",
    .help = "the thread that threw OutOfMemoryError, where the dump shows it",
    .columns = (const struct column[]){{"thread", COL_TEXT, "Thread", BRIEF},
                                       {"thrown_at", COL_TEXT, "Thrown at", BRIEF},
                                       {"retained_bytes", COL_BYTES, "Retained", BRIEF},
                                       {"shown_next", COL_TEXT, "Next", BRIEF | FOR_PEOPLE},
                                       {"next", COL_TEXT},
                                       {"id", COL_ID},
                                       {"frames", COL_FRAMES},
                                       {COL_END}},
    .sql = oom_sql,
    .order = "serial",
    .present_sql = "SELECT count(*)" OOM_THREADS,
    .absent = "This file shows no OutOfMemoryError.",
    .is_list = true,
    .in_overview = true,
};

const struct report leaks_report = {
    .name = "leaks",
    .title = "Leak suspects",
    .help = "where memory piles up, the field that holds it, and the line that allocated it",
    .columns = (const struct column[]){{"retained_bytes", COL_BYTES, "Retained"},
                                       {"percent", COL_PERCENT, "Live"},
                                       {"id", COL_ID, "Id", OPTIONAL},
                                       {"shown_holder", COL_NAME, "Held by", FOR_PEOPLE},
                                       {"story", COL_LINES, "Details", FOR_PEOPLE},
                                       {"holder", COL_TEXT},
                                       {"class", COL_TEXT},
                                       {"objects", COL_COUNT},
                                       {"items", COL_COUNT},
                                       {"contents", COL_TEXT},
                                       {"path", COL_LINES},
                                       {"allocated_at", COL_TEXT},
                                       {"frames", COL_FRAMES},
                                       {"next", COL_TEXT},
                                       {COL_END}},
    .sql = leaks_sql,
    .order = "retained_bytes DESC, id",
    .note_sql = NO_ROOTS_NOTE
    ",((SELECT 'A leak may be in what was lost.' FROM source"
    " WHERE partial AND EXISTS (SELECT 1 FROM reachability) AND NOT EXISTS (SELECT 1 FROM suspect)))",
    .no_match = "No suspects: nothing holds a tenth of the heap and 4 MiB.",
    .present_sql = "SELECT EXISTS (SELECT 1 FROM reachability) OR EXISTS (SELECT 1 FROM suspect)",
    .absent = "Leaks cannot be looked for: this file holds no heap dump with its roots.",
    .in_overview = true,
};

const struct report paths_report = {
    .name = "paths",
    .title = "Paths from the roots",
    .help = "every reference that keeps an object, or the instances of a class, alive",
    .argument = "ID|CLASS",
    .columns = (const struct column[]){{"strength", COL_TEXT, "Strength"},
                                       {"references", COL_COUNT, "References"},
                                       {"retained_bytes", COL_BYTES},
                                       {"freed_bytes", COL_BYTES, "Cut all to free"},
                                       {"from_id", COL_ID, "From", OPTIONAL},
                                       {"id", COL_ID, "To", OPTIONAL},
                                       {"holder", COL_NAME, "Held by"},
                                       {"path", COL_LINES, "Path"},
                                       {COL_END}},
    .sql =
        "SELECT number, strength, \"references\", retained_bytes, iif(strength = 'strong', freed_bytes, NULL) AS freed_bytes,"
        " from_id, id, holder, path FROM _paths(:argument)",
    .order = "number",
    .refusal_sql =
        "SELECT iif(:argument GLOB '[0-9]*', 'no object has the id ' || :argument,"
        "  'no class is named ' || :argument || coalesce("
        "   (SELECT '; try ' || name FROM class WHERE is_named('*.' || :argument || '|*$' || :argument, name)"
        "    ORDER BY bytes DESC, name), '; give its name in full, or use *'))"
        " WHERE NOT EXISTS (SELECT 1 FROM object WHERE id = :argument)"
        " AND NOT EXISTS (SELECT 1 FROM class WHERE is_named(:argument, name))",
    .note_sql = NO_ROOTS_NOTE,
    .no_match = "It has no instances.",
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .reads_objects = true,
};

const struct report loaders_report = {
    .name = "loaders",
    .title = "Class loaders",
    .help = "classes and bytes for each loader, and what pins those that repeat classes",
    .columns = (const struct column[]){{"pinned_bytes", COL_BYTES, "Pinned"},
                                       {"retained_bytes", COL_BYTES, "Retained"},
                                       {"classes", COL_COUNT, "Classes"},
                                       {"duplicate_classes", COL_COUNT, "Repeated"},
                                       {"objects", COL_COUNT, "Objects", OPTIONAL},
                                       {"bytes", COL_BYTES, "Their bytes", OPTIONAL},
                                       {"pins", COL_COUNT, "Pins"},
                                       {"id", COL_ID, "Id", OPTIONAL},
                                       {"state", COL_TEXT, "State"},
                                       {"class", COL_NAME, "Loader"},
                                       {"reachability", COL_TEXT},
                                       {"pinned_by", COL_JSON},
                                       {"story", COL_LINES, "Pinned by", FOR_PEOPLE},
                                       {COL_END}},
    .sql = loaders_sql,
    .order =
        "pins IS NULL, state IS 'STARTED', pinned_bytes DESC, retained_bytes DESC, classes DESC, id",
    .note_sql = NO_ROOTS_NOTE,
    .companions = {&duplicate_classes_report},
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .reads_objects = true,
    .in_page = true,
};

#define REPEATED_CLASSES(filter)                                                                   \
    " FROM class WHERE _index NOT NULL" filter                                                     \
    " GROUP BY name HAVING count(DISTINCT coalesce(loader_id, 0)) > 1"

const struct report duplicate_classes_report = {
    .name = "duplicate-classes",
    .title = "Classes loaded more than once",
    .help = "the classes that several loaders define",
    .columns = (const struct column[]){{"loaders", COL_COUNT, "Loaders"},
                                       {"objects", COL_COUNT, "Objects"},
                                       {"bytes", COL_BYTES, "Bytes"},
                                       {"class", COL_NAME, "Class"},
                                       {COL_END}},
    .sql =
        "SELECT name AS class, count(*) AS loaders, sum(objects) AS objects, sum(bytes) AS bytes" REPEATED_CLASSES(
            " AND matches(:class, name)"),
    .order = "loaders DESC, bytes DESC, class",
    .present_sql = "SELECT 1" REPEATED_CLASSES(""),
    .absent = "No class is loaded more than once.",
};

const struct report locals_report = {
    .name = "locals",
    .title = "Local variables",
    .help = "what each frame's locals retain",
    .columns = (const struct column[]){{"retained_bytes", COL_BYTES, "Retained"},
                                       {"owned", COL_BOOL, "Only here"},
                                       {"id", COL_ID, "Id", OPTIONAL},
                                       {"class", COL_TEXT, "Class"},
                                       {"thread", COL_TEXT, "Thread"},
                                       {"depth", COL_NUMBER},
                                       {"frame", COL_NAME, "Frame"},
                                       {COL_END}},
    .sql = locals_sql,
    .order = "retained_bytes DESC, id, serial, depth",
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .reads_objects = true,
    .in_page = true,
};

const struct report thread_locals_report = {
    .name = "thread-locals",
    .title = "Thread-local values",
    .help = "thread-local values, by the field that declares the ThreadLocal",
    .columns = (const struct column[]){{"retained_bytes", COL_BYTES, "Retained"},
                                       {"shared_bytes", COL_BYTES, "Shared"},
                                       {"threads", COL_COUNT, "Threads"},
                                       {"entries", COL_COUNT, "Entries"},
                                       {"id", COL_ID, "Largest", OPTIONAL},
                                       {"thread", COL_TEXT, "In thread", OPTIONAL},
                                       {"class", COL_TEXT, "Value"},
                                       {"shown_holder", COL_NAME, "ThreadLocal", FOR_PEOPLE},
                                       {"holder", COL_TEXT},
                                       {"stale", COL_BOOL},
                                       {COL_END}},
    .sql = thread_locals_sql,
    .order = "retained_bytes + shared_bytes DESC, entries DESC, holder, stale, class",
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .reads_objects = true,
    .in_page = true,
};

const struct report queues_report = {
    .name = "queues",
    .title = "Backed-up executors",
    .help = "executor queues that are backed up, with their tasks and what their workers do",
    .columns = (const struct column[]){{"tasks", COL_COUNT, "Tasks"},
                                       {"bound", COL_COUNT, "Bound"},
                                       {"retained_bytes", COL_BYTES, "Retained"},
                                       {"workers", COL_COUNT, "Workers"},
                                       {"id", COL_ID, "Id", OPTIONAL},
                                       {"shown_holder", COL_NAME, "Executor", FOR_PEOPLE},
                                       {"holder", COL_TEXT},
                                       {"class", COL_TEXT},
                                       {"queue_class", COL_TEXT},
                                       {"contents", COL_TEXT},
                                       {"worker", COL_TEXT},
                                       {"story", COL_LINES, "Details", FOR_PEOPLE},
                                       {"frames", COL_FRAMES, "Stack"},
                                       {COL_END}},
    .sql = queues_sql,
    .order = "tasks DESC, id",
    .no_match = "No executor's queue is backed up.",
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .reads_objects = true,
    .in_page = true,
};

const struct report off_heap_report = {
    .name = "off-heap",
    .title = "Memory outside the heap",
    .help = "direct and mapped buffers, by the field that owns them",
    .columns = (const struct column[]){{"bytes", COL_BYTES, "Bytes"},
                                       {"buffers", COL_COUNT, "Buffers"},
                                       {"views", COL_COUNT, "Views", OPTIONAL},
                                       {"kind", COL_TEXT, "Kind"},
                                       {"collectable", COL_BOOL, "A GC frees"},
                                       {"id", COL_ID, "Largest", OPTIONAL},
                                       {"shown_holder", COL_NAME, "Held by", FOR_PEOPLE},
                                       {"holder", COL_TEXT},
                                       {COL_END}},
    .sql =
        "SELECT holder, kind, collectable, id, max(bytes) AS most, sum(bytes) AS bytes, sum(bytes > 0) AS buffers,"
        " sum(bytes = 0) AS views, coalesce(holder, iif(collectable, '(nothing)', " NO_HOLDER
        ")) AS shown_holder"
        " FROM _off_heap GROUP BY holder, kind, collectable",
    .order = "bytes DESC, holder, kind, collectable",
    .no_match = "There are no direct or mapped buffers.",
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .reads_objects = true,
    .in_page = true,
};

const struct report waste_report = {
    .name = "waste",
    .title = "Wasted memory",
    .help =
        "duplicate strings and arrays, empty and underfilled collections, and boxed numbers, by owning field",
    .columns = (const struct column[]){{"wasted_bytes", COL_BYTES, "To save"},
                                       {"objects", COL_COUNT, "Objects"},
                                       {"kind", COL_TEXT, "Kind"},
                                       {"id", COL_ID, "Example", OPTIONAL},
                                       {"shown_holder", COL_NAME, "Held by", FOR_PEOPLE},
                                       {"holder", COL_TEXT},
                                       {"example", COL_TEXT},
                                       {"story", COL_LINES, "Text", FOR_PEOPLE},
                                       {COL_END}},
    .sql =
        "SELECT *, coalesce(holder, " NO_HOLDER
        ") AS shown_holder, 'such as \"' || example || '\"' AS story"
        " FROM (SELECT *, iif(kind = 'duplicate strings', substr(string(id), 1, 60), NULL) AS example"
        "   FROM _waste WHERE matches(:class, holder))",
    .order = "wasted_bytes DESC, kind, holder",
    .note_sql =
        "((SELECT 'The values were erased, so duplicates cannot be told.' FROM finding WHERE code = 'values-erased'))",
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .reads_objects = true,
};

const struct report android_report = {
    .name = "android",
    .title = "Android",
    .help = "the app, zygote and image heaps, leaked Activities and Fragments, and native sizes",
    .columns = (const struct column[]){{"section", COL_TEXT, "Kind"},
                                       {"bytes", COL_BYTES, "Bytes"},
                                       {"objects", COL_COUNT, "Objects"},
                                       {"id", COL_ID, "Id", OPTIONAL},
                                       {"name", COL_NAME, "Name"},
                                       {"holder", COL_TEXT},
                                       {"path", COL_LINES, "Path"},
                                       {COL_END}},
    .sql =
        "SELECT section, name, sum(objects) AS objects, sum(bytes) AS bytes, id, holder, path FROM _android"
        " WHERE section = 'heap' OR matches(:class, name) GROUP BY section, name, id",
    .order = "section != 'heap', section, bytes DESC, name, id",
    .no_match = "This dump has none of Android's heaps or classes.",
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .reads_objects = true,
    .in_page = true,
};
