/* Takes an x86-64 instruction apart, as far as its length and its integer operands. */
#pragma once

#include "base/common.h"

enum { X86_MAX_LENGTH = 15, X86_NONE = -1, X86_ESCAPED = 0x100, X86_VECTOR = 0x200 };

struct x86_instruction {
    unsigned length;
    unsigned opcode; /* plus X86_ESCAPED after 0F; X86_VECTOR for all that have longer escapes */
    bool is_wide;    /* its operands have 64 bits */
    int reg;         /* in ModRM, where it may extend the opcode */
    int base, index; /* registers, or X86_NONE */
    bool is_memory;  /* otherwise the other operand is the register `base` */
    unsigned scale;
    int64_t displacement, immediate;
};

/* `bytes` has twice X86_MAX_LENGTH. False if it is not known. */
bool x86_decode_sigsafe(const uint8_t *bytes, struct x86_instruction *instruction);
