/* The system's load over time. */
#include "report/figures/figures.h"

enum { MAX_POINTS = 400, MAX_SERIES = 3 }; /* more readings are merged, as in the report */

static const struct chart {
    const char *name, *title;
    enum column_type type;
    struct {
        const char *name, *value; /* from a row of the system report */
    } series[MAX_SERIES];
} charts[] = {
    {"load",
     "CPU, as a share of the machine",
     COL_PERCENT,
     {{"JVM", "jvm_user_percent + jvm_system_percent"},
      {"in the kernel", "jvm_system_percent"},
      {"machine", "machine_percent"}}},
    {"resident", "Resident memory", COL_BYTES, {{"JVM", "resident_bytes"}}},
    {"gc",
     "GC pauses",
     COL_DURATION,
     {{"in each second", "1000.0 * gc_pause_ns / max(duration_ms, 1000)"},
      {"longest", "longest_gc_pause_ns"}}},
    {"switches",
     "Context switches in each second",
     COL_COUNT,
     {{"JVM", "jvm_context_switches_per_second"}, {"machine", "context_switches_per_second"}}},
};

/* Empty for a reading that the system lacks. */
static json_t *values_of(const struct figure_source *source, const char *value, struct error *err) {
    AUTO_FREE char *sql = allocate_text(err, "SELECT round(%s, 1) FROM (%s) ORDER BY time_ms",
                                        value, source->report->sql);
    AUTO_STMT sqlite3_stmt *rows = sql ? sql_prepare(source->db, sql, err) : NULL;
    json_t *values = json_array();
    bool has_any = false;
    for (bool more = SQL_FIND(rows, err, sql_int(MAX_POINTS)); more; more = sql_next(rows, err)) {
        has_any |= sqlite3_column_type(rows, 0) != SQLITE_NULL;
        json_array_append_new(values, json_real(sqlite3_column_double(rows, 0)));
    }
    if (!has_any)
        json_array_clear(values);
    return values;
}

bool system_figures(const struct figure_source *source, json_t *figures, struct error *err) {
    json_auto_t *times = values_of(source, "time_ms", err);
    for (size_t c = 0; c < COUNT_OF(charts) && json_array_size(times) > 1; c++) {
        const struct chart *chart = &charts[c];
        json_auto_t *series = json_array();
        for (size_t s = 0; s < MAX_SERIES && chart->series[s].name; s++) {
            json_auto_t *values = values_of(source, chart->series[s].value, err);
            if (json_array_size(values))
                json_array_append_new(
                    series, json_pack("{ss sO}", "name", chart->series[s].name, "values", values));
        }
        if (json_array_size(series))
            json_array_append_new(figures, json_pack("{ss ss ss ss sO sO}", "kind", "chart", "name",
                                                     chart->name, "title", chart->title, "type",
                                                     figure_type(chart->type), "times", times,
                                                     "series", series));
    }
    return !error_is_set(err);
}
