#include "agent/profile/encoder.h"

#include <string.h>

#include "agent/profile/activities.h"

enum { STEP_BYTES = 1 << 20 };

static const char *const states[] = {"running", "blocked", "waiting", "sleeping", "native"};

static const struct dialect *dialect_of(const struct profile_settings *settings) {
    return settings->is_old ? &old_dialect : settings->is_text ? &text_dialect : &binary_dialect;
}

void encoder_start(struct encoder *encoder, struct profile *profile, unsigned id_size) {
    writer_free(&encoder->out);
    *encoder = (struct encoder){
        .profile = profile, .dialect = dialect_of(&profile->settings), .out.id_size = id_size};
    for (struct tally *tally = profile->tallies; tally < profile->tallies + TALLY_LIMIT; tally++) {
        for (size_t i = 0; i < tally->rows.count; i++) {
            tally->rows.items[i].written = 0;
            tally->rows.items[i].changed = true;
        }
    }
    for (size_t i = 0; i < profile->properties.count; i++)
        profile->properties.items[i].changed = profile->properties.items[i].value != NULL;
    profile->moments.written = 0;
    if (encoder->dialect->header)
        encoder->dialect->header(encoder);
}

static void write_lines(struct encoder *encoder, const char *text, size_t size) {
    if (!encoder->dialect->extension)
        return;
    for (const char *end; size && (end = memchr(text, '\n', size)); text = end + 1) {
        encoder->dialect->extension(encoder, (const uint8_t *)text, (size_t)(end - text));
        size -= (size_t)(end - text) + 1;
    }
}

static void add_thread_row(struct extension_lines *lines, const struct profile *profile,
                           uint32_t number) {
    const struct profile_thread *thread = &profile->threads.items[number];
    extension_row(lines, "thread", "ilills", thread_serial(number), thread->java_id,
                  thread->is_virtual, thread->start_ms, thread->end_ms,
                  profile_string(profile, thread->parent_group));
}

/* True if they are all written. */
static bool write_items(struct encoder *encoder, struct extension_lines *lines) {
    const struct profile *profile = encoder->profile;
    const size_t counts[ITEM_LIMIT] = {profile->strings.keys.count,    profile->class_names.count,
                                       profile->frames.keys.count,     profile->threads.count,
                                       profile->traces.keys.count,     profile->ended_threads.count,
                                       profile->unloaded_classes.count};
    for (enum item_kind kind = 0; kind < ITEM_LIMIT; kind++) {
        while (encoder->dialect->items[kind] && encoder->written[kind] < counts[kind]) {
            if (encoder->out.bytes.count >= STEP_BYTES)
                return false;
            uint32_t number = (uint32_t)encoder->written[kind]++;
            if (kind == ITEM_THREAD_END)
                number = profile->ended_threads.items[number];
            if (kind == ITEM_CLASS_UNLOAD)
                number = profile->unloaded_classes.items[number];
            encoder->dialect->items[kind](encoder, number);
            if (kind == ITEM_THREAD_END ||
                (kind == ITEM_THREAD_START && !profile->threads.items[number].end_ms))
                add_thread_row(lines, profile, number);
        }
    }
    return true;
}

static bool gives_increases(enum tally_kind kind) {
    return kind == TALLY_SAMPLES || kind == TALLY_STATES;
}

static struct table_row table_row(const struct tally *tally, enum tally_kind kind, size_t number) {
    const struct tally_row *row = &tally->rows.items[number];
    struct table_row shown = {.key = *(const struct tally_key *)interner_key(&tally->keys, number)};
    memcpy(shown.counts, row->counts, sizeof shown.counts);
    if (gives_increases(kind))
        shown.counts[COUNT_SAMPLES] -= row->written;
    for (int i = COUNT_LIVE_OBJECTS; kind == TALLY_SITES && i <= COUNT_OBJECTS; i += 2)
        shown.counts[i] = whole_objects(shown.counts[i]);
    return shown;
}

static void add_extension_row(struct extension_lines *lines, const struct profile *profile,
                              enum tally_kind kind, const struct table_row *row) {
    unsigned trace = FIRST_TRACE_SERIAL + row->key.trace, detail = row->key.detail;
    const uint64_t *counts = row->counts;
    if (kind == TALLY_STATES)
        extension_row(lines, "state", "iisl", trace, detail & 1, states[detail >> 1], counts[0]);
    else if (kind == TALLY_SITES)
        extension_row(lines, "site", "isllll", trace, profile_class_name(profile, detail),
                      counts[0], counts[1], counts[2], counts[3]);
    else if (kind == TALLY_MONITORS)
        extension_row(lines, "monitor", "isll", trace, profile_class_name(profile, detail),
                      counts[0], counts[1]);
    else if (kind == TALLY_CALLS)
        extension_row(lines, "call", "illl", trace, counts[0], counts[1], counts[2]);
}

/* A row stays if any of its counts is a large enough share. */
static bool is_shown(const struct table *table, const struct table_row *row, double cutoff) {
    for (size_t i = 0; i < COUNT_OF(row->counts); i++)
        if (row->counts[i] && (double)row->counts[i] >= cutoff * (double)table->totals[i])
            return true;
    return false;
}

static void write_tally(struct encoder *encoder, enum tally_kind kind, enum encoding encoding,
                        struct extension_lines *lines) {
    struct profile *profile = encoder->profile;
    struct tally *tally = &profile->tallies[kind];
    struct table table = {0};
    for (size_t i = 0; i < tally->rows.count; i++) {
        struct table_row row = table_row(tally, kind, i);
        for (size_t c = 0; c < COUNT_OF(row.counts); c++)
            table.totals[c] += row.counts[c];
    }
    bool is_report = encoding == ENCODE_REPORT;
    double cutoff = is_report ? profile->settings.cutoff_billionths / 1e9 : 0;
    for (size_t i = 0; i < tally->rows.count; i++) {
        struct table_row row = table_row(tally, kind, i);
        if (!is_shown(&table, &row, cutoff))
            continue;
        (void)VEC_PUSH(table.rows, &encoder->out.error, row);
        if (tally->rows.items[i].changed)
            add_extension_row(lines, profile, kind, &row);
        tally->rows.items[i].changed = false;
        tally->rows.items[i].written = tally->rows.items[i].counts[COUNT_SAMPLES];
    }
    const uint64_t *totals = table.totals;
    if (kind == TALLY_SITES)
        extension_row(lines, "site-total", "llll", totals[0], totals[1], totals[2], totals[3]);
    if (encoder->dialect->tables[kind] &&
        (is_report || (gives_increases(kind) && table.rows.count)))
        encoder->dialect->tables[kind](encoder, &table);
    VEC_FREE(table.rows);
}

static void write_counts(struct encoder *encoder, enum encoding encoding,
                         struct extension_lines *lines) {
    const struct profile_settings *settings = &encoder->profile->settings;
    if (settings->has_monitors)
        write_tally(encoder, TALLY_MONITORS, encoding, lines);
    if (settings->has_sites)
        write_tally(encoder, TALLY_SITES, encoding, lines);
    if (settings->has_calls)
        write_tally(encoder, TALLY_CALLS, encoding, lines);
    if (settings->has_samples) {
        write_tally(encoder, TALLY_STATES, encoding, lines);
        write_tally(encoder, TALLY_SAMPLES, encoding, lines);
    }
}

static void add_activity_row(struct extension_lines *lines, const struct profile *profile,
                             uint32_t number) {
    static const char *const names[] = {"sample", "state", "allocation", "live", "wait", "pause"};
    const struct activity *activity = interner_key(&profile->activities, number);
    const char *name = names[activity->kind];
    unsigned trace = FIRST_TRACE_SERIAL + activity->key.trace, detail = activity->key.detail;
    if (activity->kind == ACTIVITY_PAUSE)
        extension_row(lines, "activity", "isis", number, name, 0, "");
    else if (activity->kind == ACTIVITY_STATE)
        extension_row(lines, "activity", "isisi", number, name, trace, states[detail >> 1],
                      detail & 1);
    else
        extension_row(lines, "activity", "isis", number, name, trace,
                      activity->kind == ACTIVITY_SAMPLE ? activity->frames
                                                        : profile_class_name(profile, detail));
}

/* True if they are all written. The step comes first, so that no reader of a file that is cut takes
 * rows for finer than they are.
 */
static bool write_moments(struct encoder *encoder, struct extension_lines *lines) {
    struct profile *profile = encoder->profile;
    if (encoder->written_step_ms != moments_step_ms(&profile->moments)) {
        encoder->written_step_ms = moments_step_ms(&profile->moments);
        extension_row(lines, "steps", "ll", profile->settings.start_ms, encoder->written_step_ms);
    }
    for (; encoder->written_natives < profile->natives.keys.count; encoder->written_natives++) {
        const char *key = interner_key(&profile->natives, encoder->written_natives);
        extension_row(lines, "native", "iss", (unsigned)encoder->written_natives, key,
                      native_symbol(key));
    }
    while (encoder->written_activities < profile->activities.keys.count)
        add_activity_row(lines, profile, (uint32_t)encoder->written_activities++);
    return moments_write(&profile->moments, lines);
}

static void write_readings(struct encoder *encoder, struct extension_lines *lines) {
    const struct profile *profile = encoder->profile;
    for (size_t i = 0; i < profile->readings.count; i++) {
        const struct reading *reading = &profile->readings.items[i];
        const uint64_t *v = reading->values;
        if (reading->time_ms <= encoder->last_reading_ms)
            continue;
        encoder->last_reading_ms = reading->time_ms;
        extension_row(lines, "system", "lllllllllll", reading->time_ms, v[0], v[1], v[2], v[3],
                      v[4], v[5], v[6], v[7], v[8], reading->longest_pause_ns);
        if (reading->detail)
            write_lines(encoder, reading->detail, strlen(reading->detail));
    }
    if (profile->processes && !encoder->processes_written)
        write_lines(encoder, profile->processes, strlen(profile->processes));
    encoder->processes_written = profile->processes != NULL;
    if (encoder->monitor_dump_count != profile->monitor_dump_count)
        write_lines(encoder, profile->monitor_dump, strlen(profile->monitor_dump));
    encoder->monitor_dump_count = profile->monitor_dump_count;
}

static void write_properties(struct profile *profile, struct extension_lines *lines) {
    for (size_t i = 0; i < profile->properties.count; i++) {
        struct property *property = &profile->properties.items[i];
        if (property->changed)
            extension_row(lines, "property", "ss", property->name, property->value);
        property->changed = false;
    }
}

/* A dump's thread objects are what ties the dumper's threads to ours. */
static void write_thread_objects(const struct profile *profile, struct extension_lines *lines) {
    for (uint32_t i = 0; i < profile->threads.count; i++)
        if (profile->threads.items[i].object_id)
            extension_row(lines, "thread-object", "il", thread_serial(i),
                          profile->threads.items[i].object_id);
}

bool encoder_step(struct encoder *encoder, enum encoding encoding) {
    CLEANUP(extension_lines_free) struct extension_lines lines = {0};
    bool is_last = write_items(encoder, &lines) &&
                   (encoding == ENCODE_NAMES || write_moments(encoder, &lines));
    CLEANUP(writer_free) struct writer tables = {.id_size = encoder->out.id_size};
    if (is_last && encoding != ENCODE_NAMES) {
        write_readings(encoder, &lines);
        /* The tables go last, where people who read a text file look for them. */
        struct writer items = encoder->out;
        encoder->out = tables;
        write_counts(encoder, encoding, &lines);
        tables = encoder->out;
        encoder->out = items;
    }
    if (is_last)
        write_properties(encoder->profile, &lines);
    if (is_last && encoding == ENCODE_REPORT)
        write_thread_objects(encoder->profile, &lines);
    write_lines(encoder, (const char *)lines.text.bytes.items, lines.text.bytes.count);
    writer_bytes(&encoder->out, tables.bytes.items, tables.bytes.count);
    error_forward(&encoder->out.error, &lines.text.error);
    error_forward(&encoder->out.error, &tables.error);
    return !is_last && !error_is_set(&encoder->out.error);
}
