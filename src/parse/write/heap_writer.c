#include "parse/write/heap_writer.h"

#include "parse/write/catalog_writer.h"

enum { SEGMENT_BYTES = 1 << 20 };

bool heap_writer_data(struct heap_writer *heap, const uint8_t *bytes, uint64_t count,
                      struct error *err) {
    count = min_u64(count, heap->owed);
    heap->owed -= count;
    writer_bytes(&heap->out, bytes, count);
    return heap->in_segment || write_out(&heap->out, heap->file, err);
}

bool heap_writer_zeros(struct heap_writer *heap, uint64_t count, struct error *err) {
    static const uint8_t zeros[64 << 10];
    for (uint64_t part; count; count -= part) {
        part = min_u64(count, sizeof zeros);
        if (!heap_writer_data(heap, zeros, part, err))
            return false;
    }
    return true;
}

bool heap_writer_settle(struct heap_writer *heap, struct error *err) {
    return heap_writer_zeros(heap, heap->owed, err);
}

bool heap_writer_flush(struct heap_writer *heap, struct error *err) {
    if (!heap_writer_settle(heap, err))
        return false;
    if (heap->in_segment)
        writer_end(&heap->out);
    heap->in_segment = false;
    return write_out(&heap->out, heap->file, err);
}

bool heap_writer_end(struct heap_writer *heap, struct error *err) {
    if (!heap_writer_flush(heap, err))
        return false;
    writer_begin(&heap->out, TAG_HEAP_END);
    return write_out(&heap->out, heap->file, err);
}

/* A sub-record too large to hold gets a segment of its own, whose length is known beforehand. */
static void open_segment(struct heap_writer *heap, uint64_t size) {
    struct writer *out = &heap->out;
    heap->in_segment = size <= SEGMENT_BYTES;
    if (heap->in_segment) {
        writer_begin(out, TAG_HEAP_SEGMENT);
    } else {
        writer_uint(out, 1, TAG_HEAP_SEGMENT);
        writer_uint(out, 8, size + (heap->heap_name_id ? 5 + out->id_size : 0));
    }
    if (heap->heap_name_id) {
        writer_uint(out, 1, SUB_HEAP_SWITCH);
        writer_uint(out, 4, heap->heap_number);
        writer_id(out, heap->heap_name_id);
    }
}

bool heap_writer_start(struct heap_writer *heap, uint8_t tag, uint64_t size, struct error *err) {
    bool is_full = size > SEGMENT_BYTES || heap->out.bytes.count > SEGMENT_BYTES;
    if (!(is_full ? heap_writer_flush : heap_writer_settle)(heap, err))
        return false;
    if (!heap->in_segment)
        open_segment(heap, size);
    writer_uint(&heap->out, 1, tag);
    return true;
}

bool heap_writer_root(struct heap_writer *heap, uint8_t tag, const struct root_record *root,
                      struct error *err) {
    struct writer *out = &heap->out;
    if (!heap_writer_start(heap, tag, 0, err))
        return false;
    unsigned rest = root_body_bytes(tag, out->id_size) - out->id_size;
    writer_id(out, root->id);
    if (tag == SUB_ROOT_JNI_GLOBAL)
        writer_id(out, 0);
    else if (rest)
        writer_uint(out, 4, root->thread);
    if (tag != SUB_ROOT_JNI_GLOBAL && rest == 8)
        writer_uint(out, 4, tag == SUB_ROOT_THREAD ? root->trace : (uint32_t)root->frame);
    return true;
}

bool heap_writer_object(struct heap_writer *heap, const struct object_record *record,
                        struct error *err) {
    struct writer *out = &heap->out;
    unsigned width = type_width(record->element_type, out->id_size);
    uint8_t tag = !width                                ? SUB_INSTANCE
                  : record->element_type == TYPE_OBJECT ? SUB_OBJECT_ARRAY
                  : record->lacks_data                  ? SUB_ARRAY_WITHOUT_DATA
                                                        : SUB_PRIMITIVE_ARRAY;
    uint64_t data_bytes = record->lacks_data ? 0 : (uint64_t)record->length * (width ? width : 1);
    if (!heap_writer_start(heap, tag, object_header_bytes(tag, out->id_size) + data_bytes, err))
        return false;
    writer_id(out, record->id);
    writer_uint(out, 4, record->trace);
    if (tag == SUB_INSTANCE)
        writer_id(out, record->class_id);
    writer_uint(out, 4, record->length);
    if (tag == SUB_OBJECT_ARRAY)
        writer_id(out, record->class_id);
    else if (tag != SUB_INSTANCE)
        writer_uint(out, 1, record->element_type);
    heap->owed = data_bytes;
    return true;
}
