#include "report/export/protobuf.h"

enum { WIRE_VARINT = 0, WIRE_BYTES = 2 };

void proto_varint(struct writer *out, uint64_t value) {
    uint8_t bytes[10];
    size_t count = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[count++] = (uint8_t)(value | 0x80);
    bytes[count++] = (uint8_t)value;
    writer_bytes(out, bytes, count);
}

void proto_int(struct writer *out, unsigned field, uint64_t value) {
    if (value == 0)
        return;
    proto_varint(out, field << 3 | WIRE_VARINT);
    proto_varint(out, value);
}

void proto_bytes(struct writer *out, unsigned field, const void *bytes, size_t count) {
    proto_varint(out, field << 3 | WIRE_BYTES);
    proto_varint(out, count);
    if (count)
        writer_bytes(out, bytes, count);
}

void proto_nest(struct writer *out, unsigned field, struct writer *inner) {
    error_forward(&out->error, &inner->error);
    proto_bytes(out, field, inner->bytes.items, inner->bytes.count);
    inner->bytes.count = 0;
}
