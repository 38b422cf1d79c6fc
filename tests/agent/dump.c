/* The edits to a JVM's dump, in which a root holds an array that holds two more. */
#include <sys/mman.h>
#include <unistd.h>

#include "agent/recording.h"
#include "base/os.h"
#include "format/tags.h"

enum { ARRAY_CLASS = 0x100, HOLDER = 0x1000, SAMPLED = 0x2000, OTHER = 0x3000 };
enum { PROGRAMS_HANDLE = 0x500, OUR_HANDLE = 0x508 };

static void write_root(struct writer *out, uint64_t id, uint64_t handle) {
    writer_uint(out, 1, SUB_ROOT_JNI_GLOBAL);
    writer_id(out, id);
    writer_id(out, handle);
}

static void write_array_header(struct writer *out, uint8_t tag, uint64_t id, uint32_t length) {
    writer_uint(out, 1, tag);
    writer_id(out, id);
    writer_uint(out, 4, 1); /* the trace that the JVM gives every object */
    writer_uint(out, 4, length);
}

static void write_objects(struct writer *out) {
    write_root(out, HOLDER, PROGRAMS_HANDLE);
    write_array_header(out, SUB_OBJECT_ARRAY, HOLDER, 2);
    writer_id(out, ARRAY_CLASS);
    writer_id(out, SAMPLED);
    writer_id(out, OTHER);
    for (uint64_t id = SAMPLED; id <= OTHER; id += OTHER - SAMPLED) {
        write_array_header(out, SUB_PRIMITIVE_ARRAY, id, 8);
        writer_uint(out, 1, TYPE_BYTE);
        writer_uint(out, 8, 0);
    }
}

/* Each letter of `plan` writes: '[' and ']' a segment's ends, 'o' the objects, 'm' our marker. */
static struct writer jvm_dump(const char *plan) {
    struct writer out = {.id_size = DUMP_ID_SIZE};
    writer_header(&out, "1.0.2", 0);
    for (; *plan; plan++) {
        if (*plan == '[')
            writer_begin(&out, TAG_HEAP_SEGMENT);
        else if (*plan == ']')
            writer_end(&out);
        else if (*plan == 'o')
            write_objects(&out);
        else
            write_root(&out, SAMPLED, OUR_HANDLE);
    }
    writer_begin(&out, TAG_HEAP_END);
    writer_end(&out);
    return out;
}

static bool open_bytes(struct dump *dump, const uint8_t *bytes, size_t count,
                       struct marker *marker) {
    struct error err = {0};
    int fd = os_nameless_file("/tmp");
    REQUIRE(write(fd, bytes, count) == (ssize_t)count, "cannot write the dump");
    bool ok = dump_open(dump, fd, &err) && dump_find_markers(dump, marker, 1, &err);
    close(fd);
    return ok;
}

/* Returns the serial of the sampled object's trace. */
static uint32_t merge(struct recording *recording, const char *plan) {
    CLEANUP(writer_free) struct writer file = jvm_dump(plan);
    CLEANUP(dump_close) struct dump dump = {.layout = {12, 4, 16, 8}};
    /* From JDK 21 a handle has a tag in its low bits, which the dump lacks. */
    struct marker marker = {OUR_HANDLE | 2,
                            FIRST_TRACE_SERIAL + trace_in(&recording->profile, "leak")};
    ck_assert(open_bytes(&dump, file.bytes.items, file.bytes.count, &marker));
    ck_assert_uint_eq(marker.object_id, SAMPLED);
    report_recording(recording, &dump);
    return marker.trace_serial;
}

static const char *const plans[] = {"[mo]", "[om]", "[m][o]", "[o][m]", "[][o][m][][]"};

TEST_EACH(marker_leaves_a_trace_and_no_root, COUNT_OF(plans)) {
    AUTO_RECORDING struct recording *recording = recording_new("");
    uint32_t trace = merge(recording, plans[_i]);
    AUTO_DB sqlite3 *db = import_recording(recording);
    AUTO_STORE struct store *store = open_store(db);
    ASSERT_ROWS(db, "SELECT object_id FROM root", "4096");
    ck_assert_uint_eq(retained_bytes(db, HOLDER), 3 * 24);
    ck_assert_uint_eq(stored_value(store, COLUMN_TRACE, stored_object(store, SAMPLED).node), trace);
    ck_assert_uint_ne(stored_value(store, COLUMN_TRACE, stored_object(store, OTHER).node), trace);
    ASSERT_ROWS(db, format("SELECT method FROM stack WHERE trace_serial = %u", trace), "App.leak");
}

TEST(text_has_the_same_edits) {
    AUTO_RECORDING struct recording *recording = recording_new("format=a");
    uint32_t trace = merge(recording, "[mo]");
    char *text = NEW_ARRAY(char, 4096);
    FILE *file = fopen(recording->output.name, "r");
    ck_assert(file && fread(text, 1, 4096, file) && fclose(file) == 0);
    ASSERT_CONTAINS(text, "HEAP DUMP BEGIN (3 objects, 72 bytes)");
    ASSERT_CONTAINS(text, format("ARR 2000 (sz=24, trace=%u, nelems=8, elem type=byte[])", trace));
    ASSERT_CONTAINS(text, "\t[1]\t\t3000\n");
    ASSERT_CONTAINS(text, "ROOT 1000 (kind=<JNI global ref>");
    ASSERT_LACKS(text, "ROOT 2000");
}

TEST(dump_that_is_cut_short_is_refused) {
    CLEANUP(writer_free) struct writer file = jvm_dump("[om]");
    for (size_t size = DUMP_HEADER_BYTES + 1; size < file.bytes.count - RECORD_HEADER_BYTES;
         size++) {
        CLEANUP(dump_close) struct dump dump = {0};
        REQUIRE(!open_bytes(&dump, file.bytes.items, size, &(struct marker){OUR_HANDLE}),
                "%zu bytes were accepted", size);
    }
}
