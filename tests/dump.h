/* Builds real hprof bytes, which go through the real importer. Any failure fails the test.
 *
 * Top-level records are written at once. Heap sub-records wait for dump_end_heap, which importing
 * implies, so a class can be named in the middle of a heap and still come before it in the file.
 * Ids lie far apart, so a dump has the default sizes unless a test plants another layout: with
 * 8-byte ids, a 12-byte header, 4-byte references, and array elements from byte 16. */
#pragma once

#include "format/tags.h"
#include "format/writer.h"
#include "import/import.h"
#include "query.h"

enum { ID_SIZE_4 = 4, ID_SIZE_8 = 8 };

struct field_spec {
    const char *name;
    uint8_t type;
    uint64_t value;
};

struct class_spec {
    const char *name;   /* as the file spells it */
    const char *fields; /* such as "next, int size"; one without a type is a reference */
    uint64_t super;     /* 0 for java.lang.Object */
    uint64_t loader, signers, domain;
    struct field_spec statics[8];
    uint64_t constant;      /* a reference in the constant pool */
    uint32_t instance_size; /* as the record states it */
    bool deferred;          /* the CLASS DUMP waits for dump_class_record */
};

struct dump_class {
    struct class_spec spec;
    uint64_t id;
    uint32_t serial;
    const char *field_names[16];
    uint8_t field_types[16];
    size_t field_count;
};

struct dump {
    struct writer file, heap;
    uint64_t next_id, id_step; /* of objects and classes; a test may set them */
    uint64_t placed_id;
    uint32_t last_serial; /* of strings, frames, traces, threads and classes alike */
    bool in_segments;
    VEC(struct dump_class) classes;
};

/* Version 1.0.2, with java.lang.Object and java.lang.Class. */
struct dump *dump_new(unsigned id_size);
/* The header alone. */
struct dump *dump_new_empty(const char *version, unsigned id_size);
void dump_cleanup(struct dump **dump);
#define AUTO_DUMP CLEANUP(dump_cleanup)

/* A list of integers and its length, as two arguments. */
#define VALUES(...) (uint64_t[]){__VA_ARGS__}, COUNT_OF(((uint64_t[]){__VA_ARGS__}))

/* Any record. `widths` has a character for each value: its bytes, or 'i' for an id. */
void dump_record(struct dump *dump, uint8_t tag, const char *widths, const uint64_t *values,
                 size_t count);
void dump_sub_record(struct dump *dump, uint8_t tag, const char *widths, const uint64_t *values,
                     size_t count);
uint64_t dump_utf8(struct dump *dump, const char *text);

/* Writes the waiting sub-records as one TAG_HEAP_SEGMENT or TAG_HEAP_DUMP. */
void dump_flush_heap(struct dump *dump, uint8_t tag);
/* Ends the snapshot, if one is open. Sub-records after it start another. */
void dump_end_heap(struct dump *dump);

/* Reserves an id, for a reference to an object that comes later. */
uint64_t dump_id(struct dump *dump);
/* The next object or class gets this id: dump_byte_array(dump_at(dump, id), 10). */
struct dump *dump_at(struct dump *dump, uint64_t id);

/* Classes. DUMP_CLASS(dump, "Node", "next, int size", .loader = loader) returns the id. */
#define DUMP_CLASS(dump, ...) dump_class(dump, (struct class_spec){.name = __VA_ARGS__})
uint64_t dump_class(struct dump *dump, struct class_spec spec);
void dump_class_record(struct dump *dump, uint64_t class_id);
/* The class of that name, which is added with these fields if it is new. */
uint64_t dump_class_named(struct dump *dump, const char *name, const char *fields);
uint32_t dump_class_serial(struct dump *dump, uint64_t class_id);

/* Objects; each returns its id. Values go to the class's own fields first, and the rest are 0. */
uint64_t dump_instance(struct dump *dump, uint64_t class_id, const uint64_t *values, size_t count);
/* An instance of a class with one field. */
uint64_t dump_object(struct dump *dump, const char *class_name, const char *field, uint64_t value);
uint64_t dump_object_array(struct dump *dump, const uint64_t *ids, size_t count);
/* With NULL for `data`, the elements are 0. */
uint64_t dump_array(struct dump *dump, uint8_t type, uint32_t length, const void *data);
uint64_t dump_byte_array(struct dump *dump, uint32_t length);
/* A java.lang.String as JDK 9 and later have it. */
uint64_t dump_string(struct dump *dump, const char *latin1);
/* `kind` is "Soft", "Weak", "Final" or "Phantom". */
uint64_t dump_reference_class(struct dump *dump, const char *kind);
uint64_t dump_reference(struct dump *dump, const char *kind, uint64_t referent);

/* Roots; each returns `id`. */
uint64_t dump_root(struct dump *dump, uint64_t id);
uint64_t dump_thread_root(struct dump *dump, uint64_t id, uint32_t thread, uint32_t trace);
uint64_t dump_local(struct dump *dump, uint64_t id, uint32_t thread);

/* Profiles. These two return a serial. `methods` is like "A.leaf A.main", innermost first; every
 * frame is at App.java:7. */
uint32_t dump_start_thread(struct dump *dump, const char *name);
uint32_t dump_trace(struct dump *dump, uint32_t thread, const char *methods);
/* One CPU SAMPLES record. Each row is two values: samples, trace. */
void dump_samples(struct dump *dump, const uint64_t *rows, size_t count);
/* One ALLOC SITES record. Each row is seven values: array kind, class serial, trace, live bytes,
 * live objects, allocated bytes, allocated objects. */
void dump_sites(struct dump *dump, const uint64_t *rows, size_t count);

/* The finished file. */
const byte_vec *dump_bytes(struct dump *dump);
/* These two expect an undamaged dump. */
sqlite3 *dump_import(struct dump *dump);
sqlite3 *dump_import_with(struct dump *dump, struct import_options options);
/* As import_temporary, of a file with these bytes. */
sqlite3 *import_bytes(const void *bytes, size_t count, struct import_options options, bool quick,
                      struct error *err);
