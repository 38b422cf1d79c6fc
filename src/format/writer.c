#include "format/writer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "format/tags.h"

static void store_uint(uint8_t *at, unsigned width, uint64_t value) {
    for (unsigned i = width; i-- > 0; value >>= 8)
        at[i] = (uint8_t)value;
}

void writer_bytes(struct writer *writer, const void *bytes, size_t count) {
    if (!error_is_set(&writer->error))
        bytes_append(&writer->bytes, bytes, count, &writer->error);
}

void writer_uint(struct writer *writer, unsigned width, uint64_t value) {
    uint8_t bytes[8];
    store_uint(bytes, width, value);
    writer_bytes(writer, bytes, width);
}

void writer_id(struct writer *writer, uint64_t id) {
    writer_uint(writer, writer->id_size, id);
}

void writer_printf(struct writer *writer, const char *format, ...) {
    byte_vec *bytes = &writer->bytes;
    for (size_t room = 256;
         !error_is_set(&writer->error) && VEC_RESERVE(*bytes, room, &writer->error);) {
        va_list args;
        va_start(args, format);
        int length = vsnprintf((char *)bytes->items + bytes->count, room, format, args);
        va_end(args);
        if (length < 0 || (size_t)length < room) {
            bytes->count += length < 0 ? 0 : (size_t)length;
            return;
        }
        room = (size_t)length + 1;
    }
}

void writer_header(struct writer *writer, const char *version, uint64_t time_ms) {
    writer_bytes(writer, HPROF_MAGIC, strlen(HPROF_MAGIC));
    writer_bytes(writer, version, strlen(version) + 1);
    writer_uint(writer, 4, writer->id_size);
    writer_uint(writer, 8, time_ms);
}

void writer_begin(struct writer *writer, uint8_t tag) {
    writer->record_start = writer->bytes.count;
    writer_uint(writer, 1, tag);
    writer_uint(writer, 8, 0); /* the time, and room for the length */
}

void writer_end(struct writer *writer) {
    if (error_is_set(&writer->error))
        return;
    size_t body = writer->record_start + RECORD_HEADER_BYTES;
    if (writer->bytes.count - body > UINT32_MAX)
        error_record(&writer->error, ERROR_INPUT, "a record cannot hold 4 GiB");
    store_uint(writer->bytes.items + body - 4, 4, writer->bytes.count - body);
}

void writer_free(struct writer *writer) {
    VEC_FREE(writer->bytes);
}
