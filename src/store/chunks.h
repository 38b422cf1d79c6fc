/* Per-object data in the database. A row for each object would take a minute for each gigabyte, so
 * it is kept as columns of integers, cut into chunks that are rows of `_chunk`. A chunk is one
 * frame (frames.h), holding CHUNK_VALUES varints, or fewer in a column's last. */
#pragma once

#include "base/varints.h"

/* These numbers are stored: never change one. Nodes and slots are those of heap/model.h. */
enum column_id {
    COLUMN_INPUT, /* the uncompressed dump: bytes, not varints, through near_ids.h */

    /* By node. */
    COLUMN_ID,
    COLUMN_OFFSET, /* of its record in COLUMN_INPUT; 0 for what --like-mat invents */
    COLUMN_TRACE,
    COLUMN_CLASS, /* class._index */
    COLUMN_SIZE,  /* in SIZE_UNITs */
    COLUMN_REACHABILITY,
    COLUMN_PATH_PARENT,
    COLUMN_DOMINATOR,
    COLUMN_RETAINED,

    /* By rank among the ids. */
    COLUMN_SORTED_ID,
    COLUMN_SORTED_NODE,

    /* Lists. The list of key k runs from START[k] up to START[k + 1]. */
    COLUMN_REFERENCE_START, /* by node */
    COLUMN_REFERENCE_TARGET,
    COLUMN_REFERENCE_SLOT,
    COLUMN_REFERRER_START, /* by node; node 0 lists the dangling references */
    COLUMN_REFERRER,       /* a position in COLUMN_REFERENCE_TARGET */
    COLUMN_INSTANCE_START, /* by class; class 0 lists node 0 too */
    COLUMN_INSTANCE,
    COLUMN_DOMINATED_START, /* by node; node 0 lists itself, the top and the unreachable */
    COLUMN_DOMINATED,

    COLUMN_LIMIT,
};

enum { CHUNK_VALUES = 16384, INPUT_CHUNK_BYTES = 256 << 10 };

static inline uint64_t chunk_key(enum column_id column, uint64_t chunk) {
    return (uint64_t)column << 40 | chunk;
}

/* `bytes` has room for MAX_VARINT_BYTES each. `previous` is the value before these in the chunk, or
 * 0. Returns the bytes used. */
size_t chunk_encode(enum column_id column, const uint64_t *values, size_t count, uint64_t previous,
                    uint8_t *bytes);
/* Returns the values found, at most CHUNK_VALUES. */
size_t chunk_decode(enum column_id column, const uint8_t *bytes, size_t size, uint64_t *values);
