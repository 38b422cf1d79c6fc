#include "store/chunks.h"

/* Whether a column holds differences from the value before, which are zigzag-coded. */
static bool holds_deltas(enum column_id column) {
    static const bool plain[COLUMN_LIMIT] = {[COLUMN_CLASS] = true,
                                             [COLUMN_SIZE] = true,
                                             [COLUMN_REACHABILITY] = true,
                                             [COLUMN_RETAINED] = true};
    return !plain[column];
}

size_t chunk_encode(enum column_id column, const uint64_t *values, size_t count, uint8_t *bytes) {
    bool deltas = holds_deltas(column);
    uint64_t previous = 0;
    uint8_t *out = bytes;
    for (size_t i = 0; i < count; i++) {
        uint64_t delta = values[i] - previous;
        uint64_t code = deltas ? delta << 1 ^ (0 - (delta >> 63)) : values[i];
        previous = values[i];
        for (; code >= 0x80; code >>= 7)
            *out++ = (uint8_t)(code | 0x80);
        *out++ = (uint8_t)code;
    }
    return (size_t)(out - bytes);
}

size_t chunk_decode(enum column_id column, const uint8_t *bytes, size_t size, uint64_t *values) {
    bool deltas = holds_deltas(column);
    uint64_t previous = 0, code = 0;
    size_t count = 0;
    unsigned shift = 0;
    for (size_t i = 0; i < size && count < INT_STREAM_BATCH; i++) {
        code |= (uint64_t)(bytes[i] & 0x7F) << (shift & 63);
        shift += 7;
        if (bytes[i] & 0x80)
            continue;
        values[count++] = previous = deltas ? previous + (code >> 1 ^ (0 - (code & 1))) : code;
        code = shift = 0;
    }
    return count;
}
