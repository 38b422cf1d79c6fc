/* Turns what is new in a profile into the next bytes of its file. The work comes in steps of about
 * a megabyte, so that the caller can let go of the profile's lock in between. */
#pragma once

#include "agent/profile/profile.h"
#include "format/extension.h"

/* Far above the serials of the JVM's own dumper, which counts from 1. */
enum {
    FIRST_CLASS_SERIAL = 100000000,
    FIRST_THREAD_SERIAL = 200000000,
    FIRST_TRACE_SERIAL = 300000000
};

static inline uint32_t thread_serial(uint32_t thread) {
    return thread == NOT_RECORDED ? 0 : FIRST_THREAD_SERIAL + thread;
}

/* In the order of writing: each refers only to kinds before it. */
enum item_kind {
    ITEM_STRING,
    ITEM_CLASS,
    ITEM_FRAME,
    ITEM_THREAD_START,
    ITEM_TRACE,
    ITEM_THREAD_END,
    ITEM_CLASS_UNLOAD,
    ITEM_LIMIT,
};

/* A row of a tally as a table shows it, with whole objects. */
struct table_row {
    struct tally_key key;
    uint64_t counts[4];
};

struct table {
    VEC(struct table_row) rows;
    uint64_t totals[4]; /* of the rows that were cut off too */
};

struct encoder;

/* Binary, text or java.prof. NULL stands for what a dialect does not write. */
struct dialect {
    void (*header)(struct encoder *encoder);
    void (*items[ITEM_LIMIT])(struct encoder *encoder, uint32_t number);
    void (*tables[TALLY_LIMIT])(struct encoder *encoder, struct table *table);
    void (*extension)(struct encoder *encoder, const uint8_t *line, size_t length);
};

extern const struct dialect binary_dialect, text_dialect, old_dialect;

struct encoder {
    struct profile *profile;
    const struct dialect *dialect;
    struct writer out; /* the caller empties it after each step */
    size_t written[ITEM_LIMIT], written_natives, written_activities;
    uint64_t last_reading_ms, written_step_ms;
    uint32_t extension_count, monitor_dump_count;
    bool processes_written;
};

enum encoding {
    ENCODE_NAMES,   /* no counts */
    ENCODE_CHANGES, /* and the counts that changed */
    ENCODE_REPORT,  /* and the tables that cannot be written as changes; the cutoff applies */
};

/* Starts a new file, to which the whole profile is new. `encoder` is zeroed or was in use. */
void encoder_start(struct encoder *encoder, struct profile *profile, unsigned id_size);
/* False when this step was the last. Failure shows in `out.error`. */
bool encoder_step(struct encoder *encoder, enum encoding encoding);
