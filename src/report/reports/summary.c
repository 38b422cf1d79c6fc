/* What the file holds. Its sizes add up:
 *     dump_bytes - metadata_bytes - encoding_bytes = heap_bytes = strong_bytes + … +
 * unreachable_bytes
 */
#include "report/reports/reports.h"

#include "report/figures/figures.h"

#define SHARE_COLUMNS(name, heading, flags)                                                        \
    {name "_bytes", COL_BYTES, heading, flags},                                                    \
        {name "_note", COL_NOTE, "", FOR_PEOPLE | (flags)}, {                                      \
        name "_objects", COL_COUNT                                                                 \
    }

static const struct column columns[] = {
    {"file", COL_TEXT, "File", BRIEF},
    {"member", COL_TEXT, "Member", BRIEF},
    {"format", COL_TEXT},
    {"version", COL_TEXT},
    {"id_size", COL_NUMBER},
    {"format_note", COL_TEXT, "Format", FOR_PEOPLE},
    {"captured_at", COL_TEXT, "Captured", BRIEF},
    {"range", COL_TEXT, "Range", FOR_PEOPLE | BRIEF},
    {"labels_note", COL_TEXT, "Labels", FOR_PEOPLE | BRIEF},
    {"agent_options", COL_TEXT, "Agent"},
    {"out_of_memory_thread", COL_TEXT, "Out of memory in"},
    {"snapshot", COL_NUMBER},
    {"snapshots", COL_NUMBER},
    {"snapshot_note", COL_TEXT, "Snapshot", FOR_PEOPLE | BRIEF},
    {"layout", COL_TEXT},
    {"layout_basis", COL_TEXT},
    {"header_bytes", COL_BYTES},
    {"reference_bytes", COL_BYTES},
    {"array_base_bytes", COL_BYTES},
    {"alignment_bytes", COL_BYTES},
    {"layout_note", COL_TEXT, "Layout", FOR_PEOPLE},
    {"layout_sizes", COL_TEXT, "", FOR_PEOPLE},
    {"file_bytes", COL_BYTES},
    {"packed_bytes", COL_BYTES, "Packed file", FOR_PEOPLE},
    {"dump_bytes", COL_BYTES, "Dump"},
    {"lost_bytes", COL_BYTES},
    {"metadata_bytes", COL_BYTES, "- metadata"},
    {"metadata_note", COL_NOTE, "", FOR_PEOPLE},
    {"encoding_bytes", COL_BYTES, "- encoding"},
    {"encoding_note", COL_NOTE, "", FOR_PEOPLE},
    {"heap_bytes", COL_BYTES, "Heap", BRIEF},
    {"heap_note", COL_NOTE, "", FOR_PEOPLE | BRIEF},
    {"objects", COL_COUNT},
    SHARE_COLUMNS("strong", "  strong", BRIEF),
    SHARE_COLUMNS("soft", "  soft", 0),
    SHARE_COLUMNS("weak", "  weak", 0),
    SHARE_COLUMNS("finalizer", "  finalizer", 0),
    SHARE_COLUMNS("phantom", "  phantom", 0),
    SHARE_COLUMNS("unreachable", "  unreachable", 0),
    {"filler_bytes", COL_BYTES},
    {"filler_objects", COL_COUNT},
    {"shown_filler", COL_BYTES, "    of which", FOR_PEOPLE},
    {"filler_note", COL_NOTE, "", FOR_PEOPLE},
    {"references", COL_COUNT, "References"},
    {"references_note", COL_NOTE, "", FOR_PEOPLE},
    {"dangling_references", COL_COUNT},
    {"roots", COL_COUNT, "GC roots"},
    {"classes", COL_COUNT, "Classes"},
    {"unloaded_classes", COL_COUNT, "  unloaded"},
    {"unrecorded_classes", COL_COUNT, "  over the limit"},
    {"threads", COL_COUNT, "Threads"},
    {"unrecorded_threads", COL_COUNT, "  over the limit"},
    {"samples", COL_COUNT, "Samples", BRIEF},
    {"cpu_note", COL_NOTE, "", FOR_PEOPLE | BRIEF},
    {"covered_note", COL_TEXT, "CPU covered", FOR_PEOPLE | BRIEF},
    {"jvm_note", COL_TEXT, "JVM's threads", FOR_PEOPLE | BRIEF},
    {"cpu_mode", COL_TEXT},
    {"sampler", COL_TEXT},
    {"interval_ns", COL_DURATION},
    {"failed_walks", COL_COUNT, "  failed walks"},
    {"dropped_samples", COL_COUNT, "  dropped"},
    {"cut_stacks", COL_COUNT, "  too deep"},
    {"shortened_stacks", COL_COUNT, "Shortened stacks"},
    {"calls", COL_COUNT, "Timed calls", BRIEF},
    {"probe_ns", COL_DURATION, "  taken off each"},
    {"probed_classes", COL_COUNT, "Classes with probes"},
    {"unprobed_classes", COL_COUNT, "  left alone"},
    {"probed_methods", COL_COUNT, "Methods with probes"},
    {"unprobed_methods", COL_COUNT, "  left alone"},
    {"sites", COL_COUNT, "Allocation sites"},
    {"allocated_bytes", COL_BYTES, "Allocated", BRIEF},
    {"allocated_note", COL_NOTE, "", FOR_PEOPLE | BRIEF},
    {"allocated_objects", COL_COUNT},
    {"walker", COL_TEXT, "Stack walker"},
    {"asked_interval_ns", COL_DURATION},
    {"process_cpu_ns", COL_DURATION},
    {"covered_cpu_percent", COL_PERCENT},
    {"gc_samples", COL_COUNT},
    {"jit_samples", COL_COUNT},
    {"vm_samples", COL_COUNT},
    {"stackless_samples", COL_COUNT},
    {"failed_native_walks", COL_COUNT},
    {"recorded_ms", COL_NUMBER},
    {"step_ms", COL_NUMBER},
    {COL_END},
};

#define SHARE_SQL(name)                                                                            \
    "(SELECT bytes FROM share WHERE name = '" name "') AS " name "_bytes,"                         \
    "(SELECT objects FROM share WHERE name = '" name "') AS " name "_objects,"                     \
    "(SELECT note FROM share WHERE name = '" name "') AS " name "_note,"

// clang-format off
#define IN_MS(name) " rtrim(rtrim(printf('%.3f'," PROPERTY(name) "/ 1e6), '0'), '.') || ' ms' "
#define JVM_SAMPLES(name) "(SELECT count FROM jvm WHERE name = '<" name ">') AS " name "_samples,"

static const char sql[] =
    "WITH share AS ("
    "  SELECT name, r.objects, r.bytes, printf('%5.1f%%  %,d object%s',"
    "         100.0 * r.bytes / max(heap.bytes, 1), r.objects, iif(r.objects = 1, '', 's')) AS note"
    "  FROM reachability AS r, heap WHERE :withheld IS NOT 1),"
    "jvm AS (SELECT full_name AS name, sum(samples) AS count, 100.0 * sum(samples) /" ALL_SAMPLES "AS percent"
    "  FROM (SELECT * FROM sample WHERE EXISTS (SELECT 1 FROM method WHERE full_name IN" JVM_MARKERS ")) AS s"
    "    CROSS JOIN frame ON frame.id = (SELECT frame_id FROM trace_frame WHERE trace_serial = s.trace_serial ORDER BY depth DESC)"
    "    CROSS JOIN method ON method.id = method_id WHERE full_name IN" JVM_MARKERS "GROUP BY full_name)"
    "SELECT file, member, version, id_size, snapshot, snapshots, file_bytes, dump_bytes,"
    "  format, lost_bytes, iif(:withheld, NULL, filler_bytes) AS filler_bytes,"
    "  iif(:withheld, NULL, filler_objects) AS filler_objects, iif(:withheld, NULL, nullif(filler_bytes, 0)) AS shown_filler,"
    "  'is probably the collector''s filler: int[] that nothing refers to' AS filler_note,"
    "  CASE format WHEN 'dalvik' THEN 'Dalvik profiler snapshot' WHEN 'cpu=old' THEN 'cpu=old profile'"
    "    ELSE format || ' hprof' || coalesce(' ' || version, '') ||"
    "      coalesce(', ' || id_size || '-byte ids', '') END AS format_note,"
    "  (SELECT sum(calls) FROM timing) AS calls,"
    "  strftime('%Y-%m-%dT%H:%M:%S', captured_ms / 1000, 'unixepoch') ||"
    "    iif(format = 'binary', 'Z', '') AS captured_at,"
    "  (SELECT group_concat(key || '=' || value, ', ') FROM (SELECT * FROM label ORDER BY key))"
    "    AS labels_note,"
    "  iif(snapshots > 1, snapshot || ' of ' || snapshots, NULL) AS snapshot_note,"
    "  layout, layout_basis, header_bytes, reference_bytes, array_base_bytes, alignment_bytes,"
    "  layout || ', ' || CASE layout_basis"
    "    WHEN 'constants' THEN 'read from the JVM''s constants'"
    "    WHEN 'addresses' THEN 'inferred from addresses'"
    "    WHEN 'dialect' THEN iif(format = 'text', 'by the file', 'known from the kind of file')"
    "    WHEN 'option' THEN 'as asked'"
    "    ELSE 'assumed (see --layout)' END AS layout_note,"
    "  'header ' || header_bytes || ', reference ' || reference_bytes || ', array base ' ||"
    "    array_base_bytes || ', alignment ' || alignment_bytes AS layout_sizes,"
    "  nullif(file_bytes, dump_bytes) AS packed_bytes,"
    "  dump_bytes - record_bytes AS metadata_bytes,"
    "  'names, stacks, roots' || iif(snapshots > 1, ', other snapshots', '') ||"
    "    iif(lost_bytes, ', unreadable bytes', '') AS metadata_note,"
    "  record_bytes - heap.bytes AS encoding_bytes,"
    "  'the records'' size less the objects'' true size' AS encoding_note,"
    "  heap.bytes AS heap_bytes, heap.objects,"
    "  printf('%5.1f%%  %,d objects', 100, heap.objects) AS heap_note,"
    SHARE_SQL("strong") SHARE_SQL("soft") SHARE_SQL("weak") SHARE_SQL("finalizer")
    SHARE_SQL("phantom") SHARE_SQL("unreachable")
    "  reference_count AS \"references\", dangling_references,"
    "  iif(dangling_references, printf('%,d name no object', dangling_references), NULL)"
    "    AS references_note,"
    "  (SELECT nullif(count(*), 0) FROM root) AS roots,"
    "  (SELECT count(*) FROM class) AS classes,"
    "  (SELECT nullif(count(*), 0) FROM thread) AS threads,"
    ALL_SAMPLES "AS samples,"
       PROPERTY("cpu") "AS cpu_mode," PROPERTY("sampler") "AS sampler,"
       PROPERTY("interval_ns") "AS interval_ns,"
    "  'of ' ||" IN_MS("interval_ns") "|| ' ' ||"
    "    CASE" PROPERTY("cpu") "WHEN 'wall' THEN 'by the clock' WHEN 'samples' THEN 'CPU time' END ||"
    "    iif(abs(1.0 *" PROPERTY("interval_ns") "/" PROPERTY("asked_interval_ns") "- 1) > 0.05,"
    "      ', though ' ||" IN_MS("asked_interval_ns") "|| ' was asked for', '') AS cpu_note,"
       PROPERTY("range") "AS range," PROPERTY("walker") "AS walker," PROPERTY("cut_stacks") "AS cut_stacks,"
       PROPERTY("asked_interval_ns") "AS asked_interval_ns," PROCESS_CPU_NS "AS process_cpu_ns,"
       COVERED_PERCENT "AS covered_cpu_percent," RECORDED_MS "AS recorded_ms, (SELECT step_ms FROM recording) AS step_ms,"
    "  (SELECT printf('%.0f%% of the %s that the process used', covered, duration_text(" PROCESS_CPU_NS "))"
    "   FROM (SELECT" COVERED_PERCENT "AS covered) WHERE covered NOT NULL) AS covered_note,"
    "  (SELECT group_concat(printf('%s %.1f%%', name, percent), ', ') || ' of the samples' FROM jvm) AS jvm_note,"
       PROPERTY("stackless_samples") "AS stackless_samples," PROPERTY("failed_native_walks") "AS failed_native_walks,"
       JVM_SAMPLES("gc") JVM_SAMPLES("jit") JVM_SAMPLES("vm")
       PROPERTY("failed_walks") "AS failed_walks," PROPERTY("dropped_samples") "AS dropped_samples,"
       PROPERTY("shortened_stacks") "AS shortened_stacks," PROPERTY("agent_options") "AS agent_options,"
       PROPERTY("probe_ns") "AS probe_ns,"
       PROPERTY("probed_classes") "AS probed_classes," PROPERTY("unprobed_classes") "AS unprobed_classes,"
       PROPERTY("probed_methods") "AS probed_methods," PROPERTY("unprobed_methods") "AS unprobed_methods,"
       PROPERTY("unrecorded_classes") "AS unrecorded_classes,"
       PROPERTY("unrecorded_threads") "AS unrecorded_threads,"
    "  (SELECT name FROM thread WHERE serial =" PROPERTY("out_of_memory_thread") ")"
    "    AS out_of_memory_thread,"
    "  (SELECT nullif(sum(unloaded), 0) FROM class) AS unloaded_classes,"
    "  (SELECT nullif(count(*), 0) FROM site) AS sites,"
    "  allocated_bytes, allocated_objects,"
    "  printf('%,d objects%s', allocated_objects,"
    "    iif(" PROPERTY("sites") "= 'sampled', ', estimated', '')) AS allocated_note "
    "FROM source LEFT JOIN heap LEFT JOIN site_total";

static const char summary_notes[] =
    "((SELECT iif(EXISTS (SELECT 1 FROM heap),"
    "    'The objects that were read have their true classes and sizes, so counts are lower bounds.',"
    "    'The names, stacks and counts that were read hold, but there may have been more.')"
    "  FROM source WHERE partial)),"
    "((SELECT 'What a lost object held looks unreachable, so retained sizes are mostly too small.'"
    "  FROM source WHERE partial AND EXISTS (SELECT 1 FROM reachability))),"
    NO_ROOTS_NOTE "," UNPROBED_NOTE ","
    "((SELECT group_concat(replace(message, 'sizes hold', 'shallow sizes hold'), ' ') FROM finding"
    "  WHERE code IN ('values-erased', 'array-clipped', 'site-count-wrapped')))";
// clang-format on

const struct report summary_report = {
    .name = "summary",
    .title = "Summary",
    .help = "what the file holds, and where its bytes go",
    .columns = columns,
    .sql = sql,
    .takes_range = true,
    .takes_native = true,
    .order = "file",
    .note_sql = summary_notes,
    .is_list = true,
    .in_overview = true,
    .is_quick = true,
    .figures = summary_figures,
};

const struct report findings_report = {
    .name = "findings",
    .title = "Findings",
    .help = "what is wrong with the file, as hprof-validate tells it",
    .columns =
        (const struct column[]){
            {"severity", COL_TEXT, "Severity"},
            {"offset", COL_NUMBER, "Offset"},
            {"line", COL_NUMBER, "Line"},
            {"count", COL_COUNT, "Count"},
            {"bytes", COL_BYTES, "Bytes"},
            {"code", COL_NAME, "Code"},
            {"message", COL_PROSE, "Meaning"},
            {COL_END},
        },
    .sql = "SELECT rowid AS number, * FROM finding",
    .order = "severity != 'error', severity != 'warning', number",
    .note_sql =
        "((SELECT CASE total(severity = 'error') WHEN 0 THEN 'The file has no errors.' WHEN 1 THEN"
        " 'The file has 1 error.' ELSE 'The file has ' || sum(severity = 'error') || ' errors.' END FROM finding))",
    .present_sql = "SELECT EXISTS (SELECT 1 FROM finding WHERE severity != 'note')",
    .absent = "The file has no errors, and there is nothing to note.",
};
