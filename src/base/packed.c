#include "base/packed.h"

#include <string.h>

bool packed_flush(struct packed *list, struct error *err) {
    struct packed_batch batch = {list->bytes.count, narrowing_of(list->last, PACKED_BATCH)};
    size_t size = (size_t)PACKED_BATCH * batch.how.width;
    if (!VEC_RESERVE(list->bytes, size, err))
        return false;
    narrow(batch.how, list->last, PACKED_BATCH, list->bytes.items + batch.start);
    list->bytes.count += size;
    return VEC_PUSH(list->batches, err, batch);
}

size_t packed_read(const struct packed *list, uint64_t first, uint64_t *values) {
    if (first / PACKED_BATCH == list->batches.count) {
        memcpy(values, list->last, (list->count - first) * sizeof *values);
        return list->count - first;
    }
    struct packed_batch batch = list->batches.items[first / PACKED_BATCH];
    widen(batch.how, list->bytes.items + batch.start, PACKED_BATCH, values);
    return PACKED_BATCH;
}

void packed_drop(struct packed *list, uint64_t end) {
    if (end / PACKED_BATCH < list->batches.count)
        big_drop(list->bytes.items, 0, list->batches.items[end / PACKED_BATCH].start, 1);
}

void packed_free(struct packed *list) {
    VEC_FREE(list->bytes);
    VEC_FREE(list->batches);
    list->count = 0;
}
