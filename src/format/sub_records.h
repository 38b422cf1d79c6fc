/* The layout of the roots, instances and arrays in a heap snapshot. */
#pragma once

#include "base/bytes.h"
#include "format/tags.h"

/* An instance or an array. */
struct object_record {
    uint64_t id, offset;
    uint64_t class_id; /* 0 for a primitive array */
    uint32_t trace;
    uint32_t length;       /* an array's elements, or the bytes of an instance's values */
    uint8_t element_type;  /* 0 for an instance */
    bool names_element;    /* `class_id` is that of an array's elements, as in old files */
    bool lacks_data;       /* a primitive array's values were left out */
    uint32_t stated_words; /* in a text file, which has no data: its size / 8 */
    const uint8_t *data;   /* an instance's values */
};

struct root_record {
    uint64_t id, offset;
    uint32_t thread, trace;
    int32_t frame; /* -1 if none */
    uint8_t tag;
    bool has_thread;
};

/* "jni_global", for example; NULL if `tag` is not a root's. */
const char *root_kind_name(uint8_t tag);
/* The bytes of a root after its tag, and their meaning. */
unsigned root_body_bytes(uint8_t tag, unsigned id_size);
struct root_record root_decode(uint8_t tag, const uint8_t *body, unsigned id_size);

/* The bytes of the class dump at `at`, its tag too; 0 if it is malformed or longer than `size`. */
size_t class_dump_bytes(const uint8_t *at, size_t size, unsigned id_size);

/* The bytes of an instance or array record before its data; 0 for any other tag. */
static inline unsigned object_header_bytes(uint8_t tag, unsigned id_size) {
    if (tag == SUB_INSTANCE || tag == SUB_OBJECT_ARRAY)
        return 2 * id_size + 9;
    return tag == SUB_PRIMITIVE_ARRAY || tag == SUB_ARRAY_WITHOUT_DATA ? id_size + 10 : 0;
}

/* Decodes that header, and returns the bytes of data that follow it; -1 if the type is illegal. */
static ALWAYS_INLINE int64_t object_header_decode(const uint8_t *at, unsigned id_size,
                                                  struct object_record *record) {
    uint8_t tag = at[0];
    record->names_element = false;
    record->lacks_data = tag == SUB_ARRAY_WITHOUT_DATA;
    record->stated_words = 0;
    record->id = load_id(at + 1, id_size);
    record->trace = load_u32(at + 1 + id_size);
    at += id_size + 5;
    if (tag == SUB_INSTANCE) {
        record->class_id = load_id(at, id_size);
        record->element_type = 0;
        return record->length = load_u32(at + id_size);
    }
    record->length = load_u32(at);
    if (tag == SUB_OBJECT_ARRAY) {
        record->class_id = load_id(at + 4, id_size);
        record->element_type = TYPE_OBJECT;
        return (int64_t)record->length * id_size;
    }
    record->class_id = 0;
    record->element_type = at[4];
    unsigned width = type_width(record->element_type, 0);
    if (width == 0)
        return -1;
    return tag == SUB_PRIMITIVE_ARRAY ? (int64_t)record->length * width : 0;
}

/* Version 1.0 has one kind of array record, which names the element's class or primitive type. */
static inline int64_t object_header_of_1_0(struct object_record *record, int64_t data_bytes) {
    record->names_element = record->element_type == TYPE_OBJECT;
    if (!record->names_element || record->class_id < TYPE_BOOLEAN || record->class_id >= TYPE_LIMIT)
        return data_bytes;
    record->element_type = (uint8_t)record->class_id;
    record->class_id = 0;
    return (int64_t)record->length * type_width(record->element_type, 0);
}
