#include "agent/dump/dump.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include "agent/host/host.h"
#include "base/cursor.h"
#include "format/sub_records.h"

enum { MARKER_ROOT_BYTES = 1 + 2 * DUMP_ID_SIZE, WRITE_BYTES = 1 << 20 };

static bool is_unreadable(struct error *err) {
    return error_set(err, ERROR_INPUT, "the JVM's dump is not laid out as expected");
}

const uint8_t *dump_record_end(const uint8_t *record) {
    return record + RECORD_HEADER_BYTES + load_u32(record + 5);
}

const uint8_t *dump_sub_record_end(const uint8_t *at, const uint8_t *end, struct error *err) {
    struct cursor cursor = {at, end, DUMP_ID_SIZE, false};
    unsigned header_bytes = object_header_bytes(at[0], DUMP_ID_SIZE);
    if (header_bytes && header_bytes <= cursor_left(&cursor)) {
        struct object_record record;
        cursor_skip(&cursor, header_bytes);
        cursor_skip(&cursor, (uint64_t)object_header_decode(at, DUMP_ID_SIZE, &record));
    } else if (at[0] == SUB_CLASS) {
        size_t size = class_dump_bytes(at, cursor_left(&cursor), DUMP_ID_SIZE);
        cursor_skip(&cursor, size ? size : UINT64_MAX);
    } else {
        cursor_skip(&cursor,
                    root_kind_name(at[0]) ? 1 + root_body_bytes(at[0], DUMP_ID_SIZE) : UINT64_MAX);
    }
    return !cursor.overrun || is_unreadable(err) ? cursor.pos : NULL;
}

bool dump_open(struct dump *dump, int fd, struct error *err) {
    struct stat status;
    void *bytes = fstat(fd, &status) == 0
                      ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, fd, 0)
                      : MAP_FAILED;
    if (bytes == MAP_FAILED)
        return error_errno(err, "cannot read the JVM's dump");
    dump->bytes = bytes;
    dump->size = (size_t)status.st_size;
    if (dump->size < DUMP_HEADER_BYTES || load_u32(dump->bytes + 19) != DUMP_ID_SIZE)
        return is_unreadable(err);
    const uint8_t *end = dump->bytes + dump->size;
    for (const uint8_t *at = dump->bytes + DUMP_HEADER_BYTES; at < end; at = dump_record_end(at)) {
        if (end - at < RECORD_HEADER_BYTES || load_u32(at + 5) > end - at - RECORD_HEADER_BYTES)
            return is_unreadable(err);
        if ((at[0] == TAG_HEAP_DUMP || at[0] == TAG_HEAP_SEGMENT) &&
            !VEC_PUSH(dump->segments, err, (struct dump_record){at, dump_record_end(at)}))
            return false;
    }
    return true;
}

void dump_close(struct dump *dump) {
    if (dump->bytes)
        munmap((void *)dump->bytes, dump->size);
    VEC_FREE(dump->segments);
    map_free(&dump->marker_by_handle);
    map_free(&dump->trace_by_object);
}

static uint32_t marker_of(const struct dump *dump, const uint8_t *sub_record) {
    if (sub_record[0] != SUB_ROOT_JNI_GLOBAL)
        return MAP_MISSING;
    return map_get(&dump->marker_by_handle, load_u64(sub_record + 1 + DUMP_ID_SIZE));
}

bool dump_is_marker_root(const struct dump *dump, const uint8_t *sub_record) {
    return marker_of(dump, sub_record) != MAP_MISSING;
}

static bool search_segment(struct dump *dump, struct dump_record *segment, struct marker *markers,
                           struct error *err) {
    for (const uint8_t *at = segment->start + RECORD_HEADER_BYTES, *next; at < segment->end;
         at = next) {
        if (!(next = dump_sub_record_end(at, segment->end, err)))
            return false;
        uint32_t number = marker_of(dump, at);
        if (number == MAP_MISSING)
            continue;
        struct marker *marker = &markers[number];
        marker->object_id = load_u64(at + 1);
        segment->marker_roots++;
        if (marker->trace_serial &&
            !map_put(&dump->trace_by_object, marker->object_id, marker->trace_serial, err))
            return false;
    }
    return true;
}

bool dump_find_markers(struct dump *dump, struct marker *markers, size_t count, struct error *err) {
    for (size_t i = 0; i < count; i++) /* from JDK 21, a handle's low bits tell its kind */
        if (!map_put(&dump->marker_by_handle, markers[i].handle & ~(uint64_t)3, i, err))
            return false;
    /* The roots come first or last, depending on the JDK, so work inwards from both ends. */
    for (size_t i = 0, found = 0, segments = dump->segments.count; i < segments && found < count;
         i++) {
        struct dump_record *segment = &dump->segments.items[i % 2 ? segments - 1 - i / 2 : i / 2];
        if (!search_segment(dump, segment, markers, err))
            return false;
        found += segment->marker_roots;
    }
    return true;
}

struct copy {
    const struct dump *dump;
    struct sink *sink;
    const uint8_t *done;
    struct error *err;
};

/* Copies up to `at`, and writes `size` bytes of `value` in place of the next `skipped`. */
static bool replace(struct copy *copy, const uint8_t *at, size_t skipped, uint32_t value,
                    size_t size) {
    uint32_t bytes = AS_BIG_ENDIAN(32, value);
    bool ok = sink_write(copy->sink, copy->done, (size_t)(at - copy->done), copy->err) &&
              sink_write(copy->sink, &bytes, size, copy->err);
    copy->done = at + skipped;
    return ok;
}

static bool edit_sub_records(struct copy *copy, const struct dump_record *segment) {
    const struct dump *dump = copy->dump;
    for (const uint8_t *at = segment->start + RECORD_HEADER_BYTES, *next; at < segment->end;
         at = next) {
        if (!(next = dump_sub_record_end(at, segment->end, copy->err)))
            return false;
        bool is_object = object_header_bytes(at[0], DUMP_ID_SIZE) || at[0] == SUB_CLASS;
        uint32_t trace =
            is_object ? map_get(&dump->trace_by_object, load_u64(at + 1)) : MAP_MISSING;
        if (trace != MAP_MISSING && !replace(copy, at + 1 + DUMP_ID_SIZE, 4, trace, 4))
            return false;
        if (dump_is_marker_root(dump, at) && !replace(copy, at, MARKER_ROOT_BYTES, 0, 0))
            return false;
    }
    return true;
}

static bool edit_segment(struct copy *copy, const struct dump_record *segment) {
    uint32_t length = load_u32(segment->start + 5) - segment->marker_roots * MARKER_ROOT_BYTES;
    if (length == 0) /* VisualVM refuses an empty segment */
        return replace(copy, segment->start, (size_t)(segment->end - segment->start), 0, 0);
    if (!segment->marker_roots)
        return !copy->dump->trace_by_object.count || edit_sub_records(copy, segment);
    return replace(copy, segment->start + 5, 4, length, 4) && edit_sub_records(copy, segment);
}

bool dump_copy(const struct dump *dump, struct sink *sink, struct error *err) {
    struct copy copy = {dump, sink, dump->bytes + DUMP_HEADER_BYTES, err};
    const uint8_t *released = dump->bytes;
    for (size_t i = 0; i < dump->segments.count; i++) {
        const struct dump_record *segment = &dump->segments.items[i];
        if (!edit_segment(&copy, segment))
            return false;
        if (segment->end - released < WRITE_BYTES)
            continue;
        if (!replace(&copy, segment->end, 0, 0, 0))
            return false;
        host_release_pages(released, (size_t)(segment->end - released));
        released = segment->end;
    }
    return replace(&copy, dump->bytes + dump->size, 0, 0, 0);
}
