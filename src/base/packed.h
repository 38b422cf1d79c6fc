/* A long list of integers that is written once and read in order. Each batch is as narrow as its
 * values allow. It starts zeroed. */
#pragma once

#include "base/big.h"
#include "base/narrow.h"

enum { PACKED_BATCH = 1024 };

struct packed_batch {
    uint64_t start; /* in `bytes` */
    struct narrowing how;
};

struct packed {
    uint64_t count;
    byte_vec bytes;
    VEC(struct packed_batch) batches;
    uint64_t last[PACKED_BATCH]; /* the batch that is not whole yet */
};

bool packed_flush(struct packed *list, struct error *err); /* for packed_push */

static ALWAYS_INLINE bool packed_push(struct packed *list, uint64_t value, struct error *err) {
    list->last[list->count++ % PACKED_BATCH] = value;
    return list->count % PACKED_BATCH || packed_flush(list, err);
}

/* Reads the batch that starts at `first`, a multiple of PACKED_BATCH, and returns its length.
 * Threads may do so at once. */
size_t packed_read(const struct packed *list, uint64_t first, uint64_t *values);
/* Gives back the memory of the values before `end`, which will not be read again. */
void packed_drop(struct packed *list, uint64_t end);
void packed_free(struct packed *list); /* leaves it empty */

/* Reads a list value by value. Starts zeroed but for `list`, and perhaps `next`, which must then be
 * a multiple of PACKED_BATCH. */
struct packed_reader {
    const struct packed *list;
    uint64_t next;
    uint64_t batch[PACKED_BATCH];
};

static ALWAYS_INLINE uint64_t packed_next(struct packed_reader *reader) {
    if (UNLIKELY(reader->next % PACKED_BATCH == 0))
        packed_read(reader->list, reader->next, reader->batch);
    return reader->batch[reader->next++ % PACKED_BATCH];
}
