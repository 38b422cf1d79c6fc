/* Streams the sub-records of a heap to a file, in segments. */
#pragma once

#include <stdio.h>

#include "format/sub_records.h"
#include "format/writer.h"

/* Starts zeroed but for `out.id_size` and `file`. Free `out`. */
struct heap_writer {
    struct writer out; /* the segment in hand; or, after its header, the rest of a large array */
    FILE *file;
    uint64_t owed;         /* bytes of the object in hand that are still to come */
    uint64_t heap_name_id; /* on Android, what each new segment says that it belongs to; or 0 */
    uint32_t heap_number;
    bool in_segment;
};

/* Writes the tag; the caller adds the rest to `out`. `size` may be 0 unless it is an object's. */
bool heap_writer_start(struct heap_writer *heap, uint8_t tag, uint64_t size, struct error *err);
/* As a root of the kind `tag`. */
bool heap_writer_root(struct heap_writer *heap, uint8_t tag, const struct root_record *root,
                      struct error *err);
/* Writes the header alone. Data that does not follow becomes zeros, and any excess is left out. */
bool heap_writer_object(struct heap_writer *heap, const struct object_record *record,
                        struct error *err);
bool heap_writer_data(struct heap_writer *heap, const uint8_t *bytes, uint64_t count,
                      struct error *err);
bool heap_writer_zeros(struct heap_writer *heap, uint64_t count, struct error *err);
/* Completes the object in hand. */
bool heap_writer_settle(struct heap_writer *heap, struct error *err);
/* These complete the segment in hand, and the whole snapshot. */
bool heap_writer_flush(struct heap_writer *heap, struct error *err);
bool heap_writer_end(struct heap_writer *heap, struct error *err);
