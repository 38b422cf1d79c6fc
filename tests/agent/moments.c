/* Times, native frames and frame kinds, from the agent's calls to the reports. */
#include "agent/recording.h"
#include "questions.h"

static struct sampled_frame java(struct profile *profile, const char *method,
                                 enum frame_kind kind) {
    return (struct sampled_frame){
        profile_frame(profile, (struct frame_names){"App", method, "()V", "App.java"}, 7), kind,
        true};
}

static struct sampled_frame native(struct profile *profile, const char *library,
                                   const char *symbol) {
    return (struct sampled_frame){profile_native_frame(profile, library, symbol), FRAME_NATIVE};
}

#define ADD_STACK(profile, time_ms, samples, ...)                                                  \
    profile_add_stack(profile, NOT_RECORDED, (struct sampled_frame[]){__VA_ARGS__},                \
                      COUNT_OF(((struct sampled_frame[]){__VA_ARGS__})), time_ms, samples)

static uint32_t row_in(struct profile *profile, enum tally_kind kind, const char *method,
                       const char *cls) {
    return profile_row(profile, kind,
                       (struct tally_key){trace_in(profile, method), profile_class(profile, cls)});
}

/* Four seconds, starting at 2026-01-01T10:00:00Z. */
static void record_story(struct recording *recording) {
    struct profile *p = &recording->profile;
    p->settings.start_ms = 1767261600000;
    struct sampled_frame main = java(p, "main", FRAME_INTERPRETED),
                         gc = {profile_marker(p, "<gc>", ""), .is_java = true};
    ADD_STACK(p, 100, 3, java(p, "parse", FRAME_INTERPRETED), main);
    ADD_STACK(p, 1100, 5, java(p, "parse", FRAME_COMPILED), main);
    uint32_t cache = row_in(p, TALLY_SITES, "fill", "[J");
    profile_add_objects(p, cache, false, 1200, 800, 2 * OBJECT_UNIT);
    profile_add_objects(p, cache, true, 1200, 800, 2 * OBJECT_UNIT);
    flush_recording(recording);
    ADD_STACK(p, 2100, 4, native(p, "libz.so.1", "inflate_fast"), native(p, "libz.so.1", ""),
              java(p, "inflate", FRAME_NATIVE), native(p, "", "call_stub"), main);
    ADD_STACK(p, 2500, 2, native(p, "libjvm.so", "Task<a, b>::work"), gc);
    ADD_STACK(p, 3990, 1, java(p, "parse", FRAME_INLINED), main);
    profile_add_objects(p, cache, true, 1200, -400, -OBJECT_UNIT);
    profile_add_objects(p, cache, false, 3000, 400, OBJECT_UNIT);
    profile_add_wait(p, row_in(p, TALLY_MONITORS, "enter", "a/Lock"), 1500000, 3250000, 1);
    profile_add_pause(p, 2995000, 3020000, 1);
    flush_recording(recording);
}

static sqlite3 *import_story(void) {
    AUTO_RECORDING struct recording *recording = recording_new("");
    record_story(recording);
    return import_recording(recording);
}

static void assert_story(sqlite3 *db) {
    ASSERT_ROWS(db, "SELECT message FROM finding WHERE severity != 'note'", "");
    ASSERT_ANSWER(
        db, "timeline step=1s",
        "start_ms samples jvm_samples gc_pause_ns allocated_bytes waited_ns method",
        "0|3|0|0|0|0|App.parse;1000|5|0|0|800|500000000|App.parse;"
        "2000|6|2|5000000|0|1000000000|App.inflate;3000|1|0|20000000|400|250000000|App.parse");
    ASSERT_ANSWER(db, "methods from=1s until=2,2s", "method self total",
                  "App.parse|5|5;App.inflate|4|4;App.main|0|9");
    ASSERT_ANSWER(db, "methods top=3", "method self", "App.parse|9;App.inflate|4;<gc>|2");
    ASSERT_ANSWER(db, "methods top=1", "self_kinds",
                  "{\"interpreted\":3,\"compiled\":5,\"inlined\":1}");
    ASSERT_ANSWER(db, "sites until=2s",
                  "class live_bytes live_objects allocated_bytes allocated_objects",
                  "long[]|400|1|800|2");
    ASSERT_ANSWER(db, "sites from=2s", "live_bytes allocated_bytes", "0|400");
    ASSERT_ANSWER(db, "monitors from=2s until=2.5s", "class waits waited_ns", "a.Lock|0|500000000");
    ASSERT_ANSWER(
        db, "cpu native from=2s until=3s", "samples frames frame_kinds",
        "4|[\"inflate_fast(libz.so.1)\",\"[libz.so.1](libz.so.1)\",\"App.inflate(App.java:7)\","
        "\"call_stub(JVM stub)\",\"App.main(App.java:7)\"]|"
        "[\"native\",\"native\",\"native\",\"native\",\"interpreted\"];"
        "2|[\"Task<a, b>::work(libjvm.so)\",\"<gc>\"]|[\"native\",\"unknown\"]");
    ASSERT_ANSWER(db, "summary", "samples gc_samples allocated_bytes", "15|2|1200");
}

TEST_EACH(times_and_native_frames_survive_every_way_of_writing, 4) {
    AUTO_RECORDING struct recording *recording = recording_new(_i & 1 ? "format=a" : "");
    record_story(recording);
    if (_i & 2)
        report_recording(recording, NULL);
    AUTO_DB sqlite3 *db = import_recording(recording);
    assert_story(db);
    AUTO_DB sqlite3 *again = import_text(export_as(db, "text", ""));
    assert_story(again);
    if (_i & 1)
        return;
    AUTO_DB sqlite3 *repaired = import_repaired_file(recording->output.name);
    assert_story(repaired);
}

TEST(call_trees_flames_and_sql_have_the_kinds) {
    AUTO_DB sqlite3 *db = import_story();
    ASSERT_ANSWER(
        db, "call-tree=all inverted", "name frame_kinds",
        "App.parse|{\"interpreted\":3,\"compiled\":5,\"inlined\":1};App.inflate|{\"native\":4};<gc>|null");
    ASSERT_ANSWER(db, "call-tree=all focus=inflate native from=2s", "name total frame_kinds",
                  "App.inflate|4|{\"native\":4}");
    ASSERT_ANSWER(db, "callers=inflate_fast native", "caller samples", "[libz.so.1]|4");
    ASSERT_ROWS(
        db, "SELECT kind, is_java, sum(samples) FROM sample_frame WHERE depth = 0 GROUP BY 1, 2",
        "compiled|1|5;inlined|1|1;interpreted|1|3;native|0|6");
    ASSERT_CONTAINS(answer(db, "methods until=2s", "html"),
                    "\"frameKinds\":[0,0,0,0,8,0,0,0,3,5,0,0]");
}

TEST(exports_follow_the_scope) {
    AUTO_DB sqlite3 *db = import_story();
    ck_assert_str_eq(export_as(db, "collapsed", "from=2s until=2.2s native"),
                     "App.main;call_stub;App.inflate;[libz.so.1];inflate_fast 4\n");
    ASSERT_CONTAINS(export_as(db, "collapsed", "from=3s until=3.5s"),
                    "refused: the profile 'cpu' has nothing in that range");
    AUTO_DB sqlite3 *part = import_text(export_as(db, "text", "from=1s until=2s"));
    ASSERT_ANSWER(part, "timeline step=500ms", "start_ms samples", "1000|5;1500|0");
    ASSERT_CONTAINS(answer(part, "summary", "text"), "1s to 2s");
}

static const char *const times[][2] = {
    {"from=1", "12"},
    {"from=1100ms until=1.11s", "5"},
    {"from=0m1,5s", "7"},
    {"until=1000000us", "3"},
    {"from=-1.6s", "3"},
    {"from=10:00:02Z", "7"},
    {"from=12:00:02,2 until=12:01", "3"},
    {"from=2026-01-01T11:00:01+01:00 until=2026-01-01T12:00:02", "5"},
    {"from=09:59Z until=1h", "15"},
    {"until=10:00:02", "local unless Z"},
    {"from=5s", "which runs from 0s to 3.991s"},
    {"from=2s until=1s", "--from 2s is not before --until 1s"},
    {"from=soon", "such as 3.5s"},
    {"until=1s2", "such as 3.5s"},
    {"until=25:00", "such as 3.5s"},
};

TEST_EACH(a_time_may_be_spelled_in_many_ways, COUNT_OF(times)) {
    setenv("TZ", "EET-2", true);
    AUTO_DB sqlite3 *db = import_story();
    const char *found = answer_rows(db, format("summary %s", times[_i][0]), "samples");
    if (strchr(times[_i][1], ' '))
        ASSERT_CONTAINS(found, times[_i][1]);
    else
        ck_assert_str_eq(found, times[_i][1]);
    ASSERT_ANSWER(db, "summary", "samples", "15");
}

TEST(what_has_no_time_is_refused_and_a_coarse_range_says_so) {
    AUTO_DB sqlite3 *db = import_story();
    ASSERT_CONTAINS(answer_rows(db, "methods histogram from=1s", ""),
                    "do not apply to --histogram");
    ASSERT_CONTAINS(answer_rows(db, "times from=1s", ""), "cpu=times counts calls without");
    ASSERT_CONTAINS(answer_rows(db, "sites native", ""), "--native does not apply");
    ASSERT_CONTAINS(answer_rows(db, "timeline step=15ms", ""), "steps of 0.01s");
    ASSERT_CONTAINS(answer(db, "methods from=1.105s until=2s", "json"), "coarse-range");
    ASSERT_LACKS(answer(db, "methods from=1.1s until=2s", "json"), "coarse-range");
    ASSERT_CONTAINS(answer(db, "methods from=3s until=3.5s", "text"),
                    "Nothing of this kind was recorded");
    ASSERT_ANSWER(db, "call-tree=all from=3s until=3.5s", "name", "");
    AUTO_DB sqlite3 *old = import_text(
        "JAVA PROFILE 1.0.1, created Tue Nov 14 23:13:20 2023\nTRACE 1:\n\tA.b(A.java:1)\n"
        "CPU SAMPLES BEGIN (total = 5)\n1 100.00% 100.00% 5 1 A.b\nCPU SAMPLES END\n");
    ASSERT_CONTAINS(answer_rows(old, "methods from=1s", ""), "does not say when things happened");
    ASSERT_CONTAINS(answer(old, "methods native", "json"), "no-native-frames");
}

TEST(wall_samples_keep_their_states_over_time) {
    AUTO_RECORDING struct recording *recording = recording_new("");
    struct profile *profile = &recording->profile;
    profile_set(profile, "cpu", "wall");
    for (uint64_t ms = 0; ms < 200; ms += 10) {
        uint32_t idle = trace_in(profile, "idle"), busy = trace_in(profile, "busy");
        profile_add_trace(profile, idle, ms, 9);
        profile_add_state(profile, (struct tally_key){idle, STATE_WAITING << 1}, ms, 9);
        profile_add_trace(profile, busy, ms, 1);
        profile_add_state(
            profile, (struct tally_key){busy, (ms < 150 ? STATE_RUNNING : STATE_BLOCKED) << 1 | 1},
            ms, 1);
    }
    flush_recording(recording);
    AUTO_DB sqlite3 *db = import_recording(recording);
    ASSERT_ANSWER(db, "states from=0.1s",
                  "method event_running_leaf event_suspended_leaf other_suspended_leaf",
                  "App.busy|5|5|0;App.idle|0|0|90");
    ASSERT_ANSWER(db, "timeline step=100ms", "samples running_samples method",
                  "100|10|App.busy;100|5|App.busy");
}

/* The last run is a file that cannot be rewritten, as a pipe or a socket. */
TEST_EACH(steps_grow_to_stay_within_the_limit_and_no_count_is_lost, 3) {
    enum { SECONDS = 1200, STACKS = 300, EACH = 3 };
    AUTO_RECORDING struct recording *recording =
        recording_new(_i == 1 ? "maxsize=1,format=a" : "maxsize=1");
    struct profile *profile = &recording->profile;
    recording->output.can_rewrite = _i != 2;
    uint64_t seed = 1;
    uint32_t site = row_in(profile, TALLY_SITES, "fill", "[J"),
             lock = row_in(profile, TALLY_MONITORS, "enter", "Lock");
    for (uint64_t ms = 0; ms < SECONDS * 1000; ms += 10) {
        char name[32];
        snprintf(name, sizeof name, "m%u", random_below(&seed, STACKS));
        ADD_STACK(profile, ms, EACH, java(profile, ms < 600000 ? name : "late", FRAME_COMPILED));
        profile_add_objects(profile, site, false, ms, 1000, OBJECT_UNIT / 4);
        profile_add_wait(profile, lock, ms * 1000 + 7000, ms * 1000 + 9000, 1);
        profile_add_pause(profile, ms * 1000, ms * 1000 + 100, 1);
        if (ms % 5000 == 0)
            flush_recording(recording);
    }
    report_recording(recording, NULL);
    if (_i != 2)
        ck_assert_uint_lt(recording_bytes(recording), 350000);
    AUTO_DB sqlite3 *db = import_recording(recording);
    ck_assert_int_gt(query_int(db, "SELECT step_ms FROM recording"), 100);
    ck_assert_int_le(query_int(db, "SELECT step_ms FROM recording"), 30000);
    ASSERT_ROWS(
        db,
        "SELECT kind, sum(m.count), sum(m.amount) FROM moment AS m JOIN activity ON id = activity_id GROUP BY 1",
        "allocation|30000|120000000;pause|120000|12000000000;sample|360000|0;wait|120000|240000000000");
    ASSERT_ANSWER(db, "methods from=10m until=11m", "method self", "App.late|18000");
    ASSERT_CONTAINS(answer(db, "methods from=10m until=600.05s", "text"),
                    "so the range was widened");
}

TEST(details_give_way_at_the_limit_and_that_is_said) {
    AUTO_RECORDING struct recording *recording = recording_new("maxsize=1");
    struct profile *p = &recording->profile;
    for (int i = 0; i < 30000; i++) {
        char name[32];
        snprintf(name, sizeof name, "function%d", i);
        ADD_STACK(p, i, 1, native(p, "libx.so", name), native(p, "libx.so", "caller"),
                  java(p, name + 8, FRAME_NATIVE), java(p, "a", FRAME_INLINED),
                  java(p, "b", FRAME_COMPILED), java(p, "main", FRAME_INTERPRETED));
    }
    profile_set(p, "undetailed_samples", "%" PRIu64, p->undetailed_samples);
    report_recording(recording, NULL);
    ck_assert_uint_lt(recording_bytes(recording), 1000000);
    AUTO_DB sqlite3 *db = import_recording(recording);
    ASSERT_ANSWER(db, "summary native", "samples", "30000");
    ASSERT_ANSWER(db, "summary native from=0s", "samples", "30000");
    ASSERT_ROWS(db, "SELECT DISTINCT kind FROM sample_frame WHERE method GLOB '<limit>*'",
                "unknown");
    ASSERT_CONTAINS(answer(db, "methods native", "text"), "samples lack some native frames");
}

TEST(kinds_and_native_frames_follow_a_mapping) {
    AUTO_RECORDING struct recording *recording = recording_new("");
    struct profile *p = &recording->profile;
    struct sampled_frame inlines = {
        profile_frame(p, (struct frame_names){"a/a", "a", "()J", ""}, 6), FRAME_COMPILED, true};
    ADD_STACK(p, 0, 1, native(p, "", "stub"), inlines, native(p, "", "adapter"),
              java(p, "main", FRAME_INTERPRETED));
    profile_add_objects(p, row_in(p, TALLY_SITES, "fill", "a/b"), false, 0, 16, OBJECT_UNIT);
    flush_recording(recording);
    AUTO_DB sqlite3 *db = import_mapped_file(recording->output.name, "testdata/samples/shop.map");
    ASSERT_ROWS(
        db, "SELECT method, kind FROM sample_frame ORDER BY depth",
        "stub|native;com.shop.Item.price|inlined;com.shop.Cart.sum|inlined;com.shop.Cart.total|compiled;adapter|native;App.main|interpreted");
    ASSERT_ANSWER(db, "sites from=0s", "class allocated_bytes", "com.shop.Item|16");
}

static const char *const bad_rows[] = {"steps;1,0",
                                       "steps;1",
                                       "steps;1,10,5,5",
                                       "native;x,a,b",
                                       "native;9",
                                       "activity;90,sample,300000001,x77",
                                       "activity;90,sample,300000001,c?",
                                       "activity;0,sample,1,c",
                                       "activity;90,wait",
                                       "at;5,90",
                                       "at;5,0:-1",
                                       "at;5,0:1:2:3",
                                       "at;5,0//",
                                       "at;5",
                                       "at;99999999999999999999,0",
                                       "at;5,0:99999999999999999999",
                                       "monitor;1,Lock,many,2",
                                       "site;1"};

TEST_EACH(a_bad_row_is_a_finding_and_the_rest_holds, COUNT_OF(bad_rows)) {
    AUTO_RECORDING struct recording *recording = recording_new("format=a");
    record_story(recording);
    const char *file =
        format("%sHPROF-TOOLKIT 1 %s\n", text_of_file(recording->output.name), bad_rows[_i]);
    AUTO_DB sqlite3 *validated = validate_text(file);
    AUTO_DB sqlite3 *db = import_text(file);
    ASSERT_ROWS(validated, "SELECT code FROM finding WHERE severity != 'note'",
                "extension-row-malformed");
    ASSERT_ROWS(db, "SELECT code, count FROM finding WHERE severity != 'note'",
                "extension-row-malformed|1");
    ASSERT_ANSWER(db, "methods native from=1s top=1", "method self", "App.parse|6");
    ASSERT_CONTAINS(answer(db, "timeline cpu summary native", "html"), "App.parse");
}
