#include "agent/recording.h"

#include <sys/stat.h>
#include <unistd.h>

#include "import/import.h"

struct recording *recording_new(const char *options) {
    struct error err = {0};
    struct recording *recording = NEW_ARRAY(struct recording, 1);
    const char *temporary = getenv("TMPDIR");
    recording->folder = mkdtemp(format("%s/hprof-test-XXXXXX", temporary ? temporary : "/tmp"));
    REQUIRE(recording->folder, "cannot make a folder");
    struct agent_options parsed;
    agent_options_parse(format("file=%s/java.hprof,%s", recording->folder, options), &parsed, &err);
    REQUIRE_OK(&err);
    recording->profile.settings =
        (struct profile_settings){.limit_bytes = parsed.limit_mb * 1000000,
                                  .cutoff_billionths = parsed.cutoff_billionths,
                                  .is_text = parsed.format == FORMAT_TEXT,
                                  .depth = parsed.depth,
                                  .has_calls = parsed.cpu == CPU_TIMES,
                                  .is_exact = parsed.cpu == CPU_TIMES,
                                  .has_samples = true,
                                  .has_sites = true,
                                  .has_monitors = true};
    pthread_mutex_init(&recording->lock, NULL);
    recording->output = (struct output){.profile = &recording->profile, .lock = &recording->lock};
    REQUIRE(profile_start(&recording->profile), "out of memory");
    output_open(&recording->output, &parsed, &err);
    REQUIRE_OK(&err);
    return recording;
}

void recording_cleanup(struct recording **recording) {
    output_close(&(*recording)->output);
    profile_free(&(*recording)->profile);
    unlink((*recording)->output.name);
    REQUIRE(rmdir((*recording)->folder) == 0, "a file is left in %s", (*recording)->folder);
}

void flush_recording(struct recording *recording) {
    struct error err = {0};
    REQUIRE(output_flush(&recording->output, &err), "%s", err.message);
}

void report_recording(struct recording *recording, const struct dump *dump) {
    struct error err = {0};
    REQUIRE(output_report(&recording->output, dump, &err), "%s", err.message);
}

uint64_t recording_bytes(const struct recording *recording) {
    struct stat status = {0};
    REQUIRE(stat(recording->output.name, &status) == 0, "the file is gone");
    return status.st_size;
}

sqlite3 *import_recording(const struct recording *recording) {
    struct error err = {0};
    sqlite3 *db =
        import_temporary(recording->output.name, &(struct import_options){.jobs = 1}, &err);
    REQUIRE_OK(&err);
    ASSERT_ROWS(db, "SELECT partial, damage, unknown_records FROM source", "0|NULL|0");
    return db;
}

uint32_t trace_in(struct profile *profile, const char *method) {
    uint32_t frame =
        profile_frame(profile, (struct frame_names){"App", method, "()V", "App.java"}, 7);
    uint32_t trace[] = {NOT_RECORDED, frame};
    return profile_trace(profile, (struct profile_trace *)trace, 1);
}
