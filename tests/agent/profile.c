/* What goes into a profile must come out of the real importer. */
#include "agent/recording.h"

#define LEAF " JOIN stack USING (trace_serial) WHERE depth = 0 "

static void add_samples(struct profile *profile, uint32_t trace, uint64_t samples) {
    profile_add_trace(profile, trace, 0, samples);
}

static uint64_t *counts_of(struct profile *profile, enum tally_kind kind, uint32_t trace,
                           const char *cls) {
    struct tally_key key = {trace, profile_class(profile, cls)};
    return profile_counts(profile, kind, profile_row(profile, kind, key));
}

static void add_of_each(struct profile *profile, uint64_t amount) {
    uint32_t trace = trace_in(profile, "run");
    add_samples(profile, trace, amount);
    profile_add_state(profile, (struct tally_key){trace, STATE_BLOCKED << 1 | 1}, 0, amount);
    uint64_t *site = counts_of(profile, TALLY_SITES, trace, "[J");
    site[COUNT_LIVE_BYTES] += 8 * amount;
    site[COUNT_LIVE_OBJECTS] += OBJECT_UNIT * amount;
    site[COUNT_BYTES] += 16 * amount;
    site[COUNT_OBJECTS] += 2 * OBJECT_UNIT * amount;
    uint64_t *monitor = counts_of(profile, TALLY_MONITORS, trace, "a/Lock");
    monitor[COUNT_WAITS] += amount;
    monitor[COUNT_WAITED_NS] += 1000 * amount;
}

static void assert_each(const struct recording *recording, uint64_t amount) {
    AUTO_DB sqlite3 *db = import_recording(recording);
    ASSERT_ROWS(db, "SELECT text, samples FROM sample" LEAF,
                format("App.run(App.java:7)|%" PRIu64, amount));
    ASSERT_ROWS(db, "SELECT is_event_thread, state, samples FROM sample_state",
                format("1|blocked|%" PRIu64, amount));
    const char *sites = format("%" PRIu64 "|%" PRIu64 "|%" PRIu64 "|%" PRIu64, 8 * amount, amount,
                               16 * amount, 2 * amount);
    ASSERT_ROWS(db,
                "SELECT live_bytes, live_objects, allocated_bytes, allocated_objects FROM site"
                " WHERE class_name = 'long[]'",
                sites);
    ASSERT_ROWS(db, "SELECT * FROM site_total", sites);
    ASSERT_ROWS(db, "SELECT class_name, waits, waited_ns FROM monitor",
                format("a.Lock|%" PRIu64 "|%" PRIu64, amount, 1000 * amount));
}

/* The second run is beyond 32 bits. */
TEST_EACH(counts_add_up_over_flushes_and_reports, 2) {
    AUTO_RECORDING struct recording *recording = recording_new("");
    uint64_t amount = _i ? 5000000000 : 3;
    for (uint64_t round = 1; round <= 6; round++) {
        add_of_each(&recording->profile, amount);
        if (round % 3)
            flush_recording(recording);
        else
            report_recording(recording, NULL);
        assert_each(recording, round * amount);
    }
}

static char *tables_of(const char *options) {
    AUTO_RECORDING struct recording *recording = recording_new(options);
    struct profile_thread thread = {.name = "a \"b\", é", .java_id = 9, .start_ms = 5};
    profile_start_thread(&recording->profile, &thread, "inner", "outer");
    for (int round = 1; round <= 3; round++) {
        add_of_each(&recording->profile, 5000000000);
        add_samples(&recording->profile, trace_in(&recording->profile, "<init>"), round);
        flush_recording(recording);
        report_recording(recording, NULL);
    }
    AUTO_DB sqlite3 *db = import_recording(recording);
    ASSERT_ROWS(db, "SELECT message FROM finding WHERE severity != 'note'", "");
    const char *tables[] = {
        "(SELECT serial, name, group_name, parent_group_name, started_ms FROM thread)",
        "stack",
        "sample",
        "sample_state",
        "site_total",
        "monitor",
        "property",
        "(SELECT class_name, trace_serial, live_bytes, allocated_objects FROM site)"};
    char *rows = "";
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        rows = format("%s\n%s", rows, query_rows(db, format("SELECT * FROM %s", tables[i])));
    return rows;
}

TEST(text_and_binary_give_the_same_tables) {
    const char *binary = tables_of("format=b,monitor=y");
    ASSERT_CONTAINS(binary, "15000000000");
    ck_assert_str_eq(tables_of("format=a,monitor=y"), binary);
}

TEST(threads_classes_and_properties_come_back) {
    AUTO_RECORDING struct recording *recording = recording_new("");
    struct profile *profile = &recording->profile;
    struct profile_thread thread = {
        .name = "first", .is_virtual = true, .java_id = 9, .start_ms = 5};
    uint32_t number = profile_start_thread(profile, &thread, "inner", "out;er");
    uint32_t cls = profile_load_class(profile, "a/Guest");
    profile_load_class(profile, "a/Guest");
    profile_set(profile, "fact", "old");
    flush_recording(recording);
    profile_end_thread(profile, number, 8);
    profile_unload_class(profile, cls);
    profile_set(profile, "fact", "new, é");
    flush_recording(recording);
    AUTO_DB sqlite3 *db = import_recording(recording);
    ASSERT_ROWS(db,
                "SELECT name, group_name, parent_group_name, java_id, is_virtual, started_ms,"
                " ended_ms, ended FROM thread",
                "first|inner|out;er|9|1|5|8|1");
    ASSERT_ROWS(db, "SELECT unloaded FROM class WHERE name = 'a.Guest' ORDER BY 1", "0;1");
    ASSERT_ROWS(db, "SELECT * FROM property", "fact|new, é");
}

TEST(cutoff_leaves_rows_out_but_not_their_totals) {
    AUTO_RECORDING struct recording *recording = recording_new("cutoff=0.1");
    struct profile *profile = &recording->profile;
    add_of_each(profile, 100);
    add_samples(profile, trace_in(profile, "rare"), 1);
    counts_of(profile, TALLY_SITES, trace_in(profile, "rare"), "[B")[COUNT_BYTES] = 16;
    report_recording(recording, NULL);
    AUTO_DB sqlite3 *db = import_recording(recording);
    ASSERT_ROWS(db, "SELECT method FROM sample" LEAF, "App.run");
    ASSERT_ROWS(db, "SELECT class_name, (SELECT allocated_bytes FROM site_total) FROM site",
                "long[]|1616");
}

TEST(at_the_limit_nothing_grows_and_no_sample_is_lost) {
    AUTO_RECORDING struct recording *recording = recording_new("maxsize=1");
    struct profile *profile = &recording->profile;
    for (int i = 0; i < 50000; i++) {
        char name[32];
        snprintf(name, sizeof name, "generated%d", i);
        add_samples(profile, trace_in(profile, name), 1);
        profile_unload_class(profile, profile_load_class(profile, name));
        profile_end_thread(
            profile, profile_start_thread(profile, &(struct profile_thread){name}, name, ""), 1);
    }
    report_recording(recording, NULL);
    ck_assert_uint_le(recording_bytes(recording), 1000000);
    AUTO_DB sqlite3 *db = import_recording(recording);
    ASSERT_ROWS(db, "SELECT sum(samples) FROM sample", "50000");
    ASSERT_ROWS(db, "SELECT method FROM sample" LEAF "ORDER BY samples DESC LIMIT 1",
                "<limit>.reached");
    ck_assert_int_eq(query_int(db, "SELECT count(*) FROM thread") + profile->unrecorded_threads,
                     50000);
    ck_assert_int_eq(query_int(db, "SELECT sum(unloaded) FROM class") + profile->unrecorded_classes,
                     50000);
}

enum { DEPTH = 60, FRAMES = 5000, HOUR = 3600, FLUSH_SECONDS = 5, SAMPLES_A_SECOND = 200 };

/* The seed decides the stack. */
static uint32_t random_trace(struct profile *profile, const uint32_t *frames, uint64_t seed) {
    uint32_t trace[DEPTH + 2] = {NOT_RECORDED};
    for (size_t i = 1; i <= DEPTH; i++)
        trace[i] = frames[random_below(&seed, FRAMES)];
    return profile_trace(profile, (struct profile_trace *)trace, DEPTH);
}

/* Of a machine with 64 CPUs. */
static bool add_reading(struct profile *profile, uint64_t second) {
    struct extension_lines lines = {0};
    uint64_t ms = 1700000000000 + 1000 * second;
    for (unsigned cpu = 0; cpu < 64; cpu++)
        extension_row(&lines, "cpu", "lill", ms, cpu, 100000000 + second, 200000000 + second);
    char *detail = strndup((char *)lines.text.bytes.items, lines.text.bytes.count);
    extension_lines_free(&lines);
    return profile_add_reading(profile, (struct reading){ms, {second}, second == 101, detail});
}

static const struct {
    const char *options;
    uint32_t stacks;
} hours[] = {{"", 3000}, {"", UINT32_MAX}, {"format=a", UINT32_MAX}};

TEST_EACH(an_hour_stays_under_20_mb, COUNT_OF(hours)) {
    AUTO_RECORDING struct recording *recording = recording_new(hours[_i].options);
    struct profile *profile = &recording->profile;
    uint32_t frames[FRAMES];
    for (int i = 0; i < FRAMES; i++)
        frames[i] = profile_frame(
            profile,
            (struct frame_names){format("com/example/shop/orders/Service%d", i / 10),
                                 "handleRequest", "()V", format("Service%d.java", i / 10)},
            i);
    uint64_t seed = 0;
    for (uint64_t second = 1, period = 1; second <= HOUR; second++) {
        for (int i = 0; i < SAMPLES_A_SECOND; i++) {
            uint32_t trace = random_trace(profile, frames, random_below(&seed, hours[_i].stacks));
            add_samples(profile, trace, 1);
            if (i % 4 == 0)
                counts_of(profile, TALLY_SITES, trace, "java/lang/String")[COUNT_BYTES] += 524288;
        }
        if (second % period == 0 && add_reading(profile, second))
            period *= 2;
        if (second % FLUSH_SECONDS == 0)
            flush_recording(recording);
        REQUIRE(recording_bytes(recording) < 20000000, "too large after %" PRIu64 " s", second);
    }
    ck_assert((profile->shortened_stacks > 0) == (hours[_i].stacks == UINT32_MAX));
    AUTO_DB sqlite3 *db = import_recording(recording);
    ck_assert_int_eq(query_int(db, "SELECT sum(samples) FROM sample"), HOUR * SAMPLES_A_SECOND);
    ck_assert_int_eq(query_int(db, "SELECT sum(allocated_bytes) FROM site"),
                     HOUR * SAMPLES_A_SECOND / 4 * 524288LL);
    ASSERT_ROWS(
        db,
        "SELECT min(jvm_user_ns), max(jvm_user_ns) > 3500, max(longest_gc_pause_ns) FROM system_reading",
        "1|1|1");
}

TEST(a_flush_appends_only_what_changed) {
    AUTO_RECORDING struct recording *recording = recording_new("");
    struct profile *profile = &recording->profile;
    for (int i = 0; i < 1000; i++)
        add_samples(profile, trace_in(profile, format("method%d", i)), 1);
    flush_recording(recording);
    uint64_t before = recording_bytes(recording);
    add_samples(profile, trace_in(profile, "method5"), 1);
    flush_recording(recording);
    ck_assert_uint_lt(recording_bytes(recording) - before, 150);
}
