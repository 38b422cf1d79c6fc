/* Everything in a file but the heap: strings, class names, stacks, threads and profiles. Writers
 * use ids and serials before defining them, or never define them, so nothing is resolved until it
 * is asked for. It starts zeroed. */
#pragma once

#include "base/big.h"
#include "base/map.h"
#include "format/extension.h"
#include "parse/findings.h"

struct loaded_class {
    uint32_t serial;
    uint64_t id, name_id, position;
};

struct frame {
    uint64_t id, name_id, signature_id, source_id;
    uint32_t class_serial;
    int32_t line;
    uint64_t position;
};

struct trace {
    uint32_t serial, thread, depth;
    size_t first_frame; /* in `trace_frames`, innermost first */
    uint64_t position;
};

struct started_thread {
    uint32_t serial, trace;
    uint64_t object_id, name_id, group_id, parent_group_id;
};

struct sample {
    uint32_t trace;
    uint64_t count, position;
};

struct site {
    uint8_t element_type; /* 0 unless the class is an array class */
    uint32_t class_serial, trace;
    uint64_t live_bytes, live_objects, allocated_bytes, allocated_objects;
    uint64_t position;
};

struct string_span {
    size_t start, length;
    bool ends_in_damage; /* so its bytes may be another record's */
};

struct mapping;

struct catalog {
    const struct mapping
        *mapping; /* once applied; the classes in `extension_lines` still need it */
    struct findings *findings;
    uint64_t position; /* in the file, of what is being added: an offset or a line */
    byte_vec string_bytes;
    VEC(struct string_span) strings;
    VEC(struct loaded_class) classes;
    VEC(struct frame) frames;
    VEC(struct trace) traces;
    u64_vec trace_frames;
    VEC(struct started_thread) threads;
    u32_vec ended_threads;
    VEC(struct sample) samples; /* of every CPU SAMPLES record: they add up */
    VEC(struct site) sites;     /* of the last ALLOC SITES record: they are cumulative */
    struct site site_totals;    /* these include the rows that the writer cut off */
    u32_vec unloaded_classes;
    byte_vec extension_lines; /* for all that has no place above; each ends in a NUL */
    struct map string_by_id, class_by_serial, class_by_id, frame_by_id, trace_by_serial;
    struct map thread_serials;   /* of the threads that started or have a root */
    struct map thread_by_object; /* the serial of each thread root */
    struct map class_by_name;    /* the serials of catalog_class_named, by string id */
    uint32_t highest_trace;      /* of a binary file's serials, even with `omits_stacks` */
    bool is_ours;                /* our agent wrote it */
    bool is_settled;   /* the chosen snapshot is over, and a later one may reuse its numbers */
    bool omits_stacks; /* set before a scan that has no use for frames and traces */
    bool has_samples, has_sites, has_settings;
};

bool catalog_add_string(struct catalog *catalog, uint64_t id, const uint8_t *bytes, size_t count,
                        struct error *err);
bool catalog_add_class(struct catalog *catalog, struct loaded_class loaded, struct error *err);
bool catalog_add_frame(struct catalog *catalog, struct frame frame, struct error *err);
/* Its frames are the last ones in `trace_frames`. */
bool catalog_add_trace(struct catalog *catalog, struct trace trace, struct error *err);
bool catalog_add_extension(struct catalog *catalog, const uint8_t *line, size_t length,
                           struct error *err);
bool catalog_add_thread(struct catalog *catalog, struct started_thread thread, struct error *err);
bool catalog_add_rows(struct catalog *catalog, const struct extension_lines *rows,
                      struct error *err);
/* Notes a table whose rows do not add up to its stated total. */
void catalog_check_total(const struct catalog *catalog, const char *what, uint64_t total,
                         uint64_t sum);

/* For what comes as text. These make up an id or a serial, the same one each time; 0 on failure. */
uint64_t catalog_intern(struct catalog *catalog, const char *text, size_t length,
                        struct error *err);
uint32_t catalog_class_named(struct catalog *catalog, const char *name, size_t length,
                             struct error *err);
uint32_t catalog_add_named_class(struct catalog *catalog, uint64_t id, const char *name,
                                 size_t length, struct error *err);

/* Compares the raw bytes; false if `id` is undefined. */
bool catalog_string_is(const struct catalog *catalog, uint64_t id, const char *text);
bool catalog_string_starts(const struct catalog *catalog, uint64_t id, const char *prefix);
/* These return UTF-8 to free; NULL if it is undefined, or on failure with `err` set. */
char *catalog_text(const struct catalog *catalog, uint64_t id, struct error *err);
char *catalog_class_name(const struct catalog *catalog, const struct loaded_class *loaded,
                         struct error *err); /* accepts NULL */

/* NULL if undefined. */
const struct loaded_class *catalog_class_by_serial(const struct catalog *catalog, uint32_t serial);
const struct loaded_class *catalog_class_by_id(const struct catalog *catalog, uint64_t id);

void catalog_free(struct catalog *catalog);
