/* Reads DWARF's numbers from a copy of some memory. Past the end it yields zeros and remembers.
 * All of it is signal-safe. */
#pragma once

#include <string.h>

#include "base/common.h"

struct dwarf {
    const uint8_t *bytes;
    uint64_t address; /* that the first byte had in the process */
    uint64_t at, end;
    bool is_bad;
};

/* The next `size` bytes, as a reader of their own. */
static inline struct dwarf dwarf_part(struct dwarf *in, uint64_t size) {
    in->is_bad |= in->at > in->end || size > in->end - in->at;
    struct dwarf part = *in;
    if (!in->is_bad)
        part.end = in->at += size;
    return part;
}

static inline bool dwarf_has_more(const struct dwarf *in) {
    return !in->is_bad && in->at < in->end;
}

/* Every CPU that we support is little-endian. */
static inline uint64_t dwarf_unsigned(struct dwarf *in, unsigned size) {
    uint64_t value = 0;
    struct dwarf part = dwarf_part(in, size);
    if (!part.is_bad)
        memcpy(&value, part.bytes + part.at, size);
    return value;
}

/* Signed numbers are kept in two's complement, so that sums of bad ones wrap harmlessly. */
static inline uint64_t dwarf_extend(uint64_t value, unsigned bits) {
    return bits < 64 && value >> (bits - 1) & 1 ? value | UINT64_MAX << bits : value;
}

static inline uint64_t dwarf_signed(struct dwarf *in, unsigned size) {
    return dwarf_extend(dwarf_unsigned(in, size), 8 * size);
}

static inline uint64_t dwarf_leb(struct dwarf *in, bool is_signed) {
    uint64_t value = 0, byte;
    unsigned bits = 0;
    do {
        byte = dwarf_unsigned(in, 1);
        value |= (byte & 0x7f) << bits;
        bits += 7;
    } while (byte & 0x80 && bits < 64);
    return is_signed ? dwarf_extend(value, bits) : value;
}

static inline uint64_t dwarf_uleb(struct dwarf *in) {
    return dwarf_leb(in, false);
}

static inline uint64_t dwarf_sleb(struct dwarf *in) {
    return dwarf_leb(in, true);
}

/* An encoding's low bits give the size, and its high bits what the number counts from. */
static inline uint64_t dwarf_pointer(struct dwarf *in, uint64_t encoding) {
    enum { SIZE_BITS = 0x07, IS_SIGNED = 0x08, BASE_BITS = 0x70, FROM_HERE = 0x10 };
    uint64_t base = (encoding & BASE_BITS) == FROM_HERE ? in->address + in->at : 0;
    uint64_t form = encoding & SIZE_BITS;
    if (form == 1)
        return base + dwarf_leb(in, encoding & IS_SIGNED);
    unsigned size = form == 2 ? 2 : form == 3 ? 4 : 8;
    return base + (encoding & IS_SIGNED ? dwarf_signed(in, size) : dwarf_unsigned(in, size));
}
