/* A heap dump that the JVM has just written, on its way into our file.
 *
 * While the JVM dumps, the agent holds a JNI global reference to each object it wants to recognise:
 * a marker. The dump lists each as a root with the address of its handle, which gives the object's
 * id. The copy leaves those roots out, so what retains the objects is as it was, and gives sampled
 * objects their allocation traces. Knows no JVMTI. */
#pragma once

#include "agent/host/sink.h"
#include "base/big.h"
#include "base/map.h"

enum { DUMP_ID_SIZE = 8, DUMP_HEADER_BYTES = 31 };

struct marker {
    uint64_t handle;
    uint32_t trace_serial; /* or 0 */
    uint64_t object_id;    /* once found */
};

/* Enough for the sizes that text hprof states. */
struct dump_layout {
    unsigned header, reference, array_base, alignment;
};

struct dump_record {
    const uint8_t *start, *end; /* with its header */
    uint32_t marker_roots;
};

struct dump {
    const uint8_t *bytes;
    size_t size;
    struct dump_layout layout;
    VEC(struct dump_record) segments;
    struct map marker_by_handle, trace_by_object;
};

/* `dump` starts zeroed; close it whatever the result. */
bool dump_open(struct dump *dump, int fd, struct error *err);
void dump_close(struct dump *dump);
bool dump_find_markers(struct dump *dump, struct marker *markers, size_t count, struct error *err);

/* These write all but the file's header. */
bool dump_copy(const struct dump *dump, struct sink *sink, struct error *err);
bool dump_copy_as_text(const struct dump *dump, struct sink *sink, struct error *err);

/* For the two above. */
const uint8_t *dump_record_end(const uint8_t *record);
/* NULL, with `err` set, unless a whole sub-record lies between `at` and `end`. */
const uint8_t *dump_sub_record_end(const uint8_t *at, const uint8_t *end, struct error *err);
bool dump_is_marker_root(const struct dump *dump, const uint8_t *sub_record);
