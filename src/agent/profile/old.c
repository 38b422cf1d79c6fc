/* A profile as java.prof, the format of the first JDKs: a line for each method and caller. */
#include <inttypes.h>

#include "agent/profile/encoder.h"
#include "base/sort.h"
#include "format/text_writer.h"

static void write_method(struct encoder *encoder, uint32_t frame) {
    const struct profile *profile = encoder->profile;
    const struct profile_method *method = profile_method_of(profile, frame);
    text_write_method(&encoder->out, profile_class_name(profile, method->cls),
                      profile_string(profile, method->name));
    text_write_name(&encoder->out, profile_string(profile, method->signature));
}

static int by_calls(const void *a, const void *b) {
    const struct table_row *first = a, *second = b;
    int order = compare_u64(second->counts[COUNT_CALLS], first->counts[COUNT_CALLS]);
    return order ? order : compare_u64(first->key.trace, second->key.trace);
}

static void write_calls(struct encoder *encoder, struct table *table) {
    struct writer *out = &encoder->out;
    writer_printf(out, "count callee caller time\n");
    VEC_SORT(table->rows, by_calls);
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct table_row *row = &table->rows.items[i];
        const struct profile_trace *trace = interner_key(&encoder->profile->traces, row->key.trace);
        writer_printf(out, "%" PRIu64 " ", row->counts[COUNT_CALLS]);
        write_method(encoder, trace->frames[0]);
        writer_printf(out, " ");
        if (profile_depth(encoder->profile, row->key.trace) > 1)
            write_method(encoder, trace->frames[1]);
        else
            writer_printf(out, "<unknown caller>");
        writer_printf(out, " %" PRIu64 "\n", (row->counts[COUNT_NESTED_NS] + 500000) / 1000000);
    }
}

const struct dialect old_dialect = {.tables = {[TALLY_CALLS] = write_calls}};
