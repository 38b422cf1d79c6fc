/* The dump builder's records, and the way to the importer. */
#include "dump.h"

#include <unistd.h>

#include "report/results.h"

struct dump *dump_new_empty(const char *version, unsigned id_size) {
    struct dump *dump = keep(malloc(sizeof *dump));
    *dump = (struct dump){
        .file.id_size = id_size, .heap.id_size = id_size, .next_id = 0x10000, .id_step = 4104};
    writer_header(&dump->file, version, 1700000000000);
    return dump;
}

struct dump *dump_new(unsigned id_size) {
    struct dump *dump = dump_new_empty("1.0.2", id_size);
    DUMP_CLASS(dump, "java/lang/Object");
    DUMP_CLASS(dump, "java/lang/Class");
    return dump;
}

void dump_cleanup(struct dump **dump) {
    writer_free(&(*dump)->file);
    writer_free(&(*dump)->heap);
    VEC_FREE((*dump)->classes);
}

static void write_values(struct writer *writer, const char *widths, const uint64_t *values,
                         size_t count) {
    REQUIRE(strlen(widths) == count, "%zu values do not fit '%s'", count, widths);
    for (size_t i = 0; i < count; i++)
        writer_uint(writer, widths[i] == 'i' ? writer->id_size : widths[i] - '0' + 0u, values[i]);
}

void dump_record(struct dump *dump, uint8_t tag, const char *widths, const uint64_t *values,
                 size_t count) {
    writer_begin(&dump->file, tag);
    write_values(&dump->file, widths, values, count);
    writer_end(&dump->file);
}

void dump_sub_record(struct dump *dump, uint8_t tag, const char *widths, const uint64_t *values,
                     size_t count) {
    writer_uint(&dump->heap, 1, tag);
    write_values(&dump->heap, widths, values, count);
}

uint64_t dump_utf8(struct dump *dump, const char *text) {
    writer_begin(&dump->file, TAG_UTF8);
    writer_id(&dump->file, ++dump->last_serial);
    writer_bytes(&dump->file, text, strlen(text));
    writer_end(&dump->file);
    return dump->last_serial;
}

void dump_flush_heap(struct dump *dump, uint8_t tag) {
    REQUIRE_OK(&dump->heap.error);
    writer_begin(&dump->file, tag);
    writer_bytes(&dump->file, dump->heap.bytes.items, dump->heap.bytes.count);
    writer_end(&dump->file);
    dump->heap.bytes.count = 0;
    dump->in_segments = tag == TAG_HEAP_SEGMENT;
}

void dump_end_heap(struct dump *dump) {
    if (dump->heap.bytes.count)
        dump_flush_heap(dump, TAG_HEAP_SEGMENT);
    if (dump->in_segments)
        dump_record(dump, TAG_HEAP_END, "", NULL, 0);
    dump->in_segments = false;
}

const byte_vec *dump_bytes(struct dump *dump) {
    dump_end_heap(dump);
    REQUIRE_OK(&dump->file.error);
    return &dump->file.bytes;
}

sqlite3 *import_bytes(const void *bytes, size_t count, struct import_options options, bool quick,
                      struct error *err) {
    const char *folder = getenv("TMPDIR");
    char *path = format("%s/hprof-test-XXXXXX", folder ? folder : "/tmp");
    int fd = mkstemp(path);
    REQUIRE(fd >= 0 && write(fd, bytes, count) == (ssize_t)count && close(fd) == 0,
            "cannot write %s", path);
    options.is_quick = quick;
    options.add_results = results_store;
    sqlite3 *db = import_temporary(path, &options, err);
    unlink(path);
    return db;
}

sqlite3 *dump_import_with(struct dump *dump, struct import_options options) {
    struct error err = {0};
    const byte_vec *bytes = dump_bytes(dump);
    sqlite3 *db = import_bytes(bytes->items, bytes->count, options, false, &err);
    REQUIRE_OK(&err);
    ASSERT_ROWS(db, "SELECT partial, damage FROM source", "0|NULL");
    return db;
}

sqlite3 *dump_import(struct dump *dump) {
    return dump_import_with(dump, (struct import_options){.jobs = 1});
}
