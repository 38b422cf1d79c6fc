/* The reports that are made of stacks. */
#include "report/reports/profile.h"

#include "report/figures/figures.h"
#include "report/reports/reports.h"
#include "report/stacks.h"

#define COUNTED_METHODS                                                                            \
    " FROM method_count JOIN method ON method.id = method_id WHERE :thread IS NULL"

/* Tests each frame once, however many stacks have it. */
#define IS_MATCHING_FRAME(id, filter, column)                                                      \
    " +" id                                                                                        \
    " IN (SELECT frame.id FROM method JOIN frame ON method_id = method.id WHERE matches(" filter   \
    ", " column ")) "

/* These two are for a row `r` that has a trace_serial. */
#define STACK_HAS(filter, column)                                                                                     \
    " (" filter                                                                                                       \
    " IS NULL OR EXISTS (SELECT 1 FROM trace_frame AS f WHERE f.trace_serial = r.trace_serial AND" IS_MATCHING_FRAME( \
        "frame_id", filter, column) ")) "
#define INNERMOST(column)                                                                          \
    " (SELECT " column " FROM stack WHERE stack.trace_serial = r.trace_serial AND depth = 0) "

#define PERCENT_OF_SAMPLES(count) " 100.0 * " count " /" ALL_SAMPLES

// clang-format off
#define THREAD_NOTE \
    "(iif(:thread IS NOT NULL AND NOT EXISTS (SELECT 1 FROM trace WHERE thread_serial)," \
    "  'These stacks do not say whose they are; record with thread=y.', NULL))"
#define COUNT_NOTE(property, sentence) \
    "(SELECT printf('" sentence "', value, 100.0 * value / (SELECT sum(samples) FROM sample))" \
    "  FROM property WHERE name = '" property "' AND value > 0)"
#define NOTE_IF(property, value, sentence) "(iif(" PROPERTY(property) " = '" value "', '" sentence "', NULL))"
#define SHORTENED_NOTE \
    "(" COUNT_NOTE("shortened_stacks", "%,d stacks were cut short to keep within the agent''s limit.") ")"

#define SAMPLER_NOTES \
    NOTE_IF("sampler", "jvmti", "They were taken at safepoints, which can blame the code after a hot loop.") "," \
    "(" COUNT_NOTE("failed_walks", "%,d samples (%.1f%%) lack their callers, because the stack could not be walked, so totals are too low.") ")," \
    "(" COUNT_NOTE("dropped_samples", "%,d samples (%.1f%%) were dropped.") ")," \
    "(" COUNT_NOTE("unsampled_threads", "%,d threads got no timer, and so no samples.") ")," \
    "(" COUNT_NOTE("cut_stacks", "%,d samples (%.1f%%) lack their outermost callers, which were deeper than the agent''s depth=.") ")," \
    "((SELECT printf('Over the whole recording, %,d samples are known from clocks alone: they are of threads outside Java that were very short, or block signals.', value)" \
    "  FROM property WHERE name = 'stackless_samples' AND value > (SELECT sum(samples) / 20.0 FROM main.sample)))," \
    "(iif(:native," COUNT_NOTE("undetailed_samples", "%,d samples lack some native frames, to keep within the agent''s limit.") ", NULL))," \
    SHORTENED_NOTE "," THREAD_NOTE

const char sample_notes[] =
    NOTE_IF("cpu", "wall", "These samples are by the clock, so they include waiting: see --states.") ","
    SAMPLER_NOTES;
const char timeline_notes[] =
    NOTE_IF("cpu", "wall", "These samples are by the clock; the hottest method is among those that were running.") ","
    NOTE_IF("sites", "sampled", "Allocated bytes are estimates.") ","
    THREAD_NOTE;
const char running_notes[] = SAMPLER_NOTES;
const char times_notes[] =
    "((SELECT 'This file gives times only as rounded shares, and totals only as deep as its stacks.'"
    "  FROM source WHERE format = 'text' AND EXISTS (SELECT 1 FROM timing) AND" PROPERTY("agent_version") "IS NULL)),"
    "((SELECT printf('Times are by the clock, less the %d ns that probes were measured to add to each call.'"
    "  || ' Code without probes counts for its caller.', value) FROM property WHERE name = 'probe_ns')),"
    UNPROBED_NOTE "," THREAD_NOTE;
#define SITE_NOTES(error) \
    "((SELECT printf('Only what the %,d classes with probes allocate is counted; include= chooses them.'," \
         PROPERTY("probed_classes") ") FROM property WHERE name = 'site_probes'))," UNPROBED_NOTE "," \
    "((SELECT printf('These are estimates, from %,d sampled objects" error ".', value) FROM property" \
    "  WHERE name = 'allocation_samples' AND value > 0))," \
    "((SELECT 'Live is what was allocated in this range, and was still there at the end of the recording.'" \
    "  FROM property WHERE name = 'range'))," \
    "((SELECT printf('Live is as of the last flush, when %s was left of the %s in the dump; --leaks has the dump''s lines.'," \
    "    size_text(live_bytes), size_text(bytes)) FROM site_total, reachability" \
    "  WHERE name = 'strong' AND" PROPERTY("range") "IS NULL AND live_bytes < bytes / 2 AND" PROPERTY("out_of_memory_thread") "NOT NULL))," \
    SHORTENED_NOTE "," THREAD_NOTE
static const char site_notes[] = SITE_NOTES("; ± is two standard errors, roughly");
const char allocation_notes[] = SITE_NOTES("");
const char monitor_notes[] =
    "((SELECT 'Only waits for synchronized were timed, and none for the locks of java.util.concurrent.'"
    "  WHERE" PROPERTY("lock_waits") "IS NOT 'y')),"
    "((SELECT 'Waits that had begun before the agent attached are left out; --locks has those that still went on.'"
    "  WHERE" PROPERTY("agent_options") "GLOB 'start,*'))," THREAD_NOTE;

/* People see one row for the threads that have the same stack, with what they retain together.
 * A search must find each of them. */
static const char threads_sql[] =
    "WITH listed AS ("
    "  SELECT serial, name, group_name AS \"group\", object_id AS id, daemon, ended, iif(:withheld, NULL, retained_bytes) AS retained_bytes, samples,"
    "    parent_group_name AS parent_group, is_virtual AS \"virtual\", started_ms, ended_ms, coalesce(state, thread_state(object_id)) AS state, r.trace_serial AS frames,"
    "    (SELECT group_concat(printf('%s monitor %d (%s)', relation, monitor, class_name), ', ')"
    "     FROM thread_monitor AS m WHERE m.thread_serial = r.serial) AS monitors,"
    "    (SELECT json_group_array(json_object('relation', relation, 'monitor', monitor, 'class', class_name))"
    "     FROM thread_monitor AS m WHERE m.thread_serial = r.serial) AS monitor_list,"
    "    (SELECT group_concat(method_id || ':' || coalesce(line, '')) FROM trace_frame JOIN frame ON frame.id = frame_id"
    "     WHERE trace_serial = r.trace_serial) AS whole"
    "  FROM thread AS r LEFT JOIN ("
    "    SELECT thread_serial, sum(samples) AS samples FROM sample JOIN trace ON serial = trace_serial GROUP BY thread_serial"
    "  ) ON thread_serial = serial"
    "  WHERE matches(:thread, name) AND" STACK_HAS(":method", "full_name") "AND" STACK_HAS(":class", "class_name") "),"
    "grouped AS (SELECT *, count(*) OVER alike AS same_stack, sum(retained_bytes) OVER alike AS together,"
    "    row_number() OVER ranked AS place, first_value(id) OVER ranked AS first_id,"
    "    group_concat(name, ', ') OVER (ranked ROWS BETWEEN 1 FOLLOWING AND 3 FOLLOWING) AS others"
    "  FROM listed WINDOW alike AS (PARTITION BY iif(samples IS NULL AND monitors IS NULL, coalesce(whole, serial), serial)),"
    "    ranked AS (alike ORDER BY retained_bytes DESC, serial))"
    "SELECT serial, name, \"group\", id, daemon, ended, samples, parent_group, \"virtual\", started_ms, ended_ms, state,"
    "  frames, monitors, monitor_list, same_stack, iif(:people AND NOT :matching, together, retained_bytes) AS retained_bytes,"
    "  iif(same_stack = 1 OR :matching, iif(place > 1 AND first_id, printf('same stack as 0x%llx', first_id), monitors),"
    "   printf('%,d threads have this stack: this one%s%s%s', same_stack,"
    "    iif(retained_bytes IS NULL, '', ' (' || size_text(retained_bytes) || ')'), ', ' || others,"
    "    iif(same_stack > 4, printf(' and %,d more', same_stack - 4), ''))) AS story "
    "FROM grouped WHERE place = 1 OR NOT :people OR :matching";
// clang-format on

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
            {"state", COL_TEXT, "State"},
            {"group", COL_TEXT, "Group", OPTIONAL},
            {"name", COL_NAME, "Thread", NAMES_THREAD},
            {"ended", COL_BOOL},
            {"parent_group", COL_TEXT},
            {"virtual", COL_BOOL},
            {"started_ms", COL_NUMBER},
            {"ended_ms", COL_NUMBER},
            {"monitors", COL_TEXT},
            {"same_stack", COL_COUNT},
            {"story", COL_PROSE, "Also", FOR_PEOPLE},
            {"frames", COL_FRAMES, "Stack"},
            {"monitor_list", COL_JSON},
            {COL_END},
        },
    .sql = threads_sql,
    .takes_range = true,
    .order = "retained_bytes DESC, samples DESC, serial",
    .present_sql = "SELECT EXISTS (SELECT 1 FROM thread)",
    .absent = "This file holds no threads.",
};

// clang-format off
static const char cpu_sql[] =
    "SELECT samples," PERCENT_OF_SAMPLES("samples") "AS percent, r.trace_serial AS trace,"
    "  thread.name AS thread, coalesce(" INNERMOST("method") ", '<empty trace>') AS method,"
    "  r.trace_serial AS frames, (SELECT kind_names(frame_kinds) FROM (SELECT frame_kinds FROM activity AS a"
    "    WHERE a.trace_serial = r.trace_serial AND frame_kinds NOT NULL ORDER BY count DESC, id LIMIT 1)) AS frame_kinds "
    "FROM sample AS r" JOIN_THREAD
    "WHERE matches(:thread, thread.name)"
    "  AND" STACK_HAS(":method", "full_name") "AND" STACK_HAS(":class", "class_name");

#define NEIGHBOURS_SQL(role, step)                                                                 \
    "WITH weight AS (SELECT trace_serial, samples, NULL AS calls, NULL AS self_ns, NULL AS total_ns" \
    "  FROM sample UNION ALL SELECT trace_serial, NULL, calls, self_ns, total_ns FROM timing),"      \
    "picked AS (SELECT r.* FROM weight AS r" JOIN_THREAD "WHERE matches(:thread, thread.name)) "   \
    "SELECT method, " role ", sum(samples) AS samples, sum(is_call * calls) AS calls,"             \
    "  sum(coalesce(is_call * total_ns, self_ns)) AS total_ns," PERCENT_OF_SAMPLES("sum(samples)") "AS percent "                      \
    "FROM (SELECT samples, calls, self_ns, total_ns, full_name AS method, other.method AS " role "," \
    "        min(min(own.depth, other.depth)) = 0 AS is_call"                                      \
    "      FROM picked CROSS JOIN trace_frame AS own USING (trace_serial)"                         \
    "        CROSS JOIN frame ON frame.id = frame_id CROSS JOIN method ON method.id = method_id"   \
    "        CROSS JOIN stack AS other USING (trace_serial)"                                       \
    "      WHERE" IS_MATCHING_FRAME("frame_id", ":argument", "full_name") "AND other.depth = own.depth " step \
    "      GROUP BY trace_serial, calls IS NULL, full_name, other.method) "                        \
    "GROUP BY method, " role

static const char times_sql[] =
    "SELECT * FROM (SELECT *, 100.0 * self_ns / sum(self_ns) OVER () AS self_percent FROM ("
       METHOD_TIMES("main", JOIN_THREAD "WHERE matches(:thread, thread.name)") ")) "
    "WHERE matches(:method, method) AND matches(:class, class_name)";

/* Samples fall at random, so a count of n is off by about its root. An object much larger than the
 * mean gap between samples is all but sure to be one, which the last factor allows for. */
#define ERROR_PERCENT(kind) \
    " 200 * sqrt(gap / max(" kind "_bytes, gap) * exp(-0.5 * " kind "_bytes / " kind "_objects / gap)) "
#define ERROR_COLUMNS(kind) \
    ERROR_PERCENT(kind) "AS " kind "_error_percent, '±' || CAST(round(" ERROR_PERCENT(kind) ") AS INTEGER) || '%' AS " kind "_error,"

static const char sites_sql[] =
    "SELECT r.rowid AS site, class_name AS class, r.trace_serial AS trace, thread.name AS thread,"
    "  live_bytes, live_objects, allocated_bytes, allocated_objects,"
       PROPERTY("sites") "IS 'sampled' AS estimated," ERROR_COLUMNS("live") ERROR_COLUMNS("allocated")
       INNERMOST("method") "AS method, r.trace_serial AS frames "
    "FROM (SELECT (SELECT 1.0 * allocated_bytes FROM site_total) /" PROPERTY("allocation_samples") "AS gap)"
    "  JOIN site AS r ON true" JOIN_THREAD
    "WHERE matches(:class, class_name) AND matches(:thread, thread.name)"
    "  AND" STACK_HAS(":method", "full_name");

#define STATE_SUM(name, who, what, leaf) \
    "sum(samples * (" who " is_event_thread AND " what " is_running AND " leaf " is_leaf)) AS " name ","
#define STATE_SUMS(name, who, what) \
    STATE_SUM(name "_leaf", who, what, "") STATE_SUM(name "_caller", who, what, "NOT")

static const char states_sql[] =
    "SELECT " STATE_SUMS("event_running", "", "") STATE_SUMS("event_suspended", "", "NOT")
             STATE_SUMS("other_running", "NOT", "") STATE_SUMS("other_suspended", "NOT", "NOT")
    "  method, sum(samples) AS total, sum(samples * is_leaf) AS self "
    "FROM ("
    "  SELECT method, class_name, is_event_thread, r.state = 'running' AS is_running, samples,"
    "    min(depth) = 0 AS is_leaf"
    "  FROM sample_state AS r" JOIN_THREAD "JOIN stack ON stack.trace_serial = r.trace_serial"
    "  WHERE matches(:thread, thread.name) GROUP BY r.trace_serial, is_event_thread, r.state, method"
    "  UNION ALL SELECT full_name, class_name, is_event_thread, is_running, samples, is_leaf"
       COUNTED_METHODS ") "
    "WHERE matches(:method, method) AND matches(:class, class_name) GROUP BY method";

static const char monitors_sql[] =
    "SELECT class_name AS class, r.trace_serial AS trace, thread.name AS thread, waits,"
    "  waited_ns, 100.0 * waited_ns / (SELECT sum(waited_ns) FROM monitor) AS percent,"
       INNERMOST("method") "AS method, r.trace_serial AS frames "
    "FROM monitor AS r" JOIN_THREAD
    "WHERE matches(:class, class_name) AND matches(:thread, thread.name)"
    "  AND" STACK_HAS(":method", "full_name");
// clang-format on

const struct report cpu_report = {
    .name = "cpu",
    .title = "Stacks by samples",
    .help = "CPU or wall-clock samples for each stack trace",
    .columns =
        (const struct column[]){
            {"samples", COL_COUNT, "Samples"},
            {"percent", COL_PERCENT, "Share"},
            {"trace", COL_NUMBER, "Trace", OPTIONAL},
            {"thread", COL_TEXT, "Thread", OPTIONAL},
            {"method", COL_NAME, "Method"},
            {"frames", COL_FRAMES, "Stack"},
            {"frame_kinds", COL_JSON},
            {COL_END},
        },
    .sql = cpu_sql,
    .takes_range = true,
    .takes_native = true,
    .order = "samples DESC, trace",
    .note_sql = sample_notes,
    .present_sql = HAS_SAMPLES,
    .absent = NO_SAMPLES,
};

#define NEIGHBOURS_REPORT(role, heading, step, flame, what)                                        \
    {                                                                                              \
        .name = role "s", .title = heading "s", .help = (what), .argument = "PATTERN",             \
        .columns = (const struct column[]){{"samples", COL_COUNT, "Samples"},                      \
                                           {"percent", COL_PERCENT, "Share"},                      \
                                           {"total_ns", COL_DURATION, "Time"},                     \
                                           {"calls", COL_COUNT, "Calls"},                          \
                                           {"method", COL_TEXT, "Method"},                         \
                                           {role, COL_NAME, heading},                              \
                                           {COL_END}},                                             \
        .sql = NEIGHBOURS_SQL(role, step),                                                         \
        .order = "samples DESC, total_ns DESC, calls DESC, method, " role,                         \
        .present_sql = HAS_SAMPLES " OR EXISTS (SELECT 1 FROM timing)", .absent = NO_SAMPLES,      \
        .figures = (flame), .takes_range = true, .takes_native = true,                             \
    }

const struct report callers_report =
    NEIGHBOURS_REPORT("caller", "Caller", "+ 1", caller_figures,
                      "what calls the matching methods, by samples or time");
const struct report callees_report =
    NEIGHBOURS_REPORT("callee", "Callee", "- 1", callee_figures,
                      "what the matching methods call, by samples or time");

const struct report times_report = {
    .name = "times",
    .title = "Methods by time",
    .help = "calls, self time and total time for each method",
    .columns =
        (const struct column[]){
            {"self_ns", COL_DURATION, "Self"},
            {"self_percent", COL_PERCENT, "Share"},
            {"total_ns", COL_DURATION, "Total"},
            {"calls", COL_COUNT, "Calls"},
            {"method", COL_NAME, "Method"},
            {COL_END},
        },
    .sql = times_sql,
    .order = "self_ns DESC, total_ns DESC, calls DESC, method",
    .note_sql = times_notes,
    .present_sql = "SELECT EXISTS (SELECT 1 FROM timing)",
    .absent = "This file holds no method times.",
    .in_overview = true,
    .figures = time_figures,
};

const struct report sites_report = {
    .name = "sites",
    .title = "Allocation sites",
    .help = "live and allocated bytes for each class and stack trace",
    .columns =
        (const struct column[]){
            {"live_bytes", COL_BYTES, "Live"},
            {"live_objects", COL_COUNT, "Objects"},
            {"live_error", COL_TEXT, "Error", FOR_PEOPLE},
            {"allocated_bytes", COL_BYTES, "Allocated"},
            {"allocated_objects", COL_COUNT, "Objects"},
            {"allocated_error", COL_TEXT, "Error", FOR_PEOPLE},
            {"trace", COL_NUMBER, "Trace", OPTIONAL},
            {"thread", COL_TEXT, "Thread", OPTIONAL},
            {"class", COL_NAME, "Class"},
            {"method", COL_TEXT},
            {"estimated", COL_BOOL},
            {"frames", COL_FRAMES, "Stack"},
            {"live_error_percent", COL_PERCENT},
            {"allocated_error_percent", COL_PERCENT},
            {COL_END},
        },
    .sql = sites_sql,
    .takes_range = true,
    .order = "live_bytes DESC, allocated_bytes DESC, class, trace, site",
    .note_sql = site_notes,
    .present_sql = "SELECT EXISTS (SELECT 1 FROM site)",
    .absent = "This file holds no allocation sites.",
    .in_overview = true,
    .figures = site_figures,
};

const struct report states_report = {
    .name = "states",
    .title = "Methods by thread and state",
    .help =
        "wall-clock samples for each method: event thread or others, running or suspended, leaf or caller",
    .columns =
        (const struct column[]){
            {"event_running_leaf", COL_COUNT, "E run"},
            {"event_running_caller", COL_COUNT, "via"},
            {"event_suspended_leaf", COL_COUNT, "E wait"},
            {"event_suspended_caller", COL_COUNT, "via"},
            {"other_running_leaf", COL_COUNT, "O run"},
            {"other_running_caller", COL_COUNT, "via"},
            {"other_suspended_leaf", COL_COUNT, "O wait"},
            {"other_suspended_caller", COL_COUNT, "via"},
            {"self", COL_COUNT},
            {"total", COL_COUNT},
            {"method", COL_NAME, "Method"},
            {COL_END},
        },
    .sql = states_sql,
    .takes_range = true,
    .order = "event_running_leaf + other_running_leaf DESC, self DESC, total DESC, method",
    .note_sql =
        "(iif(EXISTS (SELECT 1 FROM sample_state)" OR_METHOD_COUNTS
        ", 'E is the event thread and O the others."
        " Each count as the leaf is followed by that as a caller (via).', NULL))," THREAD_NOTE,
    .present_sql = "SELECT EXISTS (SELECT 1 FROM sample_state)" OR_METHOD_COUNTS,
    .absent = "This file holds no thread states; our agent records them with cpu=wall.",
};

const struct report monitors_report = {
    .name = "monitors",
    .title = "Contended locks",
    .help =
        "time spent waiting for synchronized and for the locks of java.util.concurrent, for each class and stack trace",
    .columns =
        (const struct column[]){
            {"waited_ns", COL_DURATION, "Waited"},
            {"percent", COL_PERCENT, "Share"},
            {"waits", COL_COUNT, "Waits"},
            {"trace", COL_NUMBER, "Trace", OPTIONAL},
            {"thread", COL_TEXT, "Thread", OPTIONAL},
            {"class", COL_NAME, "Lock's class"},
            {"method", COL_TEXT},
            {"frames", COL_FRAMES, "Stack"},
            {COL_END},
        },
    .sql = monitors_sql,
    .takes_range = true,
    .order = "waited_ns DESC, waits DESC, class, trace",
    .note_sql = monitor_notes,
    .present_sql = "SELECT EXISTS (SELECT 1 FROM monitor) OR" PROPERTY("monitors") "IS NOT NULL",
    .absent = "This file holds no monitors; our agent records them with monitor=y.",
    .in_overview = true,
    .figures = monitor_figures,
};
