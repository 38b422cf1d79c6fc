#include "tools.h"

#include <unistd.h>

#include "exercise.h"
#include "import/validate.h"

sqlite3 *import_sample(struct sample_file file) {
    struct error err = {0};
    sqlite3 *db =
        import_bytes(file.bytes, file.count, (struct import_options){.jobs = 1}, false, &err);
    REQUIRE_OK(&err);
    return db;
}

static sqlite3 *validate(struct sample_file file, const char *repaired) {
    AUTO_MEMORY_FILE struct memory_file input = memory_file_new(file.bytes, file.count);
    struct error err = {0};
    sqlite3 *db = validate_file(input.path, &(struct import_options){0}, repaired, true, &err);
    REQUIRE_OK(&err);
    return db;
}

sqlite3 *validate_sample(struct sample_file file) {
    return validate(file, NULL);
}

struct sample_file repair_sample(struct sample_file file) {
    const char *folder = getenv("TMPDIR");
    char *path = format("%s/hprof-test-%d", folder ? folder : "/tmp", getpid());
    sqlite3_close(validate(file, path));
    struct sample_file copy = sample_at(path);
    unlink(path);
    AUTO_DB sqlite3 *db = validate_sample(copy);
    ASSERT_ROWS(db, "SELECT message FROM finding WHERE severity = 'error'", "");
    return copy;
}

char *errors_of(sqlite3 *db) {
    return query_rows(db, "SELECT code FROM finding WHERE severity = 'error'");
}

char *warnings_of(sqlite3 *db) {
    return query_rows(db, "SELECT code FROM finding WHERE severity != 'note'");
}

int64_t objects_of(sqlite3 *db, const char *class_name) {
    return query_int(
        db, format("SELECT coalesce(sum(objects), 0) FROM class WHERE name = '%s'", class_name));
}

struct sample_file spliced(struct sample_file file, size_t at, size_t removed, const void *added,
                           size_t added_count) {
    REQUIRE(at + removed <= file.count, "%zu is beyond the file", at + removed);
    size_t rest = file.count - at - removed;
    uint8_t *bytes = NEW_ARRAY(uint8_t, at + added_count + rest);
    memcpy(bytes, file.bytes, at);
    memcpy(bytes + at, added, added_count);
    memcpy(bytes + at + added_count, file.bytes + at + removed, rest);
    return (struct sample_file){bytes, at + added_count + rest};
}

struct sample_file replaced(struct sample_file file, const char *from, const char *to) {
    const uint8_t *found = memmem(file.bytes, file.count, from, strlen(from));
    REQUIRE(found, "the sample has no '%s'", from);
    while (found) {
        size_t at = (size_t)(found - file.bytes), next = at + strlen(to);
        file = spliced(file, at, strlen(from), to, strlen(to));
        found = memmem(file.bytes + next, file.count - next, from, strlen(from));
    }
    return file;
}

struct sample_file with_u32(struct sample_file file, size_t at, uint32_t value) {
    return spliced(file, at, 4, (uint8_t[]){value >> 24, value >> 16, value >> 8, value}, 4);
}
