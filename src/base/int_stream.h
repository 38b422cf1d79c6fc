/* A one-way stream of integers, so that a lower layer can hand over a value for each object without
 * holding them all or knowing where they go. The receiver keeps its own failures. */
#pragma once

#include "base/common.h"

enum { INT_STREAM_BATCH = 16384 };

struct int_stream {
    void (*flush)(struct int_stream *stream);   /* takes the batch and sets `count` to 0 */
    void (*restart)(struct int_stream *stream); /* forgets everything pushed so far */
    uint32_t count;
    uint64_t batch[INT_STREAM_BATCH];
};

static inline void int_stream_push(struct int_stream *stream, uint64_t value) {
    stream->batch[stream->count++] = value;
    if (UNLIKELY(stream->count == INT_STREAM_BATCH))
        stream->flush(stream);
}
