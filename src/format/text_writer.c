#include "format/text_writer.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "format/names.h"
#include "format/tags.h"

void text_write_name(struct writer *out, const char *name) {
    size_t start = out->bytes.count;
    writer_bytes(out, name, strlen(name));
    for (size_t i = start; i < out->bytes.count; i++)
        if (out->bytes.items[i] < ' ' || out->bytes.items[i] == 0x7F)
            out->bytes.items[i] = ' ';
}

void text_write_class(struct writer *out, const char *name) {
    AUTO_FREE char *source = class_name_to_source(name, &out->error);
    text_write_name(out, source ? source : "");
}

void text_write_date(struct writer *out, uint64_t time_ms) {
    time_t seconds = (time_t)(time_ms / 1000);
    char date[32];
    writer_printf(out, " %s", ctime_r(&seconds, date) ? date : "\n");
}

void text_write_header(struct writer *out, uint64_t time_ms) {
    writer_printf(out, HPROF_MAGIC "1.0.1, created");
    text_write_date(out, time_ms);
    writer_printf(out,
                  "\nWritten by the hprof toolkit. Read it with hprof-report.\n\n--------\n\n");
}

void text_write_trace(struct writer *out, uint32_t serial, uint32_t thread, bool is_empty) {
    writer_printf(out, "TRACE %u:", serial);
    if (thread)
        writer_printf(out, " (thread=%u)", thread);
    writer_printf(out, "\n%s", is_empty ? "\t<empty>\n" : "");
}

void text_write_method(struct writer *out, const char *cls, const char *method) {
    text_write_class(out, cls);
    writer_printf(out, ".");
    text_write_name(out, method);
}

void text_write_frame(struct writer *out, const char *cls, const char *method, const char *source,
                      int32_t line) {
    writer_printf(out, "\t");
    text_write_method(out, cls, method);
    writer_printf(out, "(");
    text_write_name(out, source[0] ? source : "<Unknown Source>");
    if (line > 0)
        writer_printf(out, ":%d)\n", line);
    else
        writer_printf(out, ":%s)\n", line == LINE_NATIVE ? "Native method" : "Unknown line");
}

void text_write_thread_start(struct writer *out, uint32_t serial, uint64_t object_id,
                             const char *name, const char *group) {
    writer_printf(out, "THREAD START (obj=%" PRIx64 ", id = %u, name=\"", object_id, serial);
    text_write_name(out, name);
    writer_printf(out, "\", group=\"");
    text_write_name(out, group);
    writer_printf(out, "\")\n");
}

void text_write_thread_end(struct writer *out, uint32_t serial) {
    writer_printf(out, "THREAD END (id = %u)\n", serial);
}

/* In integers, since %f would follow the JVM's locale. */
static void write_percent(struct writer *out, uint64_t part, uint64_t total) {
    unsigned hundredths = total ? (unsigned)(10000 * (double)part / (double)total + 0.5) : 0;
    writer_printf(out, " %2u.%02u%%", hundredths / 100, hundredths % 100);
}

#define COUNT_HEADING "rank   self  accum   count trace "

static const struct {
    const char *title, *heading, *total_suffix;
    uint64_t total_unit;
} tables[] = {
    [TEXT_SAMPLES_TABLE] = {"CPU SAMPLES", COUNT_HEADING "method\n", "", 1},
    [TEXT_TIMES_TABLE] = {"CPU TIME (ms)", COUNT_HEADING "method\n", "", 1000000},
    [TEXT_MONITORS_TABLE] = {"MONITOR TIME", COUNT_HEADING "monitor\n", " ms", 1000000},
    [TEXT_SITES_TABLE] = {"SITES",
                          "          percent          live          alloc'ed  stack class\n"
                          " rank   self  accum     bytes objs     bytes  objs trace name\n"},
};

void text_write_table_start(struct writer *out, const struct text_table *table, uint64_t time_ms) {
    writer_printf(out, "%s BEGIN ", tables[table->kind].title);
    if (table->kind == TEXT_SITES_TABLE)
        writer_printf(out, "(ordered by live bytes)");
    else
        writer_printf(out, "(total = %" PRIu64 "%s)",
                      table->total_weight / tables[table->kind].total_unit,
                      tables[table->kind].total_suffix);
    text_write_date(out, time_ms);
    writer_printf(out, "%s", tables[table->kind].heading);
}

void text_write_row(struct writer *out, struct text_table *table, const struct text_row *row) {
    const uint64_t *counts = row->counts;
    writer_printf(out, "%4" PRIu64, ++table->rows);
    write_percent(out, row->weight, table->total_weight);
    write_percent(out, table->weight += row->weight, table->total_weight);
    if (table->kind == TEXT_SITES_TABLE)
        writer_printf(out, " %10" PRIu64 " %4" PRIu64 " %9" PRIu64 " %5" PRIu64, counts[0],
                      counts[1], counts[2], counts[3]);
    else
        writer_printf(out, " %7" PRIu64, counts[0]);
    writer_printf(out, " %u ", row->trace);
    if (row->cls && row->method)
        text_write_method(out, row->cls, row->method);
    else
        text_write_class(out, row->cls ? row->cls : "<empty trace>");
    writer_printf(out, "%s\n", table->kind == TEXT_MONITORS_TABLE ? " (Java)" : "");
}

void text_write_table_end(struct writer *out, const struct text_table *table) {
    writer_printf(out, "%s END\n", tables[table->kind].title);
}
