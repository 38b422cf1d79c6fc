/* A profile as binary hprof. */
#include <string.h>

#include "agent/profile/encoder.h"
#include "format/names.h"
#include "format/tags.h"

enum id_space { ID_STRING = 1, ID_THREAD_NAME, ID_EXTENSION, ID_CLASS, ID_FRAME };
enum { SETTING_TRACES = 1, SETTING_SAMPLES = 2 };

static void write_id(struct writer *out, enum id_space space, uint32_t number) {
    writer_id(out, AGENT_ID_MARK | (uint64_t)space << 28 | (number & 0x0FFFFFFF));
}

static void write_utf8(struct writer *out, enum id_space space, uint32_t number, const void *bytes,
                       size_t length) {
    writer_begin(out, TAG_UTF8);
    write_id(out, space, number);
    writer_bytes(out, bytes, length);
    writer_end(out);
}

static void write_serial_record(struct writer *out, uint8_t tag, uint32_t serial) {
    writer_begin(out, tag);
    writer_uint(out, 4, serial);
    writer_end(out);
}

/* Classes and threads must name a trace. They all name this empty one. */
enum { EMPTY_TRACE = FIRST_TRACE_SERIAL - 1 };

static void write_header(struct encoder *encoder) {
    const struct profile_settings *settings = &encoder->profile->settings;
    struct writer *out = &encoder->out;
    writer_header(out, "1.0.2", settings->start_ms);
    writer_begin(out, TAG_CONTROL_SETTINGS);
    writer_uint(out, 4,
                (settings->has_sites ? SETTING_TRACES : 0) |
                    (settings->has_samples ? SETTING_SAMPLES : 0));
    writer_uint(out, 2, min_u64(settings->depth, UINT16_MAX));
    writer_end(out);
    writer_begin(out, TAG_TRACE);
    writer_uint(out, 4, EMPTY_TRACE);
    writer_uint(out, 8, 0); /* no thread, no frames */
    writer_end(out);
}

static void write_string(struct encoder *encoder, uint32_t number) {
    const char *text = profile_string(encoder->profile, number);
    write_utf8(&encoder->out, ID_STRING, number, text, strlen(text));
}

static void write_class(struct encoder *encoder, uint32_t number) {
    struct writer *out = &encoder->out;
    writer_begin(out, TAG_LOAD_CLASS);
    writer_uint(out, 4, FIRST_CLASS_SERIAL + number);
    write_id(out, ID_CLASS, number);
    writer_uint(out, 4, EMPTY_TRACE);
    write_id(out, ID_STRING, encoder->profile->class_names.items[number]);
    writer_end(out);
}

static void write_unload(struct encoder *encoder, uint32_t number) {
    write_serial_record(&encoder->out, TAG_UNLOAD_CLASS, FIRST_CLASS_SERIAL + number);
}

static void write_frame(struct encoder *encoder, uint32_t number) {
    const struct profile_frame *frame = interner_key(&encoder->profile->frames, number);
    const struct profile_method *method = interner_key(&encoder->profile->methods, frame->method);
    struct writer *out = &encoder->out;
    writer_begin(out, TAG_FRAME);
    write_id(out, ID_FRAME, number);
    write_id(out, ID_STRING, method->name);
    write_id(out, ID_STRING, method->signature);
    write_id(out, ID_STRING, method->source);
    writer_uint(out, 4, FIRST_CLASS_SERIAL + method->cls);
    writer_uint(out, 4, (uint32_t)frame->line);
    writer_end(out);
}

static void write_trace(struct encoder *encoder, uint32_t number) {
    const struct profile_trace *trace = interner_key(&encoder->profile->traces, number);
    size_t depth = profile_depth(encoder->profile, number);
    struct writer *out = &encoder->out;
    writer_begin(out, TAG_TRACE);
    writer_uint(out, 4, FIRST_TRACE_SERIAL + number);
    writer_uint(out, 4, thread_serial(trace->thread));
    writer_uint(out, 4, depth);
    for (size_t i = 0; i < depth; i++)
        write_id(out, ID_FRAME, trace->frames[i]);
    writer_end(out);
}

static void write_thread_start(struct encoder *encoder, uint32_t number) {
    const struct profile_thread *thread = &encoder->profile->threads.items[number];
    struct writer *out = &encoder->out;
    write_utf8(out, ID_THREAD_NAME, number, thread->name, strlen(thread->name));
    writer_begin(out, TAG_START_THREAD);
    writer_uint(out, 4, thread_serial(number));
    writer_id(out, thread->object_id);
    writer_uint(out, 4, EMPTY_TRACE);
    write_id(out, ID_THREAD_NAME, number);
    write_id(out, ID_STRING, thread->group);
    write_id(out, ID_STRING, thread->parent_group);
    writer_end(out);
}

static void write_thread_end(struct encoder *encoder, uint32_t number) {
    write_serial_record(&encoder->out, TAG_END_THREAD, thread_serial(number));
}

/* Where 32 bits are too few, the extension rows have the true number. */
static void write_saturated(struct writer *out, uint64_t count) {
    writer_uint(out, 4, min_u64(count, UINT32_MAX));
}

static void write_samples(struct encoder *encoder, struct table *table) {
    struct writer *out = &encoder->out;
    writer_begin(out, TAG_CPU_SAMPLES);
    write_saturated(out, table->totals[COUNT_SAMPLES]);
    size_t rows = 0;
    for (size_t i = 0; i < table->rows.count; i++) /* a count beyond 32 bits takes several rows */
        rows += (table->rows.items[i].counts[COUNT_SAMPLES] - 1) / UINT32_MAX + 1;
    writer_uint(out, 4, rows);
    for (size_t i = 0; i < table->rows.count; i++) {
        for (uint64_t left = table->rows.items[i].counts[COUNT_SAMPLES]; left;
             left -= min_u64(left, UINT32_MAX)) {
            write_saturated(out, left);
            writer_uint(out, 4, FIRST_TRACE_SERIAL + table->rows.items[i].key.trace);
        }
    }
    writer_end(out);
}

static void write_sites(struct encoder *encoder, struct table *table) {
    struct writer *out = &encoder->out;
    float cutoff = (float)encoder->profile->settings.cutoff_billionths / 1e9f;
    uint32_t cutoff_bits;
    memcpy(&cutoff_bits, &cutoff, sizeof cutoff_bits);
    writer_begin(out, TAG_ALLOC_SITES);
    writer_uint(out, 2, 0);
    writer_uint(out, 4, cutoff_bits);
    write_saturated(out, table->totals[COUNT_LIVE_BYTES]);
    write_saturated(out, table->totals[COUNT_LIVE_OBJECTS]);
    writer_uint(out, 8, table->totals[COUNT_BYTES]);
    writer_uint(out, 8, table->totals[COUNT_OBJECTS]);
    writer_uint(out, 4, table->rows.count);
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct table_row *row = &table->rows.items[i];
        const char *name = profile_class_name(encoder->profile, row->key.detail);
        writer_uint(out, 1, name[0] == '[' ? type_of_letter(name[1]) : 0);
        writer_uint(out, 4, FIRST_CLASS_SERIAL + row->key.detail);
        writer_uint(out, 4, FIRST_TRACE_SERIAL + row->key.trace);
        for (size_t c = 0; c < COUNT_OF(row->counts); c++)
            write_saturated(out, row->counts[c]);
    }
    writer_end(out);
}

static void write_extension(struct encoder *encoder, const uint8_t *line, size_t length) {
    write_utf8(&encoder->out, ID_EXTENSION, encoder->extension_count++, line, length);
}

const struct dialect binary_dialect = {
    .header = write_header,
    .items = {write_string, write_class, write_frame, write_thread_start, write_trace,
              write_thread_end, write_unload},
    .tables = {[TALLY_SAMPLES] = write_samples, [TALLY_SITES] = write_sites},
    .extension = write_extension,
};
