#include "store/chunks.h"

/* Whether a column holds differences from the value before, which are zigzag-coded. */
static bool holds_deltas(enum column_id column) {
    static const bool plain[COLUMN_LIMIT] = {[COLUMN_CLASS] = true,
                                             [COLUMN_SIZE] = true,
                                             [COLUMN_REACHABILITY] = true,
                                             [COLUMN_RETAINED] = true};
    return !plain[column];
}

size_t chunk_encode(enum column_id column, const uint64_t *values, size_t count, uint64_t previous,
                    uint8_t *bytes) {
    return varints_encode(values, count, holds_deltas(column), previous, bytes);
}

size_t chunk_decode(enum column_id column, const uint8_t *bytes, size_t size, uint64_t *values) {
    return varints_decode(bytes, size, holds_deltas(column), values, CHUNK_VALUES);
}
