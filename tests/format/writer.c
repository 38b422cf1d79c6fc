#include "format/writer.h"

#include "test.h"

/* Every other suite trusts the writer, so its bytes are spelled out once. */
TEST(file_is_big_endian_with_lengths_filled_in) {
    static const char expected[] = "JAVA PROFILE 1.0.2\0"
                                   "\0\0\0\4"
                                   "\0\0\1\2\3\4\5\6"
                                   "\1\0\0\0\0\0\0\0\6"
                                   "\xA0\0\0\1hi";
    struct writer writer = {.id_size = 4};
    writer_header(&writer, "1.0.2", 0x010203040506);
    writer_begin(&writer, 0x01);
    writer_id(&writer, 0xA0000001);
    writer_bytes(&writer, "hi", 2);
    writer_end(&writer);
    ck_assert_uint_eq(writer.bytes.count, sizeof expected - 1);
    ck_assert_mem_eq(writer.bytes.items, expected, sizeof expected - 1);
    writer_free(&writer);
}
