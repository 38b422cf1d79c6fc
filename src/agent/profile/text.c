/* A profile as text hprof. */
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
    text_write_thread_start(&encoder->out, thread_serial(number), thread->object_id, thread->name,
                            profile_string(encoder->profile, thread->group));
}

static void write_thread_end(struct encoder *encoder, uint32_t number) {
    text_write_thread_end(&encoder->out, thread_serial(number));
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

static void name_row(const struct profile *profile, enum text_table_kind kind, struct tally_key key,
                     struct text_row *row) {
    if (kind == TEXT_SITES_TABLE || kind == TEXT_MONITORS_TABLE) {
        row->cls = profile_class_name(profile, key.detail);
    } else if (profile_depth(profile, key.trace) > 0) {
        const struct profile_trace *trace = interner_key(&profile->traces, key.trace);
        const struct profile_method *method = profile_method_of(profile, trace->frames[0]);
        row->cls = profile_class_name(profile, method->cls);
        row->method = profile_string(profile, method->name);
    }
}

static void write_table(struct encoder *encoder, struct table *table, enum text_table_kind kind,
                        size_t ranked_by) {
    struct text_table text = {kind, table->totals[ranked_by]};
    text_write_table_start(&encoder->out, &text, os_date_ms());
    VEC_SORT(table->rows, ranked_by ? by_time : by_first_count);
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct table_row *from = &table->rows.items[i];
        struct text_row row = {FIRST_TRACE_SERIAL + from->key.trace, from->counts[ranked_by],
                               from->counts};
        name_row(encoder->profile, kind, from->key, &row);
        text_write_row(&encoder->out, &text, &row);
    }
    text_write_table_end(&encoder->out, &text);
}

static void write_samples(struct encoder *encoder, struct table *table) {
    write_table(encoder, table, TEXT_SAMPLES_TABLE, COUNT_SAMPLES);
}

static void write_calls(struct encoder *encoder, struct table *table) {
    write_table(encoder, table, TEXT_TIMES_TABLE, COUNT_SELF_NS);
}

static void write_sites(struct encoder *encoder, struct table *table) {
    write_table(encoder, table, TEXT_SITES_TABLE, COUNT_LIVE_BYTES);
}

static void write_monitors(struct encoder *encoder, struct table *table) {
    write_table(encoder, table, TEXT_MONITORS_TABLE, COUNT_WAITED_NS);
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
