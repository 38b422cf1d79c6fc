/* A profile as text hprof. */
#include <inttypes.h>

#include "agent/profile/encoder.h"
#include "base/os.h"
#include "base/sort.h"
#include "format/text_writer.h"

static void write_header(struct encoder *encoder) {
    text_write_header(&encoder->out, encoder->profile->settings.start_ms);
}

static void write_trace(struct encoder *encoder, uint32_t number) {
    const struct profile *profile = encoder->profile;
    const struct profile_trace *trace = interner_key(&profile->traces, number);
    size_t depth = profile_depth(profile, number);
    text_write_trace(&encoder->out, FIRST_TRACE_SERIAL + number, thread_serial(trace->thread),
                     depth == 0);
    for (size_t i = 0; i < depth; i++) {
        const struct profile_frame *frame = interner_key(&profile->frames, trace->frames[i]);
        const struct profile_method *method = profile_method_of(profile, trace->frames[i]);
        text_write_frame(&encoder->out, profile_class_name(profile, method->cls),
                         profile_string(profile, method->name),
                         profile_string(profile, method->source), frame->line);
    }
}

static void write_thread_start(struct encoder *encoder, uint32_t number) {
    const struct profile_thread *thread = &encoder->profile->threads.items[number];
    struct writer *out = &encoder->out;
    writer_printf(out, "THREAD START (obj=%" PRIx64 ", id = %u, name=\"", thread->object_id,
                  thread_serial(number));
    text_write_name(out, thread->name);
    writer_printf(out, "\", group=\"");
    text_write_name(out, profile_string(encoder->profile, thread->group));
    writer_printf(out, "\")\n");
}

static void write_thread_end(struct encoder *encoder, uint32_t number) {
    writer_printf(&encoder->out, "THREAD END (id = %u)\n", thread_serial(number));
}

static int compare_rows(const struct table_row *a, const struct table_row *b, size_t first) {
    for (size_t i = first; i < COUNT_OF(a->counts); i++)
        if (a->counts[i] != b->counts[i])
            return compare_u64(b->counts[i], a->counts[i]);
    return compare_u64((uint64_t)a->key.trace << 32 | a->key.detail,
                       (uint64_t)b->key.trace << 32 | b->key.detail);
}

static int by_first_count(const void *a, const void *b) {
    return compare_rows(a, b, 0);
}

static int by_time(const void *a, const void *b) {
    return compare_rows(a, b, COUNT_SELF_NS); /* which is where COUNT_WAITED_NS is too */
}

typedef void row_fn(struct encoder *encoder, const struct table_row *row);

/* Follows the first words of a table. */
static void write_table(struct encoder *encoder, struct table *table, const char *heading,
                        size_t ranked_by, row_fn *write_row) {
    text_write_date(&encoder->out, os_date_ms());
    writer_printf(&encoder->out, "%s", heading);
    VEC_SORT(table->rows, ranked_by ? by_time : by_first_count);
    uint64_t so_far = 0;
    for (size_t i = 0; i < table->rows.count; i++) {
        uint64_t part = table->rows.items[i].counts[ranked_by];
        text_write_rank(&encoder->out, i + 1, part, so_far += part, table->totals[ranked_by]);
        write_row(encoder, &table->rows.items[i]);
        writer_printf(&encoder->out, "\n");
    }
}

static void write_count_and_trace(struct encoder *encoder, const struct table_row *row) {
    writer_printf(&encoder->out, " %7" PRIu64 " %u ", row->counts[0],
                  FIRST_TRACE_SERIAL + row->key.trace);
}

static void write_method_row(struct encoder *encoder, const struct table_row *row) {
    const struct profile *profile = encoder->profile;
    write_count_and_trace(encoder, row);
    if (profile_depth(profile, row->key.trace) == 0) {
        writer_printf(&encoder->out, "<empty trace>");
        return;
    }
    const struct profile_trace *trace = interner_key(&profile->traces, row->key.trace);
    const struct profile_method *method = profile_method_of(profile, trace->frames[0]);
    text_write_method(&encoder->out, profile_class_name(profile, method->cls),
                      profile_string(profile, method->name));
}

static void write_samples(struct encoder *encoder, struct table *table) {
    writer_printf(&encoder->out, "CPU SAMPLES BEGIN (total = %" PRIu64 ")",
                  table->totals[COUNT_SAMPLES]);
    write_table(encoder, table, TEXT_COUNT_HEADING "method\n", COUNT_SAMPLES, write_method_row);
    writer_printf(&encoder->out, "CPU SAMPLES END\n");
}

static void write_calls(struct encoder *encoder, struct table *table) {
    writer_printf(&encoder->out, "CPU TIME (ms) BEGIN (total = %" PRIu64 ")",
                  table->totals[COUNT_SELF_NS] / 1000000);
    write_table(encoder, table, TEXT_COUNT_HEADING "method\n", COUNT_SELF_NS, write_method_row);
    writer_printf(&encoder->out, "CPU TIME (ms) END\n");
}

static void write_site_row(struct encoder *encoder, const struct table_row *row) {
    writer_printf(&encoder->out, " %10" PRIu64 " %4" PRIu64 " %9" PRIu64 " %5" PRIu64 " %u ",
                  row->counts[0], row->counts[1], row->counts[2], row->counts[3],
                  FIRST_TRACE_SERIAL + row->key.trace);
    text_write_class(&encoder->out, profile_class_name(encoder->profile, row->key.detail));
}

static void write_sites(struct encoder *encoder, struct table *table) {
    writer_printf(&encoder->out, "SITES BEGIN (ordered by live bytes)");
    write_table(encoder, table, TEXT_SITES_HEADING, COUNT_LIVE_BYTES, write_site_row);
    writer_printf(&encoder->out, "SITES END\n");
}

static void write_monitor_row(struct encoder *encoder, const struct table_row *row) {
    write_count_and_trace(encoder, row);
    text_write_class(&encoder->out, profile_class_name(encoder->profile, row->key.detail));
    writer_printf(&encoder->out, " (Java)");
}

static void write_monitors(struct encoder *encoder, struct table *table) {
    writer_printf(&encoder->out, "MONITOR TIME BEGIN (total = %" PRIu64 " ms)",
                  table->totals[COUNT_WAITED_NS] / 1000000);
    write_table(encoder, table, TEXT_COUNT_HEADING "monitor\n", COUNT_WAITED_NS, write_monitor_row);
    writer_printf(&encoder->out, "MONITOR TIME END\n");
}

static void write_extension(struct encoder *encoder, const uint8_t *line, size_t length) {
    writer_bytes(&encoder->out, line, length);
    writer_bytes(&encoder->out, "\n", 1);
}

const struct dialect text_dialect = {
    .header = write_header,
    .items = {[ITEM_THREAD_START] = write_thread_start,
              [ITEM_TRACE] = write_trace,
              [ITEM_THREAD_END] = write_thread_end},
    .tables = {[TALLY_SAMPLES] = write_samples,
               [TALLY_SITES] = write_sites,
               [TALLY_MONITORS] = write_monitors,
               [TALLY_CALLS] = write_calls},
    .extension = write_extension,
};
