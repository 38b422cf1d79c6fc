#include "store/chunks.h"

#include "test.h"

/* From varints of one byte only to a mix of every length, and with every kind of end. */
TEST_EACH(a_chunk_gives_back_its_values, 64) {
    static uint64_t values[CHUNK_VALUES], decoded[CHUNK_VALUES];
    static uint8_t bytes[CHUNK_VALUES * MAX_VARINT_BYTES];
    uint64_t seed = (uint64_t)_i + 1;
    size_t count = CHUNK_VALUES - (size_t)_i % 11;
    for (size_t i = 0; i < count; i++)
        values[i] = (i + 1) * 0x9E3779B97F4A7C15u >> (63 - random_below(&seed, (uint32_t)_i + 1));
    for (enum column_id column = COLUMN_TRACE; column <= COLUMN_CLASS; column++) {
        size_t size = chunk_encode(column, values, count, 0, bytes);
        ck_assert_uint_eq(chunk_decode(column, bytes, size, decoded), count);
        ck_assert(memcmp(decoded, values, count * sizeof *values) == 0);
        ck_assert_uint_eq(chunk_decode(column, bytes, size - 1, decoded), count - 1);
    }
}
