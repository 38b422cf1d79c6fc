/* The sub-records of a heap snapshot, and the interface that receives them. */
#pragma once

#include "base/error.h"
#include "format/sub_records.h"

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

/* Pointers in a record last for the call only. A false result stops the parse, with `err` set. */
struct heap_visitor {
    /* A snapshot starts, and replaces any earlier one. */
    bool (*begin)(void *self, unsigned id_size, struct error *err);
    bool (*class_dump)(void *self, const struct class_record *record, struct error *err);
    bool (*object)(void *self, const struct object_record *record, struct error *err);
    /* The rest may be NULL. After `object`, an object array's ids follow in pieces. In a text file
     * so do an instance's, and `first` is then the slot. */
    bool (*elements)(void *self, uint32_t first, const uint8_t *ids, uint32_t count,
                     struct error *err);
    bool (*values)(void *self, const uint8_t *bytes, size_t count,
                   struct error *err); /* of a primitive array */
    bool (*root)(void *self, const struct root_record *record, struct error *err);
    /* Android: the records from `offset` on belong to the named heap; 0 is the default one. */
    bool (*heap_switch)(void *self, uint64_t offset, uint64_t name_id, struct error *err);
};
