#include "store/frames.h"

#include "dump.h"
#include "store/near_ids.h"

enum { BYTES = 20000 };

/* Starts of an id, whole and cut, between bytes that could be part of one. */
static uint8_t *confusing_bytes(uint64_t seed, size_t count) {
    static const uint8_t starts[][5] = {
        {0, 0, 0, 0, 0x9D}, {0, 0, 0, 7, 0}, {0, 0, 0x21, 0x21, 0x21}, {0, 0, 1, 0, 1}};
    const uint8_t *start = starts[seed % COUNT_OF(starts)];
    uint8_t *bytes = NEW_ARRAY(uint8_t, count + 64);
    for (size_t at = 0; at < count; at += 1 + random_below(&seed, 12)) {
        for (size_t i = 0; i < 12; i++)
            bytes[at + i] = random_below(&seed, 4) ? start[random_below(&seed, 5)]
                                                   : (uint8_t)random_next(&seed);
        memcpy(bytes + at, start, 5);
    }
    memset(bytes + count / 2, 0, 25);
    bytes[count / 2] = SUB_INSTANCE;
    memcpy(bytes + count / 2 + 1, start, 5);
    return bytes;
}

TEST_EACH(any_bytes_come_back_from_the_filter, 40) {
    size_t count = _i < 8 ? (size_t)_i * 150 + 1 : BYTES + (size_t)_i * 33;
    uint8_t *bytes = confusing_bytes(_i, count), *given = confusing_bytes(_i, count);
    size_t changed = near_ids_filter(bytes, count);
    ck_assert(count < BYTES || (changed > 500 && memcmp(bytes, given, count) != 0));
    ck_assert_uint_eq(near_ids_restore(bytes, count + NEAR_IDS_BYTES), count);
    ck_assert(memcmp(bytes, given, count) == 0);
}

TEST(like_objects_take_next_to_no_room) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t cls = DUMP_CLASS(dump, "Link", "next");
    dump->next_id = 0x9D000000;
    dump->id_step = 16;
    for (int i = 0; i < 100000; i++)
        dump_instance(dump, cls, VALUES(dump->next_id + 16));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_int_lt(query_int(db, "SELECT sum(length(data)) FROM _chunk WHERE key >> 40 = 0"),
                     100000);
}

TEST_EACH(any_changed_byte_of_a_frame_is_noticed, 2) {
    struct frame_codec codec = {0};
    struct error err = {0};
    const uint8_t *bytes = confusing_bytes(1, 2000);
    uint8_t frame[FRAME_BOUND(2000)], unpacked[2000];
    size_t size = frame_pack(&codec, _i ? FRAME_SMALL : FRAME_QUICK, bytes, 2000, frame, &err);
    ck_assert_uint_eq(frame_unpack(&codec, frame, size, unpacked, 1999, &err), 0);
    ck_assert_uint_eq(frame_unpack(&codec, frame, size, unpacked, 2000, &err), 2000);
    for (size_t i = 0; i < size; i++) {
        frame[i] ^= 4;
        size_t count = frame_unpack(&codec, frame, size, unpacked, 2000, &err);
        REQUIRE(!count || memcmp(unpacked, bytes, 2000) == 0, "byte %zu passes", i);
        frame[i] ^= 4;
    }
    frame_codec_free(&codec);
}
