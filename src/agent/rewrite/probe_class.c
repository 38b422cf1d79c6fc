/* Writes the class that holds the probes. */
#include "agent/rewrite/constants.h"
#include "agent/rewrite/opcodes.h"

/* The last that needs no stack map frames. */
enum { VERSION = FIRST_VERSION_WITH_FRAMES - 1 };

static void put_method_head(struct buffer *out, struct constants *constants, unsigned access,
                            struct probe_signature signature, unsigned attributes) {
    put_u16(out, access);
    put_u16(out, add_text(constants, text_of(signature.name)));
    put_u16(out, add_text(constants, text_of(signature.descriptor)));
    put_u16(out, attributes);
}

static void put_calibrate(struct buffer *out, struct constants *constants) {
    uint16_t enter = add_probe(constants, PROBE_ENTER), leave = add_probe(constants, PROBE_EXIT);
    /* clang-format off */
    const uint8_t code[] = {
        OP_ILOAD_0 + 1,
        OP_IFLE, 0, 16, /* to the return */
        OP_ILOAD_0,
        OP_INVOKESTATIC, (uint8_t)(enter >> 8), (uint8_t)enter,
        OP_INVOKESTATIC, (uint8_t)(leave >> 8), (uint8_t)leave,
        OP_IINC, 1, (uint8_t)-1,
        OP_GOTO, UINT8_MAX, (uint8_t)-14, /* to the start */
        OP_RETURN,
    };
    /* clang-format on */
    put_method_head(out, constants, ACC_STATIC, (struct probe_signature){"calibrate", "(II)V"}, 1);
    size_t begin = begin_attribute(out, add_text(constants, text_of("Code")));
    put_u16(out, 2); /* the stack */
    put_u16(out, 2); /* the locals */
    put_u32(out, sizeof code);
    put_bytes(out, code, sizeof code);
    put_u16(out, 0); /* handlers */
    put_u16(out, 0); /* attributes */
    end_attribute(out, begin);
}

static void put_body(struct buffer *out, struct constants *constants) {
    put_u16(out, ACC_PUBLIC | ACC_FINAL | ACC_SUPER);
    put_u16(out, add_probe_class(constants));
    put_u16(out, add_class(constants, text_of("java/lang/Object")));
    put_u16(out, 0); /* interfaces */
    put_u16(out, 0); /* fields */
    put_u16(out, PROBE_COUNT + 1);
    for (unsigned probe = 0; probe < PROBE_COUNT; probe++)
        put_method_head(out, constants, ACC_PUBLIC | ACC_STATIC | ACC_NATIVE,
                        PROBE_SIGNATURES[probe], 0);
    put_calibrate(out, constants);
    put_u16(out, 0); /* attributes */
}

uint8_t *probe_class_file(size_t *size) {
    const struct class_file empty = {0};
    CLEANUP(constants_free) struct constants constants = {.file = &empty, .count = 1};
    struct buffer body = {0}, out = {0};
    put_body(&body, &constants);
    put_u32(&out, CLASS_MAGIC);
    put_u32(&out, VERSION);
    put_u16(&out, constants.count);
    put_bytes(&out, constants.added.bytes, constants.added.size);
    put_bytes(&out, body.bytes, body.size);
    free(body.bytes);
    if (out.failed || body.failed || constants.added.failed) {
        free(out.bytes);
        return NULL;
    }
    *size = out.size;
    return out.bytes;
}
