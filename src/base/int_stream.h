/* A one-way stream of integers, so that a lower layer can hand over a value for each object without
 * holding them all or knowing where they go. The receiver keeps its own failures. */
#pragma once

#include "base/common.h"

enum { INT_STREAM_BATCH = 512 }; /* several fit the first cache */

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

/* Pushes `value` for each `i` from 0 up to `end`, in loops that a compiler can make quick. */
#define INT_STREAM_FILL(stream, i, end, value)                                                     \
    for (size_t first_ = 0, end_ = (end), part_; first_ < end_; first_ += part_) {                 \
        uint64_t *restrict out_ = (stream)->batch + (stream)->count;                               \
        part_ = min_u64(end_ - first_, INT_STREAM_BATCH - (stream)->count);                        \
        for (size_t i = first_; (i) < first_ + part_; (i)++)                                       \
            *out_++ = (value);                                                                     \
        if (((stream)->count += (uint32_t)part_) == INT_STREAM_BATCH)                              \
            (stream)->flush(stream);                                                               \
    }
