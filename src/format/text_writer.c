#include "format/text_writer.h"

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

/* In integers, since %f would follow the JVM's locale. */
static void write_percent(struct writer *out, uint64_t part, uint64_t total) {
    unsigned hundredths = total ? (unsigned)(10000 * (double)part / (double)total + 0.5) : 0;
    writer_printf(out, " %2u.%02u%%", hundredths / 100, hundredths % 100);
}

void text_write_rank(struct writer *out, size_t rank, uint64_t part, uint64_t so_far,
                     uint64_t total) {
    writer_printf(out, "%4zu", rank);
    write_percent(out, part, total);
    write_percent(out, so_far, total);
}
