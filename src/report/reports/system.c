/* The reports on the machine that our agent ran on. */
#include "report/reports/reports.h"

#include "report/figures/figures.h"

#define HAS_READINGS "SELECT EXISTS (SELECT 1 FROM system_reading)"
#define NO_READINGS "This file holds no system data, which only our agent records."

// clang-format off
static const char machine_sql[] =
    "SELECT" PROPERTY("jvm") "AS jvm," PROPERTY("jvm_version") "AS jvm_version,"
       PROPERTY("pid") "AS pid," PROPERTY("cpu_model") "AS cpu_model,"
       PROPERTY("sockets") "AS sockets," PROPERTY("cores") "AS cores,"
       PROPERTY("hardware_threads") "AS hardware_threads," PROPERTY("usable_cpus") "AS usable_cpus,"
       PROPERTY("memory_bytes") "AS memory_bytes,"
       PROPERTY("cpu_limit_millicores") "AS cpu_limit_millicores,"
       PROPERTY("memory_limit_bytes") "AS memory_limit_bytes "
    "WHERE (" HAS_READINGS ")";

#define GROWTH(column) "(b." column " - a." column ")"
#define PER_SECOND(column) "CAST(round(1000.0 * " GROWTH(column) " / (ends - starts)) AS INTEGER)"
#define SHARE_OF_MACHINE(column) \
    GROWTH(column) " / 10000.0 / (ends - starts) /" PROPERTY("hardware_threads")
#define BOTH_ENDS(table, key) \
    " FROM " table " AS a JOIN " table " AS b USING (" key ")" \
    " WHERE a.time_ms = starts AND b.time_ms = ends"
#define CPU_PERCENT "100.0 * " GROWTH("busy_ticks") " / " GROWTH("ticks")

/* The readings are running totals, so a longer row is just the difference of two further apart. */
static const char system_sql[] =
    "WITH numbered AS ("
    "  SELECT time_ms, longest_gc_pause_ns, row_number() OVER (ORDER BY time_ms) - 1 AS n,"
    "    count(*) OVER () - 1 AS steps FROM system_reading),"
    "span AS ("
    "  SELECT lag(max(time_ms)) OVER (ORDER BY max(time_ms)) AS starts, max(time_ms) AS ends,"
    "    max(longest_gc_pause_ns) AS longest FROM numbered"
    "  GROUP BY iif(:rows AND steps > :rows, (n * :rows + steps - 1) / steps, n))"
    "SELECT ends AS time_ms, ends - starts AS duration_ms,"
    "  strftime('%H:%M:%S', ends / 1000, 'unixepoch') AS time,"
       SHARE_OF_MACHINE("jvm_user_ns") "AS jvm_user_percent,"
       SHARE_OF_MACHINE("jvm_system_ns") "AS jvm_system_percent,"
       CPU_PERCENT " AS machine_percent,"
    "  (SELECT json_group_array(round(" CPU_PERCENT ", 1))" BOTH_ENDS("cpu_reading", "cpu") ")"
    "    AS cpu_percents,"
    "  (SELECT group_concat(printf('%3.0f', " CPU_PERCENT "), ' ')" BOTH_ENDS("cpu_reading", "cpu") ")"
    "    AS cpu_note,"
       PER_SECOND("context_switches") " AS context_switches_per_second,"
       PER_SECOND("jvm_context_switches") " AS jvm_context_switches_per_second,"
    "  b.resident_bytes," GROWTH("gc_pauses") " AS gc_pauses,"
       GROWTH("gc_pause_ns") " AS gc_pause_ns, longest AS longest_gc_pause_ns,"
    "  (SELECT json_group_array(json_object('interface', interface, 'bytes_in', " GROWTH("bytes_in") ","
    "     'bytes_out', " GROWTH("bytes_out") "))" BOTH_ENDS("network_reading", "interface") ") AS network,"
    "  (SELECT group_concat(printf('%s %s / %s', interface, size_text(" GROWTH("bytes_in") "),"
    "     size_text(" GROWTH("bytes_out") ")), ', ')" BOTH_ENDS("network_reading", "interface")
    "     AND " GROWTH("bytes_in") " + " GROWTH("bytes_out") " > 0) AS network_note "
    "FROM span JOIN system_reading AS a ON a.time_ms = starts"
    "  JOIN system_reading AS b ON b.time_ms = ends";
// clang-format on

const struct report machine_report = {
    .name = "machine",
    .title = "Machine",
    .help = "the JVM, the hardware and the container's limits",
    .columns =
        (const struct column[]){
            {"jvm", COL_TEXT, "JVM"},
            {"jvm_version", COL_TEXT, "Version"},
            {"pid", COL_NUMBER, "Process"},
            {"cpu_model", COL_TEXT, "CPU"},
            {"sockets", COL_COUNT, "Sockets"},
            {"cores", COL_COUNT, "Cores"},
            {"hardware_threads", COL_COUNT, "Hardware threads"},
            {"usable_cpus", COL_COUNT, "Open to the JVM"},
            {"cpu_limit_millicores", COL_COUNT, "CPU limit, millicores"},
            {"memory_bytes", COL_BYTES, "Memory"},
            {"memory_limit_bytes", COL_BYTES, "Memory limit"},
            {COL_END},
        },
    .sql = machine_sql,
    .order = "pid",
    .present_sql = HAS_READINGS,
    .absent = NO_READINGS,
    .is_list = true,
};

const struct report system_report = {
    .name = "system",
    .title = "System load",
    .help = "CPU, memory, GC and network over time, with --machine and --processes",
    .columns =
        (const struct column[]){
            {"time", COL_TEXT, "UTC", FOR_PEOPLE},
            {"time_ms", COL_NUMBER},
            {"duration_ms", COL_NUMBER},
            {"jvm_user_percent", COL_PERCENT, "User"},
            {"jvm_system_percent", COL_PERCENT, "System"},
            {"machine_percent", COL_PERCENT, "Machine"},
            {"context_switches_per_second", COL_COUNT, "Switches/s"},
            {"jvm_context_switches_per_second", COL_COUNT},
            {"resident_bytes", COL_BYTES, "Resident"},
            {"gc_pauses", COL_COUNT, "GCs"},
            {"gc_pause_ns", COL_DURATION, "Paused"},
            {"longest_gc_pause_ns", COL_DURATION, "Longest", OPTIONAL},
            {"cpu_percents", COL_JSON},
            {"cpu_note", COL_TEXT, "Each CPU %", FOR_PEOPLE | OPTIONAL},
            {"network", COL_JSON},
            {"network_note", COL_TEXT, "Network in / out", FOR_PEOPLE | OPTIONAL},
            {COL_END},
        },
    .sql = system_sql,
    .takes_range = true,
    .note_sql =
        "((SELECT 'The first and the last row may reach beyond the range.' FROM property WHERE name = 'range'))",
    .order = "time_ms",
    .present_sql = HAS_READINGS,
    .absent = NO_READINGS,
    .companions = {&machine_report, &processes_report},
    .figures = system_figures,
};

const struct report processes_report = {
    .name = "processes",
    .title = "Processes",
    .help = "what else ran on the machine",
    .columns = (const struct column[]){{"pid", COL_NUMBER, "Pid"},
                                       {"executable", COL_NAME, "Executable"},
                                       {COL_END}},
    .sql = "SELECT pid, executable FROM process",
    .order = "pid",
    .present_sql = "SELECT EXISTS (SELECT 1 FROM process)",
    .absent = "This file holds no process list; our agent records one with processes=y.",
};
