/* The sub-records of a heap snapshot, and the interface that receives them. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"
#include "format/tags.h"

struct field {
    uint64_t name_id; /* for a constant, its index in the pool */
    uint64_t value;   /* raw bits, for constants and statics */
    uint8_t type;
};

struct class_record {
    uint64_t id, offset, super_id, loader_id, signers_id, domain_id;
    uint32_t instance_size;
    uint32_t constant_count, static_count, field_count;
    const struct field *members; /* constants, then statics, then instance fields */
};

/* An instance or an array. */
struct object_record {
    uint64_t id, offset;
    uint64_t class_id; /* 0 for a primitive array */
    uint32_t trace;
    uint32_t length;      /* an array's elements, or the bytes of an instance's values */
    uint8_t element_type; /* 0 for an instance */
    const uint8_t *data;  /* an instance's values */
};

struct root_record {
    uint64_t id;
    uint32_t thread, trace;
    int32_t frame; /* -1 if none */
    uint8_t tag;
    bool has_thread;
};

/* Pointers in a record last for the call only. A false result stops the parse, with `err` set. */
struct heap_visitor {
    /* A snapshot starts, and replaces any earlier one. */
    bool (*begin)(void *self, unsigned id_size, struct error *err);
    bool (*class_dump)(void *self, const struct class_record *record, struct error *err);
    bool (*object)(void *self, const struct object_record *record, struct error *err);
    /* The rest may be NULL. After `object`, an object array's ids follow in pieces. */
    bool (*elements)(void *self, uint32_t first, const uint8_t *ids, uint32_t count,
                     struct error *err);
    bool (*root)(void *self, const struct root_record *record, struct error *err);
    /* Android: the records from `offset` on belong to the named heap; 0 is the default one. */
    bool (*heap_switch)(void *self, uint64_t offset, uint64_t name_id, struct error *err);
};

/* "jni_global", for example; NULL if `tag` is not a root's. */
const char *root_kind_name(uint8_t tag);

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
