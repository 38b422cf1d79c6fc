/* The dump builder's threads, traces, samples and sites. */
#include "dump.h"

enum { MAX_FRAMES = 64, LINE = 7, SITE_VALUES = 7 };

uint32_t dump_start_thread(struct dump *dump, const char *name) {
    uint64_t name_id = dump_utf8(dump, name), group_id = dump_utf8(dump, "main");
    uint32_t serial = ++dump->last_serial;
    dump_record(dump, TAG_START_THREAD, "4i4iii", VALUES(serial, 0, 0, name_id, group_id, 0));
    return serial;
}

/* A class that is new gets no CLASS DUMP, so that a profile has no heap. */
static uint32_t class_serial(struct dump *dump, const char *name) {
    for (size_t i = 0; i < dump->classes.count; i++)
        if (strcmp(dump->classes.items[i].spec.name, name) == 0)
            return dump->classes.items[i].serial;
    return dump_class_serial(dump, DUMP_CLASS(dump, name, .deferred = true));
}

static uint64_t write_frame(struct dump *dump, char *method) {
    char *name = strrchr(method, '.');
    REQUIRE(name, "%s names no class", method);
    *name++ = '\0';
    uint32_t serial = class_serial(dump, method);
    uint64_t name_id = dump_utf8(dump, name), signature_id = dump_utf8(dump, "()V");
    uint64_t source_id = dump_utf8(dump, "App.java"), id = ++dump->last_serial;
    dump_record(dump, TAG_FRAME, "iiii44",
                VALUES(id, name_id, signature_id, source_id, serial, LINE));
    return id;
}

uint32_t dump_trace(struct dump *dump, uint32_t thread, const char *methods) {
    uint64_t frames[MAX_FRAMES];
    size_t depth = 0;
    for (char *rest = format("%s", methods); rest && *rest; depth++) {
        REQUIRE(depth < MAX_FRAMES, "too many frames");
        frames[depth] = write_frame(dump, strsep(&rest, " "));
    }
    writer_begin(&dump->file, TAG_TRACE);
    writer_uint(&dump->file, 4, ++dump->last_serial);
    writer_uint(&dump->file, 4, thread);
    writer_uint(&dump->file, 4, depth);
    for (size_t i = 0; i < depth; i++)
        writer_id(&dump->file, frames[i]);
    writer_end(&dump->file);
    return dump->last_serial;
}

static uint64_t column_sum(const uint64_t *rows, size_t count, size_t column, size_t columns) {
    uint64_t sum = 0;
    for (size_t i = column; i < count; i += columns)
        sum += rows[i];
    return sum;
}

void dump_samples(struct dump *dump, const uint64_t *rows, size_t count) {
    writer_begin(&dump->file, TAG_CPU_SAMPLES);
    writer_uint(&dump->file, 4, column_sum(rows, count, 0, 2));
    writer_uint(&dump->file, 4, count / 2);
    for (size_t i = 0; i < count; i++)
        writer_uint(&dump->file, 4, rows[i]);
    writer_end(&dump->file);
}

void dump_sites(struct dump *dump, const uint64_t *rows, size_t count) {
    writer_begin(&dump->file, TAG_ALLOC_SITES);
    writer_uint(&dump->file, 6, 0); /* flags and cutoff */
    for (size_t column = 3; column < SITE_VALUES; column++)
        writer_uint(&dump->file, column < 5 ? 4 : 8, column_sum(rows, count, column, SITE_VALUES));
    writer_uint(&dump->file, 4, count / SITE_VALUES);
    for (size_t i = 0; i < count; i++)
        writer_uint(&dump->file, i % SITE_VALUES ? 4 : 1, rows[i]);
    writer_end(&dump->file);
}
