/* The reports that are made of stacks. */
#include "report/profile_reports.h"

#define HAS_SAMPLES "SELECT EXISTS (SELECT 1 FROM sample)"
#define NO_SAMPLES "This file holds no CPU samples."

/* These three are for a row `r` that has a trace_serial. */
#define JOIN_THREAD                                                                                \
    " LEFT JOIN trace ON trace.serial = r.trace_serial"                                            \
    " LEFT JOIN thread ON thread.serial = trace.thread_serial "
#define STACK_HAS(filter, column)                                                                  \
    " (" filter " IS NULL OR EXISTS (SELECT 1 FROM stack"                                          \
    "  WHERE stack.trace_serial = r.trace_serial AND matches(" filter ", " column "))) "
#define INNERMOST(column)                                                                          \
    " (SELECT " column " FROM stack WHERE stack.trace_serial = r.trace_serial AND depth = 0) "

#define PERCENT_OF_SAMPLES(count) " 100.0 * " count " / (SELECT sum(samples) FROM sample) "
#define WITH_PICKED_SAMPLES                                                                        \
    "WITH picked AS (SELECT r.trace_serial, samples FROM sample AS r" JOIN_THREAD                  \
    "                WHERE matches(:thread, thread.name)) "

const struct report threads_report = {
    .name = "threads",
    .title = "Threads",
    .help = "each thread's name, stack and retained bytes",
    .columns =
        (const struct column[]){
            {"retained_bytes", COL_BYTES, "Retained"},
            {"samples", COL_COUNT, "Samples"},
            {"serial", COL_NUMBER, "Serial", OPTIONAL},
            {"id", COL_ID, "Id", OPTIONAL},
            {"daemon", COL_BOOL, "Daemon", OPTIONAL},
            {"group", COL_TEXT, "Group", OPTIONAL},
            {"name", COL_NAME, "Thread"},
            {"ended", COL_BOOL},
            {"frames", COL_FRAMES, "Stack"},
            {COL_END},
        },
    .sql = "SELECT serial, name, group_name AS \"group\", object_id AS id, daemon, ended,"
           "  retained_bytes, samples, r.trace_serial AS frames "
           "FROM thread AS r LEFT JOIN ("
           "  SELECT thread_serial, sum(samples) AS samples"
           "  FROM sample JOIN trace ON serial = trace_serial GROUP BY thread_serial"
           ") ON thread_serial = serial "
           "WHERE matches(:thread, name)"
           "  AND" STACK_HAS(":method", "method") "AND" STACK_HAS(":class", "class_name"),
    .order = "retained_bytes DESC, samples DESC, serial",
    .present_sql = "SELECT EXISTS (SELECT 1 FROM thread)",
    .absent = "This file holds no threads.",
};

// clang-format off
static const char cpu_sql[] =
    "SELECT samples," PERCENT_OF_SAMPLES("samples") "AS percent, r.trace_serial AS trace,"
    "  thread.name AS thread, coalesce(" INNERMOST("method") ", '<empty trace>') AS method,"
    "  r.trace_serial AS frames "
    "FROM sample AS r" JOIN_THREAD
    "WHERE matches(:thread, thread.name)"
    "  AND" STACK_HAS(":method", "method") "AND" STACK_HAS(":class", "class_name");

/* Overloads share a name, and so a row. A method counts once in a stack however often it recurs. */
static const char methods_sql[] =
    WITH_PICKED_SAMPLES
    "SELECT method, sum(is_leaf * samples) AS self, sum(samples) AS total,"
       PERCENT_OF_SAMPLES("sum(is_leaf * samples)") "AS self_percent,"
       PERCENT_OF_SAMPLES("sum(samples)") "AS total_percent "
    "FROM ("
    "  SELECT method, class_name, samples, min(depth) = 0 AS is_leaf"
    "  FROM picked JOIN stack USING (trace_serial) GROUP BY trace_serial, method"
    "  UNION ALL SELECT '<empty trace>', '', samples, 1 FROM picked"
    "  WHERE NOT EXISTS (SELECT 1 FROM trace_frame WHERE trace_serial = picked.trace_serial)) "
    "WHERE matches(:method, method) AND matches(:class, class_name) GROUP BY method";

#define NEIGHBOURS_SQL(role, step)                                                                 \
    WITH_PICKED_SAMPLES                                                                            \
    "SELECT method, " role ", sum(samples) AS samples,"                                            \
       PERCENT_OF_SAMPLES("sum(samples)") "AS percent "                                            \
    "FROM (SELECT DISTINCT trace_serial, samples, own.method, other.method AS " role               \
    "      FROM picked JOIN stack AS own USING (trace_serial)"                                     \
    "        JOIN stack AS other USING (trace_serial)"                                             \
    "      WHERE matches(:argument, own.method) AND other.depth = own.depth " step ") "            \
    "GROUP BY method, " role

static const char sites_sql[] =
    "SELECT r.rowid AS site, class_name AS class, r.trace_serial AS trace, thread.name AS thread,"
    "  live_bytes, live_objects, allocated_bytes, allocated_objects,"
       INNERMOST("method") "AS method, r.trace_serial AS frames "
    "FROM site AS r" JOIN_THREAD
    "WHERE matches(:class, class_name) AND matches(:thread, thread.name)"
    "  AND" STACK_HAS(":method", "method");
// clang-format on

const struct report cpu_report = {
    .name = "cpu",
    .title = "Stacks by CPU samples",
    .help = "CPU samples for each stack trace",
    .columns =
        (const struct column[]){
            {"samples", COL_COUNT, "Samples"},
            {"percent", COL_PERCENT, "Share"},
            {"trace", COL_NUMBER, "Trace", OPTIONAL},
            {"thread", COL_TEXT, "Thread", OPTIONAL},
            {"method", COL_NAME, "Method"},
            {"frames", COL_FRAMES, "Stack"},
            {COL_END},
        },
    .sql = cpu_sql,
    .order = "samples DESC, trace",
    .present_sql = HAS_SAMPLES,
    .absent = NO_SAMPLES,
};

const struct report methods_report = {
    .name = "methods",
    .title = "Methods by CPU samples",
    .help = "CPU samples for each method: as the leaf, and anywhere on the stack",
    .columns =
        (const struct column[]){
            {"self", COL_COUNT, "Self"},
            {"self_percent", COL_PERCENT, "Share"},
            {"total", COL_COUNT, "Total"},
            {"total_percent", COL_PERCENT, "Share", OPTIONAL},
            {"method", COL_NAME, "Method"},
            {COL_END},
        },
    .sql = methods_sql,
    .order = "self DESC, total DESC, method",
    .present_sql = HAS_SAMPLES,
    .absent = NO_SAMPLES,
    .in_overview = true,
};

#define NEIGHBOURS_REPORT(role, heading, step, what)                                               \
    {                                                                                              \
        .name = role "s", .title = heading "s", .help = (what), .argument = "PATTERN",             \
        .columns = (const struct column[]){{"samples", COL_COUNT, "Samples"},                      \
                                           {"percent", COL_PERCENT, "Share"},                      \
                                           {"method", COL_TEXT, "Method"},                         \
                                           {role, COL_NAME, heading},                              \
                                           {COL_END}},                                             \
        .sql = NEIGHBOURS_SQL(role, step), .order = "samples DESC, method, " role,                 \
        .present_sql = HAS_SAMPLES, .absent = NO_SAMPLES,                                          \
    }

const struct report callers_report =
    NEIGHBOURS_REPORT("caller", "Caller", "+ 1", "what calls the matching methods, by CPU samples");
const struct report callees_report =
    NEIGHBOURS_REPORT("callee", "Callee", "- 1", "what the matching methods call, by CPU samples");

const struct report sites_report = {
    .name = "sites",
    .title = "Allocation sites",
    .help = "live and allocated bytes for each class and stack trace",
    .columns =
        (const struct column[]){
            {"live_bytes", COL_BYTES, "Live"},
            {"live_objects", COL_COUNT, "Objects"},
            {"allocated_bytes", COL_BYTES, "Allocated"},
            {"allocated_objects", COL_COUNT, "Objects"},
            {"trace", COL_NUMBER, "Trace", OPTIONAL},
            {"thread", COL_TEXT, "Thread", OPTIONAL},
            {"class", COL_NAME, "Class"},
            {"method", COL_TEXT},
            {"frames", COL_FRAMES, "Stack"},
            {COL_END},
        },
    .sql = sites_sql,
    .order = "live_bytes DESC, allocated_bytes DESC, class, trace, site",
    .present_sql = "SELECT EXISTS (SELECT 1 FROM site)",
    .absent = "This file holds no allocation sites.",
    .in_overview = true,
};
