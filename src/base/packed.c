#include "base/packed.h"

#include <string.h>

#include "base/varints.h"

bool packed_flush(struct packed *list, struct error *err) {
    byte_vec *bytes = &list->bytes;
    if (!VEC_RESERVE(*bytes, (size_t)PACKED_BATCH * MAX_VARINT_BYTES, err))
        return false;
    bytes->count += varints_encode(list->last, PACKED_BATCH, true, bytes->items + bytes->count);
    return VEC_PUSH(list->ends, err, bytes->count);
}

static uint64_t start_of(const struct packed *list, uint64_t batch) {
    return batch ? list->ends.items[batch - 1] : 0;
}

size_t packed_read(const struct packed *list, uint64_t first, uint64_t *values) {
    uint64_t batch = first / PACKED_BATCH, start = start_of(list, batch);
    if (batch < list->ends.count)
        return varints_decode(list->bytes.items + start, list->ends.items[batch] - start, true,
                              values);
    memcpy(values, list->last, (list->count - first) * sizeof *values);
    return list->count - first;
}

void packed_drop(struct packed *list, uint64_t end) {
    big_drop(list->bytes.items, 0, start_of(list, end / PACKED_BATCH), 1);
}

void packed_free(struct packed *list) {
    VEC_FREE(list->bytes);
    VEC_FREE(list->ends);
    list->count = 0;
}
