/* Whatever has happened to a database, reading it ends, with rows or with a message. */
#include <unistd.h>

#include "graph.h"
#include "sql/virtual.h"

static const char *const queries[] = {
    "SELECT * FROM object",
    "SELECT * FROM reference",
    "SELECT * FROM root CROSS JOIN object ON id = object_id",
    "SELECT class_id, sum(bytes) FROM object GROUP BY class_id",
    "SELECT * FROM object a CROSS JOIN object b ON b.dominator_id = a.id",
    "SELECT * FROM object CROSS JOIN reference ON to_id = id",
    "SELECT class_name(id), string(id), length_of(id), field(id, 'a.b') FROM object",
    "SELECT * FROM object o, fields(o.id)",
    "SELECT * FROM object o, statics(o.id)",
    "SELECT * FROM object o, elements(o.id)",
    "SELECT * FROM object o, items(o.id)",
    "SELECT * FROM object o, path(o.id)",
    "SELECT * FROM instances('java.lang.Object')",
    "SELECT * FROM Heavy",
    "SELECT * FROM object LEFT JOIN Three ON b = id",
};

static sqlite3 *healthy(void) {
    struct graph graph = graph_random(1, 60);
    AUTO_DUMP struct dump *dump = graph_dump(&graph);
    uint64_t array = dump_object_array(dump, VALUES(dump_string(dump, "text")));
    uint64_t list = DUMP_CLASS(dump, "java/util/ArrayList", "elementData, int size",
                               .statics = {{"ALL", TYPE_OBJECT, array}});
    dump_root(dump, dump_instance(dump, list, VALUES(array, 1)));
    return dump_import(dump);
}

/* How many queries failed, and how many of the others gave other rows than a healthy database. */
struct outcome {
    size_t failed, changed;
};

static int hash_row(void *hash, int count, char **values, char **names UNUSED) {
    for (int i = 0; i < count; i++)
        *(uint64_t *)hash = hash_add_text(*(uint64_t *)hash, values[i] ? values[i] : "NULL");
    return 0;
}

/* The first call of a test, which must be on a healthy database, sets what is expected. */
static struct outcome read_everything(sqlite3 *db) {
    static uint64_t expected[COUNT_OF(queries)];
    struct error err = {0};
    struct objects *objects = virtual_register(db, NULL, &err);
    if (objects && !register_class_tables(objects))
        error_forward(&err, &objects->error);
    if (error_is_set(&err)) {
        REQUIRE(err.kind == ERROR_INPUT && err.message[0], "refused with: %s", err.message);
        return (struct outcome){COUNT_OF(queries)};
    }
    struct outcome outcome = {0};
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        uint64_t hash = 1;
        int status = sqlite3_exec(db, queries[i], hash_row, &hash, NULL);
        REQUIRE(status == SQLITE_OK || status == SQLITE_ERROR || status == SQLITE_CORRUPT, "%s: %s",
                queries[i], sqlite3_errmsg(db));
        REQUIRE(expected[i] || status == SQLITE_OK, "%s: %s", queries[i], sqlite3_errmsg(db));
        expected[i] = expected[i] ? expected[i] : hash;
        outcome.failed += status != SQLITE_OK;
        outcome.changed += status == SQLITE_OK && hash != expected[i];
    }
    return outcome;
}

static sqlite3 *healthy_and_read(void) {
    AUTO_DB sqlite3 *twin = healthy();
    ck_assert_uint_eq(read_everything(twin).failed, 0);
    return healthy();
}

static const char *const edits[] = {
    "DELETE FROM source",
    "DELETE FROM heap",
    "DELETE FROM class",
    "DELETE FROM class WHERE _index % 2",
    "DELETE FROM field WHERE position = 0",
    "DELETE FROM _chunk",
    "DROP TABLE field",
    "UPDATE source SET id_size = 4",
    "UPDATE source SET id_size = 99, dump_bytes = -1",
    "UPDATE source SET version = '1.0', dump_bytes = 700",
    "UPDATE heap SET _nodes = -1, _id_count = -1, reference_count = -1",
    "UPDATE heap SET _nodes = 3, _id_count = 2",
    "UPDATE class SET super_id = id",
    "UPDATE class SET _index = 1",
    "UPDATE class SET _index = _index - 3",
    "UPDATE class SET _index = _index * 1000000000",
    "UPDATE class SET name = ''",
    "UPDATE class SET name = name || '[]'",
    "UPDATE class SET name = 'java.lang.Class'",
    "UPDATE class SET name = 'java.lang.String'",
    "UPDATE class SET name = 'java.util.HashSet'",
    "UPDATE field SET type = 'long', name = NULL",
    "UPDATE field SET type = 'what'",
    "UPDATE field SET type = 'object', name = 'a'",
    "UPDATE _chunk SET key = key + 1000000000",
    "UPDATE _chunk SET data = 5",
};

TEST_EACH(edited_tables, COUNT_OF(edits)) {
    AUTO_DB sqlite3 *db = healthy_and_read();
    query_rows(db, edits[_i]);
    struct outcome outcome = read_everything(db);
    REQUIRE(outcome.failed || outcome.changed, "no query reads what this changes: %s", edits[_i]);
}

/* Its checksum is good, so only the bounds checks are left. */
TEST_EACH(chunk_of_another_column, COLUMN_LIMIT) {
    AUTO_DB sqlite3 *db = healthy_and_read();
    query_rows(db, "CREATE TEMP TABLE good AS SELECT * FROM _chunk");
    size_t noticed = 0;
    for (int other = _i % 3; other < COLUMN_LIMIT; other += 3) {
        query_rows(db, format("UPDATE _chunk SET data = coalesce((SELECT data FROM good WHERE"
                              " key = %d << 40), '') WHERE key = %d << 40",
                              other, _i));
        struct outcome outcome = read_everything(db);
        REQUIRE(other != _i || outcome.failed + outcome.changed == 0,
                "its own chunk reads wrongly");
        noticed += outcome.failed + outcome.changed;
    }
    ck_assert_uint_gt(noticed, 0);
}

TEST_EACH(changed_byte_in_a_chunk_is_noticed, COLUMN_LIMIT) {
    AUTO_DB sqlite3 *db = healthy_and_read();
    const char *where = format("WHERE key = %d << 40", _i);
    ck_assert_int_eq(query_int(db, format("SELECT count(*) FROM _chunk %s", where)), 1);
    query_rows(db, format("UPDATE _chunk SET data = CAST(substr(data, 1, length(data) - 4) ||"
                          " 'oops' AS BLOB) %s",
                          where));
    struct outcome outcome = read_everything(db);
    ck_assert_uint_gt(outcome.failed, 0);
    ck_assert_uint_eq(outcome.changed, 0);
}

TEST_EACH(changed_bytes_in_the_file, 4) {
    AUTO_DB sqlite3 *original = healthy_and_read();
    char *path = format("%s/hprof-test-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    int fd = mkstemp(path);
    query_rows(original, format("VACUUM INTO '%s'", path));
    size_t size = (size_t)lseek(fd, 0, SEEK_END), failed = 0;
    uint8_t *sound = NEW_ARRAY(uint8_t, size), *bytes = NEW_ARRAY(uint8_t, size);
    REQUIRE(size && pread(fd, sound, size, 0) == (ssize_t)size, "cannot read %s", path);
    uint64_t seed = _i;
    for (int round = 0; round < 15; round++) {
        memcpy(bytes, sound, size);
        for (int changes = 0; changes <= round;) { /* most of the file is empty space */
            uint8_t *byte = &bytes[random_below(&seed, size)];
            changes += *byte != 0;
            *byte ^= *byte ? 1 << random_below(&seed, 8) : 0;
        }
        REQUIRE(pwrite(fd, bytes, size, 0) == (ssize_t)size, "cannot write %s", path);
        AUTO_DB sqlite3 *db = NULL;
        sqlite3_open_v2(path, &db, SQLITE_OPEN_READONLY, NULL);
        failed += read_everything(db).failed;
    }
    close(fd);
    unlink(path);
    ck_assert_uint_gt(failed, 0);
}
