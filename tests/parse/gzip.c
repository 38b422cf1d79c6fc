#define ZLIB_CONST
#include <zlib.h>

#include "dump.h"

enum { ARRAYS = 600, TRAILER_BYTES = 8 };

struct packed {
    uint8_t *bytes;
    size_t count;
};

static struct dump *noisy_dump(void) {
    struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t seed = 1, noise[128];
    for (int i = 0; i < ARRAYS; i++) {
        for (size_t j = 0; j < COUNT_OF(noise); j++)
            noise[j] = random_next(&seed) & 0xFFFF;
        dump_array(dump, TYPE_LONG, COUNT_OF(noise), noise);
    }
    return dump;
}

static struct packed gzip(const uint8_t *bytes, size_t count, size_t member_bytes) {
    size_t room = 2 * count + 64 * (count / member_bytes + 1);
    struct packed packed = {NEW_ARRAY(uint8_t, room)};
    z_stream stream = {.next_in = bytes, .next_out = packed.bytes, .avail_out = room};
    ck_assert_int_eq(deflateInit2(&stream, 1, Z_DEFLATED, 15 + 16, 8, Z_DEFAULT_STRATEGY), Z_OK);
    for (size_t done = 0; done < count; done += member_bytes) {
        stream.avail_in = min_u64(member_bytes, count - done);
        REQUIRE(deflate(&stream, Z_FINISH) == Z_STREAM_END, "cannot compress");
        deflateReset(&stream);
    }
    deflateEnd(&stream);
    packed.count = room - stream.avail_out;
    return packed;
}

static struct packed gzip_dump(struct dump *dump, size_t member_bytes) {
    const byte_vec *file = dump_bytes(dump);
    return gzip(file->items, file->count, member_bytes);
}

static sqlite3 *import_packed(struct packed packed) {
    struct error err = {0};
    sqlite3 *db = import_bytes(packed.bytes, packed.count, (struct import_options){0}, false, &err);
    REQUIRE_OK(&err);
    return db;
}

/* The database holds the first `count` bytes of the dump, and no more. */
static void assert_kept(sqlite3 *db, struct dump *dump, size_t count) {
    AUTO_STORE struct store *store = open_store(db);
    uint8_t *kept = NEW_ARRAY(uint8_t, count + 1);
    ck_assert_uint_eq(store_read_input(store, 0, kept, count + 1, &(struct error){0}), count);
    ck_assert(memcmp(kept, dump->file.bytes.items, count) == 0);
}

static const size_t member_sizes[] = {1 << 30, 65536, 333};

TEST_EACH(records_may_span_members, COUNT_OF(member_sizes)) {
    AUTO_DUMP struct dump *dump = noisy_dump();
    struct packed packed = gzip_dump(dump, member_sizes[_i]);
    AUTO_DB sqlite3 *db = import_packed(packed);
    ASSERT_ROWS(db, "SELECT partial, file_bytes, objects FROM source, class WHERE name = 'long[]'",
                format("0|%zu|%d", packed.count, ARRAYS));
    assert_kept(db, dump, dump->file.bytes.count);
}

TEST(gzip_may_be_nested_and_have_members_of_one_byte) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_4);
    struct packed inner = gzip_dump(dump, 1);
    AUTO_DB sqlite3 *db = import_packed(gzip(inner.bytes, inner.count, 1));
    ASSERT_ROWS(db, "SELECT partial, objects FROM source, heap", "0|2");
}

TEST(bad_crc_in_the_last_member_is_noticed) {
    AUTO_DUMP struct dump *dump = noisy_dump();
    struct packed packed = gzip_dump(dump, 65536);
    packed.bytes[packed.count - TRAILER_BYTES] ^= 1;
    AUTO_DB sqlite3 *db = import_packed(packed);
    ASSERT_ROWS(db, "SELECT partial, damage LIKE '%gzip%corrupt%' FROM source", "1|1");
}

TEST(bad_crc_in_an_earlier_member_is_noticed) {
    AUTO_DUMP struct dump *dump = noisy_dump();
    struct packed packed = gzip_dump(dump, 65536);
    packed.bytes[gzip(dump->file.bytes.items, 65536, 65536).count - TRAILER_BYTES] ^= 1;
    AUTO_DB sqlite3 *db = import_packed(packed);
    ASSERT_ROWS(db, "SELECT partial, damage LIKE '%gzip%corrupt%' FROM source", "1|1");
}

static size_t bytes_that_zlib_recovers(struct packed packed, size_t room) {
    z_stream stream = {.next_in = packed.bytes,
                       .avail_in = packed.count,
                       .next_out = NEW_ARRAY(uint8_t, room),
                       .avail_out = room};
    ck_assert_int_eq(inflateInit2(&stream, 15 + 16), Z_OK);
    while (inflate(&stream, Z_NO_FLUSH) == Z_STREAM_END)
        inflateReset(&stream);
    inflateEnd(&stream);
    return room - stream.avail_out;
}

TEST_EACH(cut_keeps_every_byte_before_it, 4) {
    AUTO_DUMP struct dump *dump = noisy_dump();
    struct packed packed = gzip_dump(dump, _i % 2 ? 65536 : 1 << 30);
    packed.count -= _i < 2 ? packed.count / 3 : TRAILER_BYTES / 2;

    AUTO_DB sqlite3 *db = import_packed(packed);

    ASSERT_CONTAINS(query_rows(db, "SELECT damage FROM source WHERE partial"),
                    format("cut short at offset %zu", packed.count));
    size_t kept = (size_t)query_int(db, "SELECT dump_bytes FROM source");
    /* ISA-L takes up to two bytes together with the next code, so those may go with it. */
    ck_assert_uint_ge(kept + 2, bytes_that_zlib_recovers(packed, dump->file.bytes.count));
    assert_kept(db, dump, kept);
}

/* The sound part of the second member starts before the end of a read, and goes on past it. */
TEST(corruption_keeps_every_byte_before_it) {
    enum { FIRST_BYTES = (256 << 10) - 1000, SOUND_BYTES = 50000, BLOCK_OF_NO_TYPE = 7 };
    AUTO_DUMP struct dump *dump = noisy_dump();
    uint8_t *bytes = dump_bytes(dump)->items;
    struct packed packed = gzip(bytes, FIRST_BYTES, FIRST_BYTES);
    z_stream stream = {.next_in = bytes + FIRST_BYTES,
                       .avail_in = SOUND_BYTES,
                       .next_out = packed.bytes + packed.count,
                       .avail_out = SOUND_BYTES};
    ck_assert_int_eq(deflateInit2(&stream, 1, Z_DEFLATED, 15 + 16, 8, Z_DEFAULT_STRATEGY), Z_OK);
    ck_assert_int_eq(deflate(&stream, Z_FULL_FLUSH), Z_OK);
    packed.count += stream.total_out;
    deflateEnd(&stream);
    packed.bytes[packed.count++] = BLOCK_OF_NO_TYPE;

    AUTO_DB sqlite3 *db = import_packed(packed);

    ASSERT_ROWS(db, "SELECT partial, damage LIKE '%gzip%corrupt%' FROM source", "1|1");
    assert_kept(db, dump, FIRST_BYTES + SOUND_BYTES);
}
