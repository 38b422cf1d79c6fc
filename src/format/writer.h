/* Builds binary hprof in memory. The first failure sticks in `error` and later calls do nothing. */
#pragma once

#include "base/big.h"

struct writer {
    byte_vec bytes;
    unsigned id_size;
    size_t record_start; /* of the record that is open */
    struct error error;
};

/* `version` is "1.0.2", for example. */
void writer_header(struct writer *writer, const char *version, uint64_t time_ms);
void writer_begin(struct writer *writer, uint8_t tag);
/* Fills in the length of the open record. */
void writer_end(struct writer *writer);

void writer_bytes(struct writer *writer, const void *bytes, size_t count);
void writer_uint(struct writer *writer, unsigned width, uint64_t value);
void writer_id(struct writer *writer, uint64_t id);
void writer_printf(struct writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);
void writer_free(struct writer *writer);
