#include "base/packed.h"

#include "base/varints.h"
#include "test.h"

enum { COUNT = 3 * PACKED_BATCH + 77 };

/* Around a far base, within as many bits as the seed says, on both sides of the first. */
static uint64_t *values_of(int seed) {
    uint64_t state = (uint64_t)seed, *values = NEW_ARRAY(uint64_t, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        values[i] = 0x7F0000000000 + (random_next(&state) >> (63 - seed));
    return values;
}

TEST_EACH(a_packed_list_gives_back_its_values, 64) {
    const uint64_t *values = values_of(_i);
    struct packed *list = NEW_ARRAY(struct packed, 1);
    struct packed_reader reader = {list};
    for (size_t i = 0; i < COUNT; i++)
        REQUIRE(packed_push(list, values[i], &(struct error){0}), "no memory");
    for (size_t i = 0; i < COUNT; i++)
        REQUIRE(packed_next(&reader) == values[i], "value %zu differs", i);
    ck_assert_uint_eq(list->bytes.count / (3 * (size_t)PACKED_BATCH), _i < 8    ? 1
                                                                      : _i < 16 ? 2
                                                                      : _i < 32 ? 4
                                                                                : 8);
    packed_free(list);
}

static size_t plain_varints(const uint64_t *values, size_t count, uint8_t *bytes) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t delta = (int64_t)(values[i] - (i ? values[i - 1] : 0));
        uint64_t code = delta < 0 ? 2 * ~(uint64_t)delta + 1 : 2 * (uint64_t)delta;
        for (; code > 127; code /= 128)
            bytes[size++] = (uint8_t)(code % 128 + 128);
        bytes[size++] = (uint8_t)code;
    }
    return size;
}

TEST_EACH(varints_in_two_parts_are_those_of_the_definition, 64) {
    const uint64_t *values = values_of(_i);
    uint8_t *expected = NEW_ARRAY(uint8_t, COUNT * MAX_VARINT_BYTES);
    uint8_t *found = NEW_ARRAY(uint8_t, COUNT * MAX_VARINT_BYTES);
    size_t cut = 1 + (size_t)_i * 7, size = varints_encode(values, cut, true, 0, found);
    size += varints_encode(values + cut, COUNT - cut, true, values[cut - 1], found + size);
    ck_assert_uint_eq(size, plain_varints(values, COUNT, expected));
    ck_assert(memcmp(found, expected, size) == 0);
}
