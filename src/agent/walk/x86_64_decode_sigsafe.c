#include "agent/walk/x86_64_decode_sigsafe.h"

#include <string.h>

/* What follows each opcode, in rows of 16.
 *   .  nothing         m  ModRM              p  it is a prefix     ?  not known
 *   b  a byte          B  ModRM and a byte   r  it is REX          x  it is an escape
 *   z  2 or 4 bytes    Z  ModRM and those    v  2, 4 or 8 bytes    q  8 bytes
 *   t  ModRM, and for `test` an immediate */
static const char plain_forms[] = "mmmmbz??mmmmbz?x"
                                  "mmmmbz??mmmmbz??"
                                  "mmmmbzp?mmmmbzp?"
                                  "mmmmbzp?mmmmbzp?"
                                  "rrrrrrrrrrrrrrrr"
                                  "................"
                                  "??xmppppzZbB...."
                                  "bbbbbbbbbbbbbbbb"
                                  "BZ?Bmmmmmmmmmmmm"
                                  "..........?....."
                                  "qqqq....bz......"
                                  "bbbbbbbbvvvvvvvv"
                                  "BB?.xxBZ?.??????"
                                  "mmmm???.mmmmmmmm"
                                  "bbbb????zz?b????"
                                  "p?pp?.tt......mm";

/* The same after 0F. */
static const char escaped_forms[] = "mm???.???????m??"
                                    "mmmmmmmmmmmmmmmm"
                                    "????????mmmmmmmm"
                                    "?.??????x?x?????"
                                    "mmmmmmmmmmmmmmmm"
                                    "mmmmmmmmmmmmmmmm"
                                    "mmmmmmmmmmmmmmmm"
                                    "BBBBmmm.mmmmmmmm"
                                    "zzzzzzzzzzzzzzzz"
                                    "mmmmmmmmmmmmmmmm"
                                    "??.mBm?????mBmmm"
                                    "mmmmmmmmm?Bmmmmm"
                                    "mmBmBBBm........"
                                    "mmmmmmmmmmmmmmmm"
                                    "mmmmmmmmmmmmmmmm"
                                    "mmmmmmmmmmmmmmm?";

enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8, SHORT_PREFIX = 0x66, MAX_PREFIXES = 10 };

struct decoder {
    const uint8_t *at;
    unsigned rex;
    bool is_short;
};

static int64_t take_signed(struct decoder *decoder, unsigned size) {
    uint64_t value = 0;
    memcpy(&value, decoder->at, size);
    decoder->at += size;
    uint64_t sign = size ? (uint64_t)1 << (8 * size - 1) : 0;
    return (int64_t)((value ^ sign) - sign);
}

static int extended(const struct decoder *decoder, unsigned bits, unsigned rex_bit) {
    return (int)(bits & 7) + (decoder->rex & rex_bit ? 8 : 0);
}

static void take_operands(struct decoder *decoder, struct x86_instruction *instruction) {
    unsigned modrm = *decoder->at++, mode = modrm >> 6, base = modrm & 7;
    instruction->reg = extended(decoder, modrm >> 3, REX_R);
    instruction->is_memory = mode != 3;
    if (mode != 3 && base == 4) {
        unsigned sib = *decoder->at++;
        int index = extended(decoder, sib >> 3, REX_X);
        instruction->index = index == 4 ? X86_NONE : index;
        instruction->scale = sib >> 6;
        base = sib & 7;
    }
    bool has_no_base = mode == 0 && base == 5;
    instruction->base = has_no_base ? X86_NONE : extended(decoder, base, REX_B);
    instruction->displacement = take_signed(decoder, has_no_base || mode == 2 ? 4 : mode == 1);
}

/* After 0F, or the first byte of a VEX or EVEX prefix, which names one of the same maps. */
static char take_escape(struct decoder *decoder, unsigned first, unsigned *opcode) {
    const uint8_t *at = decoder->at;
    unsigned map = first == 0xC5   ? 1
                   : first != 0x0F ? *at & 7
                   : *at == 0x38   ? 2
                   : *at == 0x3A   ? 3
                                   : 1;
    decoder->at += first == 0x62 ? 3 : first == 0xC4 ? 2 : first == 0xC5 || map > 1;
    unsigned last = *decoder->at++;
    *opcode = first == 0x0F && map == 1 ? X86_ESCAPED + last : X86_VECTOR;
    return (char)(map == 1 ? escaped_forms[last] : map == 3 ? 'B' : map == 4 ? '?' : 'm');
}

static unsigned immediate_size(const struct decoder *decoder, char form,
                               const struct x86_instruction *instruction) {
    unsigned full = decoder->is_short && !instruction->is_wide ? 2 : 4;
    switch (form) {
    case 'b':
    case 'B':
        return 1;
    case 'z':
    case 'Z':
        return full;
    case 'v':
        return instruction->is_wide ? 8 : full;
    case 'q':
        return 8;
    case 't':
        return (instruction->reg & 7) > 1 ? 0 : instruction->opcode & 1 ? full : 1;
    default:
        return 0;
    }
}

bool x86_decode_sigsafe(const uint8_t *bytes, struct x86_instruction *instruction) {
    struct decoder decoder = {bytes};
    while (plain_forms[*decoder.at] == 'p' && decoder.at < bytes + MAX_PREFIXES)
        decoder.is_short |= *decoder.at++ == SHORT_PREFIX;
    if (plain_forms[*decoder.at] == 'r')
        decoder.rex = *decoder.at++;
    unsigned first = *decoder.at++;
    *instruction = (struct x86_instruction){.opcode = first,
                                            .is_wide = decoder.rex & REX_W,
                                            .base = extended(&decoder, first, REX_B),
                                            .index = X86_NONE};
    char form = plain_forms[first];
    if (form == 'x')
        form = take_escape(&decoder, first, &instruction->opcode);
    if (form == 'm' || form == 'B' || form == 'Z' || form == 't')
        take_operands(&decoder, instruction);
    instruction->immediate = take_signed(&decoder, immediate_size(&decoder, form, instruction));
    instruction->length = (unsigned)(decoder.at - bytes);
    return form != '?' && form != 'p' && form != 'r' && form != 'x';
}
