/* A priority queue of indexes. It starts zeroed. */
#pragma once

#include "base/big.h"

struct queued {
    uint64_t first, second; /* the least goes first, by the one and then the other */
    uint32_t index;
};

struct queue {
    VEC(struct queued) heap;
};

/* Both take O(log n). There must be something to pop. */
bool queue_push(struct queue *queue, struct queued item, struct error *err);
uint32_t queue_pop(struct queue *queue);

static inline void queue_free(struct queue *queue) {
    VEC_FREE(queue->heap);
}
